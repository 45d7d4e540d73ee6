"""Playing: loading a game, changing it, and the server's own turns."""
