"""Asking: back ends, score parsing, the raw record log, freezing and verifying."""
