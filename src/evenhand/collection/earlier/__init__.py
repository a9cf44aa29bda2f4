"""Rules 1 and 2, under which old records are replayed. Nothing here may change."""
