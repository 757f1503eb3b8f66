oreflow: 1
name: shaking-table-modbus
help: The shaking-table loop through a camera and a PLC, by default those of `oreflow simulate table`
include: shaking-table
params:
  input:    {default: "http://127.0.0.1:8090/camera.mjpg", help: "the camera"}
  plc_host: {default: "127.0.0.1", help: "the PLC"}
  plc_port: {default: 5020, help: "its Modbus TCP port"}
nodes:
  plc:
    type: actuator.modbus
    host: $plc_host
    port: $plc_port
    permissive: coil 0
    heartbeat: holding 200 uint16
    healthy: holding 201 uint16
    setpoints:
      water: {min: 20, max: 90, step: 5, dwell_s: $dwell_s, register: holding 0 float32, readback: holding 100 float32}
      slope: {min: 0.5, max: 5, step: 0.5, dwell_s: $dwell_s, register: holding 2 float32, readback: holding 102 float32}
