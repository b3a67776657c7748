"""Contests, in which many players each solve the same deal: races, matches and the daily puzzle."""
