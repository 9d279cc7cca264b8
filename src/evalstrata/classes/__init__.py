"""Synthetic case classes: situations that traffic cannot supply, generated from a corpus and checked against it."""
