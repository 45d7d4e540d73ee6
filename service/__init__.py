"""What talks to us: the REST API, background work, the command and the web table."""
