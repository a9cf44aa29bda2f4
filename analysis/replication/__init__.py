"""The replication package."""
