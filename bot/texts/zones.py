"""Finds the time zones that a typed city, country, abbreviation or offset can mean.

The names come from the time zone database and from Babel, so a new language brings its own.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from babel.core import get_global

from bot.texts.language import N_, Language, languages
from bot.texts.spellings import any_of, fold, spellings

# These zones stand for their regions. They give abbreviations such as EST their meaning, and are
# the ones that buttons offer. Of two that keep the same time, the earlier is chosen.
PRINCIPAL = """
    Pacific/Honolulu America/Anchorage America/Los_Angeles America/Vancouver America/Denver
    America/Phoenix America/Chicago America/Mexico_City America/New_York America/Toronto
    America/Bogota America/Caracas America/Santiago America/St_Johns America/Sao_Paulo
    America/Buenos_Aires Atlantic/Azores Europe/London Europe/Lisbon Europe/Dublin Europe/Berlin
    Europe/Paris Europe/Madrid Africa/Lagos Europe/Kyiv Europe/Athens Africa/Cairo
    Africa/Johannesburg Asia/Jerusalem Europe/Moscow Europe/Istanbul Africa/Nairobi Asia/Riyadh
    Asia/Tehran Asia/Dubai Asia/Kabul Asia/Tashkent Asia/Yekaterinburg Asia/Karachi Asia/Kolkata
    Asia/Kathmandu Asia/Dhaka Asia/Yangon Asia/Jakarta Asia/Bangkok Asia/Novosibirsk Asia/Shanghai
    Asia/Singapore Asia/Makassar Australia/Perth Asia/Tokyo Asia/Seoul Asia/Jayapura
    Australia/Adelaide Australia/Sydney Australia/Brisbane Asia/Vladivostok Pacific/Auckland
""".split()  # noqa: SIM905

# Clocks are at most this far behind Greenwich, and at most this far ahead.
MOST_BEHIND, MOST_AHEAD = timedelta(hours=-12), timedelta(hours=14)
# A stem of a place's name must be this long, since a shorter one would match too many words.
SHORTEST_STEM = 3

# This matches UTC+2, GMT-03:30, +0530 and +5.5. Its groups are the sign, the hours, and the minutes
# or else the fraction of an hour.
_OFFSET = re.compile(
    r"(?:(?:utc|gmt) ?([-+]) ?|(\+ ?|-))(\d\d?)(?:[:.,]?(00|30|45)|([.,](?:0|5|75)))?"
)
_TIME = N_("time, time zone, timezone")
_IN = N_("in, as in")
# A place's name may take one of these endings, in place of its last letter or after it.
_ENDINGS = N_("’s, 's")
_NICKNAMES = {
    "America/Mexico_City": N_("Mexico City, CDMX"),
    "America/Sao_Paulo": N_("Rio de Janeiro, Brasília"),
    "Asia/Jakarta": N_("Surabaya, Bandung"),
    "Asia/Kolkata": N_("Delhi, New Delhi, Mumbai"),
    "Asia/Makassar": N_("Bali"),
    "Asia/Shanghai": N_("Beijing, China"),
    "Asia/Tehran": N_("Mashhad, Isfahan"),
    "Europe/Kyiv": N_("Kyiv, Lviv, Kharkiv, Odesa"),
    "Europe/London": N_("UK, England"),
    "Europe/Moscow": N_("Moscow, MSK"),
}
# Two zones keep the same time if they agree at these moments, one in each half of the year.
_SEASONS = (datetime(2026, 1, 15), datetime(2026, 7, 15))  # noqa: DTZ001


def read_offset(folded: str) -> timedelta | None:
    """Parse an offset from UTC, such as "utc+2" or "-05:00", or return None for any other text.

    The offset may be one that no clock has.
    """
    if (found := _OFFSET.fullmatch(re.sub("[−–]", "-", folded))) is None:
        return None
    fraction = float("0" + (found[5] or "").replace(",", "."))
    offset = timedelta(hours=int(found[3]) + fraction, minutes=int(found[4] or 0))
    return -offset if "-" in (found[1], found[2]) else offset


def is_possible(offset: timedelta) -> bool:
    """Tell whether an offset from UTC is within the range that the world's clocks cover."""
    return MOST_BEHIND <= offset <= MOST_AHEAD


