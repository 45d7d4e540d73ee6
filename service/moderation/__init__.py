"""Keeping order: blocks, reports, suspension, voiding, and what is kept about a player."""
