"""Tournaments, on paper and online."""
