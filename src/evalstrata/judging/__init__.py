"""An automatic judge beside people: its stored scores, the corrected rate, and budget advice."""
