"""From verdicts to pass rates and gates."""
