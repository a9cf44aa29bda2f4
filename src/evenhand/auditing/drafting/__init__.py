"""Drafting a claims file. Nothing is checked here."""
