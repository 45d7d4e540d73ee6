"""Whole databases: audit, export, import, move and rebuild."""
