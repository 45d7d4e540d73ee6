"""What we talk to: Postgres, SQLite, Redis and webhook receivers."""
