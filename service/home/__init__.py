"""A player's home screen, kept current: their tables, their ticket and their tournament rounds."""
