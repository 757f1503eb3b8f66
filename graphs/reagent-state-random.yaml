oreflow: 1
name: reagent-state-random
help: Control for reagent-state, with two random features
include: reagent-state
nodes:
  best: {type: select.random, keep: 2}
learn:
  repeats: 10
