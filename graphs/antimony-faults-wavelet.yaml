oreflow: 1
name: antimony-faults-wavelet
help: Baseline of antimony-faults, with wavelet multi-scale co-occurrence texture
include: antimony-faults
nodes:
  features: {type: features.wavelet_glcm}
  overlays: null
learn:
  search:
    - {model.c: [1, 10, 100], model.gamma: [0.001, 0.01, 0.1]}
