oreflow: 1
params:
  input:  {default: "sim:froth?frames=20", help: "folder, video, camera or simulator"}
  output: "-"
nodes:
  camera: {type: source.frames, uri: $input}
  glare:  {type: myplugin.glare, in: camera, level: 200}
  table:  {type: sink.table, in: glare, path: $output}
