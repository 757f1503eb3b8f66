oreflow: 1
name: reagent-state-ellipses
help: Variant of reagent-state, with area and perimeter by the ellipse formulas
include: reagent-state
nodes:
  ellipses: {type: features.ellipses, in: bubbles}
  features:
    in: [sizes, ellipses, colour, texture]
    keep: [bubble_count, ellipse_area_px2, ellipse_perimeter_px, red, green, blue, energy, entropy, inertia, correlation]
