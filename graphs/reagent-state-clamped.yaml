oreflow: 1
name: reagent-state-clamped
help: Variant of reagent-state, whose labelled rows stay in their class's cluster
include: reagent-state
nodes:
  model: {mapping: clamped}
