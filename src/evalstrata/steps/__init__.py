"""What the Python models do: read dbt relations, call the library, return typed tables."""
