"""Turning HTTP requests into calls of operations, and back."""
