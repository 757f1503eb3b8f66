"""Training of the network that segment.neural runs."""
