oreflow: 1
name: reagent-state-mlp
help: Baseline of reagent-state, with a neural network
include: reagent-state
nodes:
  model: {type: classify.mlp}
