oreflow: 1
name: froth-velocity
help: Holds the froth's speed toward the lip with the air flow. As it stands, it fits `oreflow simulate froth`
params:
  input:      {default: "http://127.0.0.1:8090/camera.mjpg", help: "camera"}
  output:     {default: "-", help: "table, .csv or .jsonl"}
  region:     {default: null, help: "polygon of interest, [[x, y], ...]"}
  lip_deg:    {default: null, help: "direction of the lip: 0 is right, 90 down"}
  plc_host:   {default: 127.0.0.1, help: "the PLC's address"}
  plc_port:   {default: 5020, help: "its Modbus TCP port"}
  target:     {default: 45, help: "speed to hold, in pixels a second"}
  window_s:   {default: 5, help: "the speed is averaged over this time, and the air set once in it"}
  dwell_s:    {default: 4, help: "least time between moves of the air"}
  integral_s: {default: 25, help: "about the time that the speed takes to follow the air"}
nodes:
  camera: {type: source.frames, uri: $input}
  region: {type: filter.region, in: camera, polygon: $region}
  health: {type: filter.health, in: region}
  motion: {type: features.motion, in: health, lip_deg: $lip_deg}
  mean:   {type: filter.window, in: motion, seconds: $window_s}
  pi:
    type: optimize.pi
    in: mean
    feedback: plc
    measure: lip_speed_px_s
    target: $target
    setpoint: air
    gain: 0.06
    integral_s: $integral_s
  plc:
    type: actuator.modbus
    # With the health of each frame, it holds at once and not only when the window ends.
    in: [pi, health.measures]
    host: $plc_host
    port: $plc_port
    permissive: coil 0
    heartbeat: holding 200 uint16
    healthy: holding 201 uint16
    setpoints:
      air:
        {register: holding 0 float32, readback: holding 100 float32,
         min: 3, max: 9, step: 0.3, deadband: 0.02, dwell_s: $dwell_s}
  table: {type: sink.table, in: [mean, pi, plc], path: $output}
