"""Benchmarks, and the baselines that they run against."""
