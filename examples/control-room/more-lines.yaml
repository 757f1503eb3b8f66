  # `scripts/demo --live` adds these to the lines of ../plant/plant.yaml, so that every page has something to show.
  dosing:
    graph: reagent-state
    model: first.model
    params: {input: "sim:froth?live&fps=2&seed=5&state=low-collector"}
  air-loop:
    graph: froth-velocity
    params: {input: "http://127.0.0.1:18090/camera.mjpg", plc_port: 15020}
