"""Luck and fair play: what the shuffled deals of ended games say about players and pairs."""
