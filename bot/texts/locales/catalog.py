"""Finds the texts in the source."""

from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir

_KEYWORDS = {"say": None, "N_": None, "plural": (1, 2)}


def extract() -> Catalog:
    catalog = Catalog()
    source = Path(__file__).parents[2]
    for _, _, text, comments, _ in extract_from_dir(source, keywords=_KEYWORDS):
        catalog.add(text, auto_comments=comments)
    return catalog
