oreflow: 1
name: antimony-faults-forest
help: Baseline of antimony-faults, with a random forest
include: antimony-faults
nodes:
  model: {type: classify.random_forest}
learn:
  search: []
