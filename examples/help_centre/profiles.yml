help_centre:
  target: dev
  outputs:
    dev: {type: duckdb, path: help_centre.duckdb}
