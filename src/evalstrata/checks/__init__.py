"""What stops a draw: faulty data, and selection that reads outcomes."""
