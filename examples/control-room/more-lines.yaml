  # `scripts/demo --live` adds these to the lines of ../plant/plant.yaml, so that every page has something to show.
  dosing:
    graph: reagent-state
    model: first.model
    show: [class, confidence]
    params: {input: "sim:froth?live&states=reagent&fps=4&speed=60&shutter=0.02&vary=0.3&seed=5&frames=60&clips=100000"}
  air-loop:
    graph: froth-velocity
    params: {input: "http://127.0.0.1:18090/camera.mjpg", plc_port: 15020}
