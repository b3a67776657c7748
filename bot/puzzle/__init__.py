"""The rules, shuffles and solver: pure, with randomness passed in."""
