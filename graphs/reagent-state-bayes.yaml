oreflow: 1
name: reagent-state-bayes
help: Baseline of reagent-state, with naive Bayes
include: reagent-state
nodes:
  model: {type: classify.naive_bayes}
