"""Cases out to labellers and eval runners, and their verdicts and answers back."""
