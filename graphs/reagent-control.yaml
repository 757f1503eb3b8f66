oreflow: 1
name: reagent-control
help: Steps the doses by the recognised reagent state. As it stands, it fits `oreflow simulate froth`
include: reagent-state
params:
  input:     "http://127.0.0.1:8090/camera.mjpg"
  plc_host:  {default: 127.0.0.1, help: "the PLC's address"}
  plc_port:  {default: 5020, help: "its Modbus TCP port"}
  observe_s: {default: 30, help: "time over which a state must prevail"}
  settle_s:  {default: 150, help: "time that a change of dose takes to show"}
nodes:
  rules:
    type: optimize.rules
    in: model
    feedback: plc
    observe_s: $observe_s
    settle_s: $settle_s
    rules:
      low-collector:    {collector: 10}
      excess-collector: {collector: -10}
      low-frother:      {frother: 2.5}
      excess-frother:   {frother: -2.5}
  plc:
    type: actuator.modbus
    in: rules
    host: $plc_host
    port: $plc_port
    permissive: coil 0
    heartbeat: holding 200 uint16
    healthy: holding 201 uint16
    setpoints:
      collector:
        {register: holding 2 float32, readback: holding 102 float32,
         min: 40, max: 200, step: 10, cumulative: 80, dwell_s: $settle_s}
      frother:
        {register: holding 4 float32, readback: holding 104 float32,
         min: 10, max: 50, step: 2.5, cumulative: 20, dwell_s: $settle_s}
  table: {in: [model, advice, plc]}
