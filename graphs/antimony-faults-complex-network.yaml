oreflow: 1
name: antimony-faults-complex-network
help: Baseline of antimony-faults, with complex-network texture over a few frames
include: antimony-faults-wavelet
nodes:
  features: {type: features.complex_network}
