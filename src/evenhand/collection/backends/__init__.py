"""The ways of reaching a model: over HTTP, or in this process."""
