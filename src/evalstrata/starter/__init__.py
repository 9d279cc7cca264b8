"""`evalstrata init`: from an export to a project."""
