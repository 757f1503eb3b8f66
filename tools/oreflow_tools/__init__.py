"""Makes the ONNX models that oreflow's network nodes run."""
