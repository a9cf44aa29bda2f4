"""A document against itself, with a file for each kind of check."""
