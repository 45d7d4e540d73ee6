"""What all routes share: middleware, guards, problems, idempotency keys and paging."""
