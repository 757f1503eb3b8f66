oreflow: 1
name: zinc-condition-histogram
help: Baseline of zinc-condition, with one frame's histogram of 40 sizes
include: zinc-condition
nodes:
  counts: {type: features.size_counts, in: bubbles, bins: 40}
  # With the trend as an input, it is scored on the same frames as the method: the last of each window.
  features: {in: [trend, counts], keep: size_counts}
