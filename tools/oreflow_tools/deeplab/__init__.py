"""DeepLab V3+ for the zones of a shaking table."""
