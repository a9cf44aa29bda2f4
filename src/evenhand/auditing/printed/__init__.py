"""A document's numbers as they are printed, and against each other."""
