"""What Manille is measured against. Each takes the same request as a move."""
