"""The plan: what to draw, and what a release must clear."""
