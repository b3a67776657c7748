"""Translations. English is in the source; every other language is one file in locales/.

A text is Markup: Telegram's HTML, into which anything else is escaped as it is formatted.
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
    """An instance is always named `say`, which is how its texts are found for translation."""

    def __init__(self, code: str, translations: gettext.NullTranslations) -> None:
        self.code = code
        self.locale = Locale.parse(code)
        self._translations = translations

    def __call__(self, text: str, /, **values: object) -> Markup:
        return Markup(self._translations.gettext(text)).format(**values)

    def plural(self, one: str, many: str, n: int, /, **values: object) -> Markup:
        return Markup(self._translations.ngettext(one, many, n)).format(n=n, **values)

    def template(self, text: str) -> str:
        """With its {names} left for the app's page to fill in."""
        return self._translations.gettext(text)

    @property
    def own_name(self) -> str:
        return (self.locale.get_language_name() or self.code).capitalize()

    def duration(self, milliseconds: int) -> str:
        """In its two largest units, and to a tenth of a second when under an hour."""
        hours, minutes = milliseconds // HOUR, milliseconds % HOUR // MINUTE
        seconds = 0 if hours else milliseconds % MINUTE // 100 * 100 / SECOND
        amounts = {"hour": hours, "minute": minutes, "second": seconds}
        shown = {unit: amount for unit, amount in amounts.items() if amount} or {"second": 0}
        return " ".join(
            format_unit(amount, f"duration-{unit}", "narrow", locale=self.locale)
            for unit, amount in shown.items()
        )


def N_(text: str) -> str:
    """Marks a text for translation where no language is at hand yet."""
    return text


@cache
def languages() -> dict[str, Language]:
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
    """The best that we have for a tag such as ru-RU or zh-CN; English if there is none."""
    with suppress(ValueError):
        base, region, script, *_ = parse_locale((tag or "en").replace("-", "_"))
        likely = get_global("likely_subtags")
        script = script or parse_locale(likely.get(f"{base}_{region}") or likely.get(base, base))[2]
        for code in (f"{base}_{region}", f"{base}_{script}", base):
            if code in languages():
                return languages()[code]
    return languages()["en"]
