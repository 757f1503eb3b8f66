oreflow: 1
name: monitor
help: Bubble sizes, colour, texture, motion, stability and image health of every frame
params:
  input:     {default: "sim:froth", help: "folder, image, video or simulator"}
  output:    {default: "-", help: "table, .csv or .jsonl"}
  overlay:   {default: "", help: "folder or video for pictures with the bubbles outlined"}
  fps:       {default: null, help: "frames a second, for stills with no time in their names"}
  region:    {default: null, help: "polygon of interest, [[x, y], ...]"}
  mm_per_px: {default: null, help: "scale; adds the _mm columns"}
  lip_deg:   {default: null, help: "direction of the lip: 0 is right, 90 down"}
nodes:
  camera:  {type: source.frames, uri: $input, fps: $fps}
  region:  {type: filter.region, in: camera, polygon: $region}
  health:  {type: filter.health, in: region}
  scale:   {type: filter.calibrate, in: health, mm_per_px: $mm_per_px}
  bubbles: {type: segment.watershed, in: scale}
  sizes:   {type: features.bubbles, in: bubbles}
  motion:  {type: features.motion, in: scale, lip_deg: $lip_deg}
  colour:  {type: features.colour, in: scale}
  texture: {type: features.glcm, in: scale}
  table:   {type: sink.table, in: [sizes, motion, colour, texture, health.measures], path: $output}
  overlay: {type: sink.overlay, in: [scale, bubbles], path: $overlay}
