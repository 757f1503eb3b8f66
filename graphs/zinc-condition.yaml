oreflow: 1
name: zinc-condition
help: Recognises the working condition from the trend of the bubble sizes over a few frames (STCF)
params:
  input:  {default: "sim:froth?states=zinc&clips=40&frames=11", help: "folder, video or simulator"}
  output: {default: "-", help: "table, .csv or .jsonl"}
  fps:    {default: null, help: "frames a second, for stills with no time in their names"}
  region: {default: null, help: "polygon of interest, [[x, y], ...]"}
nodes:
  camera:   {type: source.frames, uri: $input, fps: $fps}
  region:   {type: filter.region, in: camera, polygon: $region}
  health:   {type: filter.health, in: region}
  bubbles:  {type: segment.highlight_watershed, in: health}
  sizes:    {type: features.lognormal, in: bubbles}
  motion:   {type: features.motion, in: health}
  transit:  {type: features.transit, in: [health, motion]}
  trend:    {type: features.size_trend, in: sizes, frames: 7, stride: 2}
  features: {type: select.columns, in: trend, keep: [core_feature, change_factor, stability_factor]}
  model:    {type: classify.mlp, in: features, hidden: 25, activation: logistic, learning_rate: 0.01, balance: true}
  table:    {type: sink.table, in: [model, sizes, trend, transit], path: $output}
learn:
  target: state
  repeats: 10
