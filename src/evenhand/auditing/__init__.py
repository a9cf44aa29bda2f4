"""Checking a document against the ledger, and the original paper against itself."""
