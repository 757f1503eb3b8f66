oreflow: 1
name: antimony-faults-texture
help: As antimony-faults, with a small backbone that sees the whole frame at every stage; faster and more accurate
include: antimony-faults
params:
  backbone: {default: models/efficientnet_texture.onnx}
nodes:
  features: {export: efficientnet_b0.ra_in1k --size 384x288 --texture}
