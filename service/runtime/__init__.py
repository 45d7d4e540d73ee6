"""A node's wiring, settings, background work, metrics and solver processes."""
