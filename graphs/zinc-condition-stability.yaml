oreflow: 1
name: zinc-condition-stability
help: Baseline of zinc-condition, without the change factor
include: zinc-condition
nodes:
  features: {keep: [core_feature, stability_factor]}
