"""Runs dbt in this process, and lends Python models to warehouses that have none."""
