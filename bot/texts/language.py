"""Translates the bot's texts, and finds the best language for a person or a chat.

English is in the source, and every other language is one file in locales/. A text that a file lacks
is shown in English. A translated text is Markup, which here means Telegram's HTML. Any value that
is formatted into it is escaped.
"""

import gettext
import io
import re
import unicodedata
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from babel import Locale
from babel.core import get_global, parse_locale
from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.units import format_unit
from markupsafe import Markup

from bot.base.clock import HOUR, MINUTE, SECOND

LOCALES = Path(__file__).parent / "locales"
# This matches what a text tells people to type: a span of code, or a command.
_TYPABLE = re.compile(r"<code>.*?</code>|(?<!\S)/[a-z]+")


class Language:
    """A translator for one language: call it with an English text to get the translation.

    An instance must be named `say` where it is called, because `make translations` finds the texts
    by that name.
    """

    def __init__(self, code: str, translations: gettext.NullTranslations) -> None:
        self.code = code
        self.locale = Locale.parse(code)
        self.is_right_to_left = self.locale.text_direction == "rtl"
        self._translations = translations

    def __call__(self, text: str, /, **values: object) -> Markup:
        return self._fill(self._translations.gettext(text), values)

    def plural(self, one: str, many: str, n: int, /, **values: object) -> Markup:
        """Translate a text in the plural form that suits the number `n`, which fills in {n}."""
        return self._fill(self._translations.ngettext(one, many, n), values | {"n": n})

    def _fill(self, template: str, values: dict[str, object]) -> Markup:
        """Put values into a translated text.

        In a right-to-left language, whatever runs left to right is isolated. Otherwise "/help"
        would be shown as "help/", and the moves "9 8 5" as "5 8 9". Nothing is added inside a span
        of code, since people copy that.
        """
        if self.is_right_to_left:
            template = _TYPABLE.sub("\u2066\\g<0>\u2069", template)
        if self.is_right_to_left and "<code>" not in template:
            values = {
                name: self.apart(value) if isinstance(value, str) else value
                for name, value in values.items()
            }
        return Markup(template).format(**values)

    def apart(self, text: str) -> str:
        """Isolate a left-to-right text, such as a Latin name, if this language runs right to left.

        The text then keeps its own order. A right-to-left mark goes before it, since a line takes
        its direction from its first letter or mark.
        """
        if self.is_right_to_left and not has_right_to_left(text):
            return "\u200f" + isolated(text)
        return text

    def template(self, text: str) -> str:
        """Translate a text and leave its {placeholders} for the caller or the page to fill in."""
        return self._translations.gettext(text)

    @property
    def own_name(self) -> str:
        """Return the language's name as its speakers write it, such as "Русский"."""
        return (self.locale.get_language_name() or self.code).capitalize()

    def duration(self, milliseconds: int) -> str:
        """Format a length of time in its two largest units, such as "2h 3m" or "1m 5.2s".

        A time of under an hour is shown to a tenth of a second.
        """
        hours = milliseconds // HOUR
        minutes = milliseconds % HOUR // MINUTE
        seconds = 0 if hours else milliseconds % MINUTE // 100 * 100 / SECOND
        amounts = {"hour": hours, "minute": minutes, "second": seconds}
        shown = {unit: amount for unit, amount in amounts.items() if amount} or {"second": 0}
        # Other languages' narrowest forms are often unreadable, or are the English ones.
        width: Literal["narrow", "short"] = "narrow" if self.code == "en" else "short"
        return " ".join(
            format_unit(amount, f"duration-{unit}", width, locale=self.locale)
            for unit, amount in shown.items()
        )


def has_right_to_left(text: str) -> bool:
    """Tell whether any of a text's characters run right to left, as Persian letters do."""
    return any(unicodedata.bidirectional(each) in ("R", "AL", "AN") for each in text)


def isolated(text: str) -> str:
    """Wrap a text in invisible marks, so that it keeps its own direction and reorders nothing else.

    Markup stays Markup.
    """
    return "\u2068" + text + "\u2069"


def N_(text: str) -> str:
    """Mark a text for the translators' catalogue without translating it, and return it unchanged.

    This is for texts that are defined before the reader's language is known.
    """
    return text


@cache
def languages() -> dict[str, Language]:
    """Return every language that the bot speaks, by its code. The .po files are compiled once."""
    found = {"en": Language("en", gettext.NullTranslations())}
    for path in sorted(LOCALES.glob("*.po")):
        compiled = io.BytesIO()
        with path.open("rb") as file:
            write_mo(compiled, _without_unfinished_plurals(read_po(file)))
        compiled.seek(0)
        found[path.stem] = Language(path.stem, gettext.GNUTranslations(compiled))
    return found


def _without_unfinished_plurals(catalog: Catalog) -> Catalog:
    """Remove each text that lacks one of its plural forms, so that it is shown in English.

    Babel would choose among the English forms by the other language's rule, and give "21 move".
    """
    for message in list(catalog):
        if message.pluralizable and not (message.string and all(message.string)):
            catalog.delete(message.id)
    return catalog


@lru_cache(256)
def language(tag: str | None) -> Language:
    """Return the translator that best matches a language tag such as ru-RU, or else English.

    A translation for another country is accepted, such as pt_BR for pt-PT. A translation in another
    script is not.
    """
    with suppress(ValueError):
        base, script, region = likely_form((tag or "en").replace("-", "_"))
        readable = [code for code in languages() if likely_form(code)[:2] == (base, script)]
        if readable:
            return languages()[max(readable, key=lambda code: likely_form(code)[2] == region)]
    return languages()["en"]


def likely_form(code: str) -> tuple[str, str | None, str | None]:
    """Return the language, script and country that a code states or implies.

    For example, zh_TW implies the script Hant, and fa implies Iran.
    """
    base, region, script, *_ = parse_locale(code)
    likely = get_global("likely_subtags")
    _, usual_region, usual_script, *_ = parse_locale(
        likely.get(f"{base}_{region}") or likely.get(base, base)
    )
    return base, script or usual_script, region or usual_region
