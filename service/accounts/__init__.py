"""Who is asking: players, tokens, API keys and their limits."""