def name_of_offset(offset: timedelta) -> str:
    """Return the name of the zone that is always this far from UTC, such as UTC+05:30."""
    hours, minutes = divmod(abs(offset) // timedelta(minutes=1), 60)
    return f"UTC{'-' if offset < timedelta() else '+'}{hours:02}:{minutes:02}"


def read_place(folded: str) -> list[str]:
    """Return the names of the zones that a typed place or abbreviation can mean.

    The list is empty for an unknown text. It has several zones only if they keep different times.
    """
    place = _without_time_word(re.sub(rf"^(?:{any_of(_IN)}) ", "", folded))
    names = _names().get(folded) or _names().get(place) or _declined(place)
    by_clock: dict[tuple[timedelta | None, ...], str] = {}
    for name in sorted(set(names) & set(PRINCIPAL), key=PRINCIPAL.index) or reversed(names):
        by_clock.setdefault(tuple(map(ZoneInfo(name).utcoffset, _SEASONS)), name)
    return list(by_clock.values())


def is_known(name: str) -> bool:
    """Tell whether a text is the exact name of a zone that a player may choose."""
    return name in _names().get(fold(name), ())


def warm() -> None:
    """Build the index of zones' names, so that no player's command has to wait for that."""
    _stems()


def city_of(say: Language, zone: str) -> str:
    """Return the name of a zone's city in a language, such as "New York"."""
    own: str | None = say.locale.time_zones.get(_babel_name(zone), {}).get("city")
    return own or zone.rpartition("/")[2].replace("_", " ")


def _without_time_word(folded: str) -> str:
    """Remove the word "time" from either end of a zone's name, as in "berlin time"."""
    return re.sub(rf"^(?:{any_of(_TIME)}) | ?(?:{any_of(_TIME)})$", "", folded)


def _declined(word: str) -> list[str]:
    """Return the zones whose name is the stem of a word, as "киев" is of "киеву"."""
    stems = (word.removesuffix(ending) for ending in spellings(_ENDINGS) if word.endswith(ending))
    return [zone for stem in stems for zone in _stems().get(stem, ())]


@cache
def _stems() -> dict[str, list[str]]:
    """Map each name, with and without its last letter, to the zones that it can mean."""
    shortened = {word[:-1]: found for word, found in _names().items() if not word.isascii()}
    every = shortened | _names()
    return {stem: found for stem, found in every.items() if len(stem) >= SHORTEST_STEM}


@cache
def _names() -> dict[str, list[str]]:
    """Map each word that a player may type for a time zone to the zones that it can mean.

    If a word is of several kinds, such as a country and a city, the kind that is listed later wins.
    """
    zones = sorted(filter(_is_offered, available_timezones()))
    own_names = ((word, zone) for zone in zones for word in (zone, zone.replace("_", " ")))
    nicknames = ((word, zone) for zone, listed in _NICKNAMES.items() for word in spellings(listed))
    kinds = (
        _regions(),
        _countries(set(zones)),
        _cities(zones),
        own_names,
        _abbreviations(),
        nicknames,
    )
    return {word: found for kind in kinds for word, found in _grouped(kind).items()}


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Collect pairs of a word and a zone into the list of zones for each folded word."""
    grouped: defaultdict[str, list[str]] = defaultdict(list)
    for word, zone in pairs:
        grouped[fold(word)].append(zone)
    return grouped


def _cities(zones: list[str]) -> Iterator[tuple[str, str]]:
    for zone in zones:
        yield zone.rpartition("/")[2].replace("_", " "), zone
        # Skip the translated cities of an old alias such as "Poland", which has the same city as
        # the zone that replaced it.
        if zone in PRINCIPAL or _babel_name(zone) == zone:
            for say in languages().values():
                yield city_of(say, zone), zone


def _countries(zones: set[str]) -> Iterator[tuple[str, str]]:
    """Yield each country's name in every language, with each of the country's zones."""
    current = {_babel_name(zone): zone for zone in PRINCIPAL}
    for code, its_zones in get_global("territory_zones").items():
        for say in languages().values():
            # A code of digits stands for a continent or the world.
            if code.isalpha() and (country := say.locale.territories.get(code)):
                yield from ((country, current.get(old, old)) for old in its_zones if old in zones)


def _regions() -> Iterator[tuple[str, str]]:
    """Yield the names of the principal zones' regions, such as "Eastern Time" and "ET"."""
    taken = set()
    for zone in PRINCIPAL:
        region = get_global("meta_zones").get(_babel_name(zone))
        if region in taken:
            continue
        taken.add(region)
        for say in languages().values():
            for names in say.locale.meta_zones.get(region, {}).values():
                for name in map(fold, names.values()):
                    yield from ((name, zone), (_without_time_word(name), zone))


def _abbreviations() -> Iterator[tuple[str, str]]:
    """Yield the abbreviations of the principal zones, such as EST and EDT.

    People write both the summer and the winter form all year round, so each means the zone and not
    a fixed offset. Of zones that share an abbreviation and its offset, only the first is yielded.
    GMT is left out, so that it keeps its exact meaning.
    """
    taken = set()
    for zone in PRINCIPAL:
        for moment in (season.replace(tzinfo=ZoneInfo(zone)) for season in _SEASONS):
            word = moment.tzname() or ""
            if word.isalpha() and word != "GMT" and (word, moment.utcoffset()) not in taken:
                taken.add((word, moment.utcoffset()))
                yield word, zone


def _babel_name(zone: str) -> str:
    """Return the name by which Babel knows a zone, which may be older, such as Europe/Kiev."""
    return str(get_global("zone_aliases").get(zone, zone))


def _is_offered(name: str) -> bool:
    """Tell whether an entry in the system's list of time zones is one that a player may choose.

    Names like Etc/GMT+2 are left out because they mislead: that zone is behind Greenwich. The list
    can also hold files that are no zone, such as "localtime".
    """
    return name[0].isupper() and not name.startswith(("Etc/", "GMT+", "GMT-")) and name != "Factory"
