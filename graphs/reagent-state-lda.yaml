oreflow: 1
name: reagent-state-lda
help: Baseline of reagent-state, with a linear discriminant
include: reagent-state
nodes:
  model: {type: classify.lda}
