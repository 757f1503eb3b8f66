oreflow: 1
help: One flotation cell, with alarms and kept clips
include: monitor
params:
  mm_per_px: 0.5
  lip_deg: 90
  coarse_mm: {default: 50, help: "D32 above which the froth counts as coarse"}
nodes:
  second:   {type: filter.window, in: [sizes, motion], seconds: 1, prefix: mean_}
  coarse:   {type: alarm.limit, in: second, column: mean_d32_mm, high: $coarse_mm, hysteresis: 10, off_delay_s: 60, message: "Froth is coarse"}
  standing: {type: alarm.limit, in: second, column: mean_lip_speed_mm_s, low: 3, hysteresis: 2, message: "Froth has stopped overflowing"}
  picture:  {type: alarm.quality, in: health.measures, on_delay_s: 10, message: "Check the camera"}
  clips:    {type: sink.clips, in: camera, quota_mb: 200}
