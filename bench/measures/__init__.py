"""Each measure takes a plan and adds its rows to a report."""
