"""Whether partners act on cards that they cannot see. docs/fairplay.md has the argument."""
