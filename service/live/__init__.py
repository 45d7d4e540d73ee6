"""Listeners: event streams and long polls."""
