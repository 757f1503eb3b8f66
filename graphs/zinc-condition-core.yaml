oreflow: 1
name: zinc-condition-core
help: Baseline of zinc-condition, with the core feature alone
include: zinc-condition
nodes:
  features: {keep: core_feature}
