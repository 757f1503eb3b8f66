oreflow: 1
name: shaking-table-belt
help: The five features of a shaking table's ore belt, which need no trained model
params:
  input:   {default: "sim:table", help: "folder, image, video, camera or simulator"}
  output:  {default: "-", help: "table, .csv or .jsonl"}
  overlay: {default: "", help: "folder or video for pictures of what was measured"}
  masks:   {default: "", help: "folder for the zones, as PNG"}
  region:  {default: null, help: "polygon of interest, [[x, y], ...]"}
nodes:
  camera:  {type: source.frames, uri: $input}
  region:  {type: filter.region, in: camera, polygon: $region}
  # Darkness, glare and a frozen picture. The other checks are for moving froth.
  health:  {type: filter.health, in: region, min_brightness: 20, min_contrast: 0, min_sharpness: 0, max_dirt: 1}
  belt:    {type: segment.belt_deeplab, in: health}
  shape:   {type: features.belt, in: belt, width_px: 1024}
  overlay: {type: sink.overlay, in: [region, belt, shape.outline], path: $overlay}
  labels:  {type: filter.zone_labels, in: [region, belt]}
  masks:   {type: sink.labels, in: labels, path: $masks}
  table:   {type: sink.table, in: [shape, camera.truth], path: $output}
