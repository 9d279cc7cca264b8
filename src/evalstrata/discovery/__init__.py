"""Leads for new strata. Discovery may read outcomes, so nothing here feeds a rate."""
