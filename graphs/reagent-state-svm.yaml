oreflow: 1
name: reagent-state-svm
help: Baseline of reagent-state, with a support vector machine
include: reagent-state
nodes:
  model: {type: classify.svm}
