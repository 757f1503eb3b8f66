oreflow: 1
name: segment
help: A label image and an overlay of every frame
params:
  input:  {default: "sim:froth?frames=10", help: "folder, image, video or simulator"}
  output: {default: "segmented", help: "folder that gets labels/ and overlays/"}
  every:  {default: 1, help: "keep one frame in this many"}
  region: {default: null, help: "polygon of interest, [[x, y], ...]"}
nodes:
  camera:   {type: source.frames, uri: $input}
  sample:   {type: filter.sample, in: camera, every: $every}
  region:   {type: filter.region, in: sample, polygon: $region}
  bubbles:  {type: segment.watershed, in: region}
  labels:   {type: sink.labels, in: bubbles, path: $output/labels}
  overlays: {type: sink.overlay, in: [region, bubbles], path: $output/overlays}
