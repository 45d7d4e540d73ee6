"""Reading a list of entrants as people type it, or as their spreadsheet saves it."""
