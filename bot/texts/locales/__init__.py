"""One .po file for each language."""
