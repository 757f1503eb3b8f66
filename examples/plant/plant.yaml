oreflow: 1
help: Four simulated cells. For a real one, make its input the camera's address.
defaults:
  graph: cell.yaml
lines:
  rougher-1:
    params: {input: "sim:froth?live&fps=10&width=640&height=480&seed=1&state=normal"}
  rougher-2:
    params: {input: "sim:froth?live&fps=10&width=640&height=480&seed=2&state=low-frother"}
  cleaner:
    params: {input: "sim:froth?live&fps=10&width=640&height=480&seed=3&state=excess-frother"}
  scavenger:
    own_process: true
    params: {input: "sim:froth?live&fps=10&width=640&height=480&seed=4&state=excess-collector"}
