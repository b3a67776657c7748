"""Brings every .po file up to date with the source. Arguments are codes of languages to add."""

import sys

from babel.messages.catalog import Catalog
from babel.messages.pofile import read_po, write_po

from bot.texts.language import LOCALES
from bot.texts.locales.catalog import extract

# Babel's own header is mostly blanks for names and dates.
HEADER = r"""msgid ""
msgstr ""
"Language: {code}\n"
"Plural-Forms: {plural_forms}\n"
"Content-Type: text/plain; charset=utf-8\n"

"""

for code in {path.stem for path in LOCALES.glob("*.po")} | set(sys.argv[1:]):
    path, catalog = LOCALES / f"{code}.po", Catalog(code)
    if path.exists():
        with path.open("rb") as old:
            catalog = read_po(old)
    catalog.update(extract(), no_fuzzy_matching=True)
    with path.open("wb") as new:
        new.write(HEADER.format(code=code, plural_forms=catalog.plural_forms).encode())
        write_po(new, catalog, width=100, no_location=True, omit_header=True, ignore_obsolete=True)
