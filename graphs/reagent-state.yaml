oreflow: 1
name: reagent-state
help: Recognises the reagent dosage from ten froth features, by MRMR and a semi-supervised Gaussian mixture
params:
  input:     {default: "sim:froth?states=reagent&clips=50&frames=4", help: "folder, image, video or simulator"}
  output:    {default: "-", help: "table, .csv or .jsonl"}
  fps:       {default: null, help: "frames a second, for stills with no time in their names"}
  region:    {default: null, help: "polygon of interest, [[x, y], ...]"}
  shift_log: {default: "", help: "CSV file for the periods of each state"}
  assays:    {default: "", help: "the laboratory's sheet, whose ash goes into the shift log"}
nodes:
  camera:  {type: source.frames, uri: $input, fps: $fps}
  region:  {type: filter.region, in: camera, polygon: $region}
  health:  {type: filter.health, in: region}
  bubbles: {type: segment.hierarchical_watershed, in: health}
  sizes:   {type: features.bubbles, in: bubbles}
  colour:  {type: features.colour, in: health}
  texture: {type: features.glcm, in: health}
  features:
    type: select.columns
    in: [sizes, colour, texture]
    keep: [bubble_count, mean_area_px2, mean_perimeter_px, red, green, blue, energy, entropy, inertia, correlation]
  best:    {type: select.mrmr, in: features, keep: 4, against: ash}
  model:   {type: classify.gmm, in: best}
  advice:
    type: advise.state
    in: model
    # The bands are those of the method's own coal plant: put in yours.
    states:
      normal:           {advice: Keep the dosage, ash: [10, 11]}
      excess-collector: {advice: Reduce the collector, ash: [11, 14]}
      low-collector:    {advice: Add collector, ash: [8.5, 10]}
      excess-frother:   {advice: Reduce the frother, ash: [14, 18]}
      low-frother:      {advice: Add frother, ash: [7, 8.5]}
  table:      {type: sink.table, in: [model, advice, features], path: $output}
  laboratory: {type: side.table, path: $assays, columns: ash, max_age_s: 43200}
  shift_log:
    type: sink.shift_log
    in: [model, advice, laboratory]
    path: $shift_log
    columns: [advice, expected_ash_low, expected_ash_high]
    assay: ash
    shifts: {morning: "00:00", middle: "08:00", night: "16:00"}
learn:
  target: state
  assays: ash
