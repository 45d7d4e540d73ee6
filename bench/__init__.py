"""Measurements of the server, beside other servers for comparison."""
