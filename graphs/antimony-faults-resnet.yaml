oreflow: 1
name: antimony-faults-resnet
help: Baseline of antimony-faults, with a smaller backbone and a random forest
include: antimony-faults-forest
params:
  backbone: {default: models/resnet18.onnx}
nodes:
  features: {export: resnet18.a1_in1k}
