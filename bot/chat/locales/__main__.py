"""Brings every .po file up to date with the source. Arguments are codes of languages to add."""

import sys

from babel.messages.catalog import Catalog
from babel.messages.pofile import read_po, write_po

from bot.chat.language import LOCALES
from bot.chat.locales.catalog import extract

for code in {path.stem for path in LOCALES.glob("*.po")} | set(sys.argv[1:]):
    path = LOCALES / f"{code}.po"
    if path.exists():
        with path.open("rb") as old:
            catalog = read_po(old)
    else:
        catalog = Catalog(code, project="slidebot", header_comment="", fuzzy=False)
    catalog.update(extract(), no_fuzzy_matching=True, update_creation_date=False)
    with path.open("wb") as new:
        write_po(new, catalog, width=100, no_location=True, ignore_obsolete=True)
