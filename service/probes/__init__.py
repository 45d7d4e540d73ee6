"""For the operator: health, readiness and metrics."""
