"""Working through a wave: over HTTP, or in this process."""
