"""How the traffic has moved since a set was drawn, and what that does to its headline."""
