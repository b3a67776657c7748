"""Translates the bot's texts, and finds the best language for a person or a chat.

English is in the source, and every other language is one file in locales/. A translated text is
Markup, which here means Telegram's HTML. Any value that is formatted into it is escaped.
"""

import gettext
import io
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from babel import Locale
from babel.core import get_global, parse_locale
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.units import format_unit
from markupsafe import Markup

from bot.base.clock import HOUR, MINUTE, SECOND

LOCALES = Path(__file__).parent / "locales"


class Language:
    """A translator for one language: call it with an English text to get the translation.

    An instance must be named `say` where it is called, because `make translations` finds the texts
    by that name.
    """

    def __init__(self, code: str, translations: gettext.NullTranslations) -> None:
        self.code = code
        self.locale = Locale.parse(code)
        self._translations = translations

    def __call__(self, text: str, /, **values: object) -> Markup:
        return Markup(self._translations.gettext(text)).format(**values)

    def plural(self, one: str, many: str, n: int, /, **values: object) -> Markup:
        """Translate a text in the plural form that suits the number `n`, which fills in {n}."""
        return Markup(self._translations.ngettext(one, many, n)).format(n=n, **values)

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
        return " ".join(
            format_unit(amount, f"duration-{unit}", "narrow", locale=self.locale)
            for unit, amount in shown.items()
        )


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
            write_mo(compiled, read_po(file))
        compiled.seek(0)
        found[path.stem] = Language(path.stem, gettext.GNUTranslations(compiled))
    return found


@lru_cache(256)
def language(tag: str | None) -> Language:
    """Return the translator that best matches a language tag such as ru-RU, falling
    back to English.
    """
    with suppress(ValueError):
        base, region, script, *_ = parse_locale((tag or "en").replace("-", "_"))
        if not script:
            # A tag often implies its script: zh-CN is written in Hans, and zh-TW in Hant.
            likely = get_global("likely_subtags")
            full_tag = likely.get(f"{base}_{region}") or likely.get(base, base)
            script = parse_locale(full_tag)[2]
        for code in (f"{base}_{region}", f"{base}_{script}", base):
            if code in languages():
                return languages()[code]
    return languages()["en"]
