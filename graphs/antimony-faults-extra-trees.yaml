oreflow: 1
name: antimony-faults-extra-trees
help: Baseline of antimony-faults, with extra trees
include: antimony-faults
nodes:
  model: {type: classify.extra_trees}
learn:
  search: []
