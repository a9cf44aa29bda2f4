"""The original paper: its design, its printed numbers, and a dataset set beside them."""
