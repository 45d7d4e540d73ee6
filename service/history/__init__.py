"""Looking back: past views, records, lists and statistics."""
