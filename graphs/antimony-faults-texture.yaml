oreflow: 1
name: antimony-faults-texture
help: As antimony-faults, with the first layers of a small backbone on the whole frame; faster and more accurate
include: antimony-faults
params:
  backbone: {default: models/resnet18_texture.onnx}
nodes:
  features: {export: resnet18.a1_in1k --size 384x288 --texture 2}
