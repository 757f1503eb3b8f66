oreflow: 1
name: laboratory
help: Writes the simulator's true ash as a laboratory's sheet
params:
  input:  {default: "sim:froth?states=reagent&frames=6"}
  output: {default: "-"}
nodes:
  camera: {type: source.frames, uri: $input}
  sheet:  {type: sink.table, in: camera.truth, columns: ash, path: $output}
