oreflow: 1
name: shaking-table-masks
help: A training set from the simulated shaking table, of pictures, masks, settings and assays
params:
  input:  {default: "sim:table?look=random&trials=200&empty=0.04", help: "sim:table and its options"}
  output: {default: "table-set", help: "folder that gets images/, masks/ and truth.csv"}
nodes:
  camera: {type: source.frames, uri: $input}
  images: {type: sink.overlay, in: camera, path: $output/images}
  masks:  {type: sink.labels, in: camera.true_bubbles, path: $output/masks}
  truth:  {type: sink.table, in: camera.truth, path: $output/truth.csv}
