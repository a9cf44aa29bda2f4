"""From a file's bytes to a Document, for each format. Nothing in a file is ever run."""
