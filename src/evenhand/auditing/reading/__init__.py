"""The visible text of a document, in each format."""
