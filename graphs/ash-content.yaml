oreflow: 1
name: ash-content
help: Estimates clean-coal ash from the count, size, brightness and bursts of Hough ellipses, by a small network
params:
  input:  {default: "sim:froth?states=reagent&clips=50&frames=6&fps=3", help: "folder, image, video or simulator"}
  output: {default: "-", help: "table, .csv or .jsonl"}
  fps:    {default: null, help: "frames a second, for stills with no time in their names"}
  region: {default: null, help: "polygon of interest, [[x, y], ...]"}
nodes:
  camera:     {type: source.frames, uri: $input, fps: $fps}
  sample:     {type: filter.sample, in: camera, fps: 3, untimed: keep}
  region:     {type: filter.region, in: sample, polygon: $region}
  health:     {type: filter.health, in: region}
  square:     {type: filter.resize, in: health, width: 600, height: 600, gray: true}
  sharpness:  {type: features.sharpness, in: square}
  bubbles:    {type: segment.hough, in: square}
  sizes:      {type: features.bubbles, in: bubbles}
  ellipses:   {type: features.ellipses, in: bubbles}
  brightness: {type: features.brightness, in: bubbles}
  motion:     {type: features.motion, in: square}
  bursts:     {type: features.bursts, in: [bubbles, motion]}
  features:
    type: select.columns
    in: [sizes, ellipses, brightness, bursts]
    keep: [bubble_count, mean_diameter_px, brightness, burst_rate_pct]
  model:
    type: regress.mlp
    in: features
    hidden: &layers [128, 32, 8]
    activation: tanh
    learning_rate: 0.001
    batch: 100
    patience: 200
    epochs: 1000
  table: {type: sink.table, in: [model, features, sharpness], path: $output}
learn:
  target: ash
  folds: 10
  # Where the labels are classes, the same network classifies.
  search:
    - {model.type: regress.mlp}
    - {model.type: classify.mlp, model.hidden: [*layers], model.batch: 100, model.patience: 200, model.epochs: 1000}
