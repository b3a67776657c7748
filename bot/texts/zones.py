"""Time zones as people name them: Europe/Berlin, Berlin, Берлин or UTC+2."""

from collections.abc import Iterator
from zoneinfo import available_timezones

from bot.texts.language import N_, languages
from bot.texts.wording import synonyms

_ALSO = {"Asia/Shanghai": N_("Beijing, China"), "Europe/Moscow": N_("Moscow, MSK")}


def spellings() -> Iterator[tuple[str, str]]:
    """Each word, and its zone's name. A later one takes the place of an earlier."""
    # Etc/GMT+2 is behind Greenwich, and a system's folder can hold files that are no zone.
    names = sorted(
        n
        for n in available_timezones()
        if n[0].isupper() and not n.startswith(("Etc/", "GMT+", "GMT-")) and n != "Factory"
    )
    for name in names:
        yield name.rpartition("/")[2].replace("_", " "), name
        for say in languages().values():
            if city := say.locale.time_zones.get(name, {}).get("city"):
                yield city, name
    for name in names:
        yield name, name
        yield name.replace("_", " "), name
    for name, listed in _ALSO.items():
        yield from ((word, name) for say in languages().values() for word in synonyms(say, listed))
