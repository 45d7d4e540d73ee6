"""Games on two real nodes under a seeded schedule of faults, and a check of what was stored."""
