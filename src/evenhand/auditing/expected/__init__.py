"""What a document should print, from a source that was run, from the ledger or from a claims file."""
