"""The bridge between oreflow and OPC UA."""
