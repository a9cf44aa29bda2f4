"""A document's numbers against the data."""
