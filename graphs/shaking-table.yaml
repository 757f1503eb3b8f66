oreflow: 1
name: shaking-table
help: Measures a shaking table's ore belt, estimates its efficiency, and moves the simulator's water and slope to raise it
include: shaking-table-belt
params:
  target:    {default: 72, help: "efficiency to reach, per cent"}
  settle_s:  {default: 15, help: "how long the belt takes to follow a move"}
  average_s: {default: 6, help: "how long it is then watched"}
  dwell_s:   {default: 10, help: "least time between moves of a setpoint"}
nodes:
  # Not in the paper. A rich feed moves all five features together, and hides what the settings do to them.
  apart:  {type: filter.decorrelate, in: shape}
  model:  {type: regress.svr, in: apart, epsilon: 0.05, prefix: efficiency_}
  water:  {type: regress.svr, in: shape, prefix: water_}
  slope:  {type: regress.svr, in: shape, prefix: slope_}
  stroke: {type: regress.svr, in: shape, prefix: stroke_}
  rate:   {type: regress.svr, in: shape, prefix: rate_}
  optimizer:
    type: optimize.progressive
    in: [model, shape]
    feedback: plc
    maximize: efficiency_estimate
    target: $target
    margin: 3
    steps: {water: 5, slope: 0.5}
    settle_s: $settle_s
    average_s: $average_s
  plc:
    type: actuator.table
    in: optimizer
    setpoints:
      water: {min: 20, max: 90, step: 5, dwell_s: $dwell_s}
      slope: {min: 0.5, max: 5, step: 0.5, dwell_s: $dwell_s}
  table: {in: [shape, model, water, slope, stroke, rate, optimizer, plc, camera.truth]}
learn:
  targets: {model: efficiency_pct, water: water_ml_s, slope: slope_deg, stroke: stroke_mm, rate: rate_per_min}
  screen: 1.5
  hold_out: "5:3"
  tune:
    method: sparrow
    ranges:
      model.c: {log: [0.1, 1000]}
      model.gamma: &gamma {log: [0.001, 10]}
      water.c: &c {log: [0.1, 30]}
      water.gamma: *gamma
      slope.c: *c
      slope.gamma: *gamma
      stroke.c: *c
      stroke.gamma: *gamma
      rate.c: *c
      rate.gamma: *gamma
