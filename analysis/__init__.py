"""Ratings table in, tidy tables out."""
