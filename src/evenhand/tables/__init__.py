"""Reading a ratings table, and reducing it to cells."""
