"""Redis: a cache and wake-ups, which play can do without."""
