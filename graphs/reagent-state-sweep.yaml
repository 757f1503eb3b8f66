oreflow: 1
name: reagent-state-sweep
help: Variant of reagent-state, which searches for the best number of features
include: reagent-state
learn:
  search: {best.keep: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]}
