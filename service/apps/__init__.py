"""Telling an app's backend: the feed and webhooks."""
