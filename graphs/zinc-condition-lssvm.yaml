oreflow: 1
name: zinc-condition-lssvm
help: Baseline of zinc-condition, with a least-squares SVM
include: zinc-condition
nodes:
  model: {type: classify.lssvm, balance: true}
learn:
  repeats: 1
