oreflow: 1
name: antimony-faults-knn
help: Baseline of antimony-faults, with nearest neighbours
include: antimony-faults
nodes:
  model: {type: classify.knn}
learn:
  search: []
