oreflow: 1
name: grade
help: Recognises the grade, or any other class of froth, from one frame, whatever the strength of the light
params:
  input:  {default: "sim:froth?states=zinc&clips=40&frames=3", help: "folder, image, video or simulator"}
  output: {default: "-", help: "table, .csv or .jsonl"}
  fps:    {default: null, help: "frames a second, for stills with no time in their names"}
  region: {default: null, help: "polygon of interest, [[x, y], ...]"}
nodes:
  camera:   {type: source.frames, uri: $input, fps: $fps}
  region:   {type: filter.region, in: camera, polygon: $region}
  health:   {type: filter.health, in: region}
  colour:   {type: features.chromaticity, in: health}
  bandpass: {type: features.bandpass, in: health}
  # At the finest scale, patterns follow the codec as much as the froth.
  patterns: {type: features.local_patterns, in: health, finest: 2, scales: 3}
  model:    {type: classify.svm, in: [colour, bandpass, patterns], c: 10}
  table:    {type: sink.table, in: model, path: $output}
