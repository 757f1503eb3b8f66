oreflow: 1
name: antimony-faults
help: Recognises faults from the features of a pretrained network, with a support vector machine
params:
  input:    {default: "sim:froth?states=antimony&clips=40&frames=4", help: "folder, image, video or simulator"}
  output:   {default: "-", help: "table, .csv or .jsonl"}
  backbone: {default: models/inception_v3.onnx, help: "ONNX model, from `oreflow-tools export`"}
  overlays: {default: "", help: "folder or video for the activation maps"}
  fps:      {default: null, help: "frames a second, for stills with no time in their names"}
  region:   {default: null, help: "polygon of interest, [[x, y], ...]"}
nodes:
  camera:   {type: source.frames, uri: $input, fps: $fps}
  region:   {type: filter.region, in: camera, polygon: $region}
  health:   {type: filter.health, in: region}
  features: {type: features.network, in: health, path: $backbone}
  model:    {type: classify.svm, in: features}
  overlays: {type: sink.overlay, in: [health, features.activations], path: $overlays}
  table:    {type: sink.table, in: model, path: $output}
learn:
  target: state
  # The paper's choice is 10 and 0.01. Standardised features lie farther apart, and need less gamma.
  search:
    - {model.c: [1, 10, 100], model.gamma: [0.0001, 0.001, 0.01]}
