"""Translations, and the wording that every front end uses."""
