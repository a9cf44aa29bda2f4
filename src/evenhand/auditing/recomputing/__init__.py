"""The quantities that a dataset gives."""
