"""Computer players and the exact solver: a view goes in, an action comes out."""
