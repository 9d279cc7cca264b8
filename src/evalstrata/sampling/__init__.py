"""From counts and a pool of low ranks to a set: allocation, order, edge cases and amendments."""
