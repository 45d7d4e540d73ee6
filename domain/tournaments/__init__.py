"""Tournaments as pure functions. The caller supplies every secret, seed and time."""
