"""Requests that we send."""
