"""Adapters for the databases, Redis, the signing key and webhook receivers."""
