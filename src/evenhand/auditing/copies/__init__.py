"""A copy of a manuscript against its source."""
