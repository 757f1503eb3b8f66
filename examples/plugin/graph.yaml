oreflow: 1
name: glints
params:
  input:   "sim:froth?states=zinc&clips=20&frames=2&width=400&height=300&vary=0.3"
  output:  "-"
  overlay: ""
nodes:
  camera:  {type: source.frames, uri: $input}
  glints:  {type: acme.glints, in: camera}
  spacing: {type: acme.glint_spacing, in: glints}
  colour:  {type: features.colour, in: camera}
  state:   {type: acme.nearest_mean, in: [spacing, colour]}
  table:   {type: sink.table, in: [state, spacing], path: $output}
  overlay: {type: sink.overlay, in: [camera, glints], path: $overlay}
