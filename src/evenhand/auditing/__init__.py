"""Checking a document's numbers against each other, against its code or against its data."""
