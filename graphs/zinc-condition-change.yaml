oreflow: 1
name: zinc-condition-change
help: Baseline of zinc-condition, without the stability factor
include: zinc-condition
nodes:
  features: {keep: [core_feature, change_factor]}
