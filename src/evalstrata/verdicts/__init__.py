"""Votes on cases, and the verdicts that they add up to."""
