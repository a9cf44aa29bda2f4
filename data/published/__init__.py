"""The numbers that the original paper printed."""
