oreflow: 1
name: ash-content-damped
help: Variant of ash-content, with brightness by the method's equation rather than its prose
include: ash-content
nodes:
  features: {keep: [bubble_count, mean_diameter_px, damped_brightness, burst_rate_pct]}
