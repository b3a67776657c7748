"""Phrases that several messages and screens share, such as a picture's title or a move count."""

import re
from collections.abc import Set
from datetime import date, datetime, timedelta, tzinfo

from babel.dates import format_interval, format_skeleton
from markupsafe import Markup

from bot.base.clock import SECOND
from bot.pictures.numbers import NUMBERS
from bot.play import Place, Wait, calendar, rules, state
from bot.texts.language import N_, Language
from bot.texts.markup import bold, dotted, name_of, plain, quoted, shown_name
from storage.schema import Chat, Contest, Deal, Game, Level, Match
from storage.transaction import Transaction

# Each of these texts is a list of synonyms. The first is shown, and any of them may be typed.
LEVEL_WORDS: dict[Level, str] = {
    "easy": N_("easy, simple"),
    "classic": N_("medium, classic, normal"),
    "hard": N_("hard, difficult"),
}
TURNS_WORDS = N_("turns, turn")
CARD_WORDS = {"race": N_("race"), "together": N_("together, shared"), "daily": N_("daily, today")}
TITLES = {
    NUMBERS: N_("Numbers, number, fifteen"),
    "bakery": N_("Bakery"),
    "balloons": N_("Balloons"),
    "carnival": N_("Carnival"),
    "castle": N_("Castle"),
    "desert": N_("Desert"),
    "harbour": N_("Harbour"),
    "jungle": N_("Jungle"),
    "lanterns": N_("Lanterns"),
    "library": N_("Library"),
    "market": N_("Market"),
    "orchard": N_("Orchard"),
    "railway": N_("Railway"),
    "reef": N_("Reef"),
    "space": N_("Space"),
    "volcano": N_("Volcano"),
    "winter": N_("Winter"),
}
ARROWS = {"L": "←", "U": "↑", "D": "↓", "R": "→"}
# A camera or an app names a file with one of these words and a number, or with a date and a time. A
# name that has any other word in it was chosen by a person.
_CAMERA_NAME = re.compile(
    r"(?:_?(?:img|mvimg|dsc[a-z]?|pxl|p|pict|gopr|dji|photo|image|screenshot|whatsapp image)"
    r"[-_ ]?e?\d{4}|\d{8}|\d{4}-\d\d-\d\d[-_ ]\d)(?:[-_ .()\d]|wa|at|[ap]m|hdr|mp|portrait)*",
    re.IGNORECASE,
)


def synonyms(say: Language, words: str) -> list[str]:
    """Translate a comma-separated list of words, and split the translation into its words."""
    return [word.strip() for word in plain(say(words)).split(",")]


def level_name(say: Language, level: Level) -> str:
    return synonyms(say, LEVEL_WORDS[level])[0]


def grid(size: int) -> str:
    """Format a board's size, as in "4×4"."""
    return f"{size}×{size}"


def title(say: Language, picture_name: str | None, width: int = 14) -> str:
    """Return the title to show for a picture. An uploaded photo has no name, so it is "Photo".

    Only the bundled pictures' names are translated. A file name that a camera chose, such as
    IMG_1234, becomes "Photo" and, where there is room, its last digits. Any other name is clipped
    to `width`.
    """
    if picture_name is None:
        return say("Photo")
    if picture_name in TITLES:
        return synonyms(say, TITLES[picture_name])[0]
    if _CAMERA_NAME.fullmatch(picture_name):
        # Ignore a number in brackets, which only marks a copy of a file.
        digits = re.sub(r"\(\d+\)|\D", "", picture_name)[-4:]
        numbered = Markup("{} {}").format(say("Photo"), digits)
        return numbered if len(numbered) <= width else say("Photo")
    return quoted(picture_name, width)


def level_of(say: Language, deal: Deal) -> str:
    """Return the name of a deal's level, or "your position" if the player pasted the board."""
    return say("your position") if deal.is_pasted else level_name(say, deal.level)


def describe(say: Language, deal: Deal) -> Markup:
    """Describe a deal by its picture, size and level, as in "Harbour · 4×4 · hard"."""
    return dotted(title(say, deal.picture_name), grid(deal.size), level_name(say, deal.level))


def moves(say: Language, count: int) -> Markup:
    """Format a number of moves, as in "12 moves"."""
    return say.plural("{n} move", "{n} moves", count)


def whose_go(say: Language, wait: Wait) -> Markup:
    """Return the text that tells a player why their slide on a shared board moved nothing.

    Either someone else is up, or the player is up but tapped on an outdated picture.
    """
    name = shown_name(say, wait.holder, 20)
    if wait.ahead == 0:
        return say("Your go! The board has changed, so look again before you tap.")
    if wait.ahead == 1:
        return say("It’s {name}’s go. You’re next.", name=name)
    return say("It’s {name}’s go. You’re number {place} in the queue.", name=name, place=wait.ahead)


def rank_mark(place: int) -> str:
    """Return the label for a place in a ranking: a medal for the top three, or else
    a number like "4.".
    """
    return "🥇🥈🥉"[place - 1] if place <= 3 else f"{place}."


def star_row(game: Game, deal: Deal) -> str:
    """Return a won game's rating as one to three star emoji.

    The result is "" while par, the solver's move count, is unknown.
    """
    return "⭐" * (state.stars_of(game, deal) or 0)


def daily_title(say: Language, daily: Contest) -> Markup:
    return say("🧩 Daily puzzle, {day}", day=day_name(say, rules.date_of(daily)))


def aim_of(say: Language, contest: Contest) -> Markup:
    """Return the phrase that says how a contest is won, such as "Fastest wins"."""
    match rules.of(contest).ranks_by:
        case "time":
            return say("Fastest wins")
        case "moves":
            return say("Fewest moves wins")


def day_name(say: Language, day: date) -> str:
    """Format a date without its year, as in "Dec 25"."""
    return format_skeleton("MMMd", day, locale=say.locale)


def span_of_months(say: Language, first: date, last: date) -> str:
    """Format the months from one date to another, as in "Nov – Dec 2026"."""
    return format_interval(first, last, "yMMM", locale=say.locale)


def weekday_initial(say: Language, day: date) -> str:
    """Return the shortest name of a date's day of the week, such as "M"."""
    return str(say.locale.days["stand-alone"]["narrow"][day.weekday()])


def full_day(say: Language, day: date) -> str:
    """Format a date with its day of the week, as in "Fri, Dec 25"."""
    return format_skeleton("MMMEd", day, locale=say.locale)


def streak_line(say: Language, days: int) -> Markup:
    return say.plural("🔥 {n} day in a row", "🔥 {n} days in a row", days)


def when(say: Language, moment: int, zone: tzinfo) -> Markup:
    """Format a moment so that Telegram's apps count down to it, as in "in 9 minutes".

    Older apps can't, and show the time of day in `zone` instead.
    """
    seconds = moment // SECOND
    hour = say("at {time}", time=datetime.fromtimestamp(seconds, zone).strftime("%H:%M %Z"))
    return Markup('<tg-time unix="{}" format="r">{}</tg-time>').format(seconds, hour)


def points(say: Language, count: int) -> Markup:
    """Format a number of points that were gained, as in "+30 points"."""
    return say.plural("+{n} point", "+{n} points", count)


def round_name(say: Language, contest: Contest, match: Match) -> Markup:
    return say("Round {round} of {all}", round=contest.round, all=match.rounds)


def period_name(say: Language, period: calendar.Period) -> Markup:
    """Return the name of a leaderboard's period, such as "Week"."""
    names = {"today": N_("Today"), "week": N_("Week"), "month": N_("Month"), "all": N_("All time")}
    return say(names[period])


def season_name(say: Language, key: str) -> str:
    """Format a week or a month for display, given its key, such as 2026-W52 or 2026-12."""
    if "W" not in key:
        return format_skeleton("yMMM", date.fromisoformat(f"{key}-01"), locale=say.locale)
    monday = date.fromisoformat(key)
    return format_interval(monday, monday + timedelta(6), "MMMd", locale=say.locale)


def weekday_name(say: Language, weekday: int) -> str:
    """Return the short name of a day of the week, such as "Mon" for 0."""
    return str(say.locale.days["format"]["abbreviated"][weekday])


def weekdays(say: Language, days: Set[int]) -> str:
    """Format some days of the week, as in "Mon–Fri", "Sat–Thu" or "Tue, Thu"."""
    firsts = [day for day in days if (day - 1) % 7 not in days]
    if len(days) > 2 and len(firsts) == 1:
        last = (firsts[0] + len(days) - 1) % 7
        return f"{weekday_name(say, firsts[0])}–{weekday_name(say, last)}"
    return ", ".join(weekday_name(say, day) for day in sorted(days))


def daily_days(say: Language, chat: Chat) -> str | None:
    """Format the days on which a chat gets the daily puzzle, or return None if it skips none."""
    return None if chat.daily_weekdays == calendar.EVERY_DAY else weekdays(say, chat.daily_weekdays)


def daily_time(chat: Chat, otherwise: tzinfo) -> str:
    """Format the time at which a chat gets the daily puzzle, as in "09:00 Europe/Berlin".

    The chat must have set a time. `otherwise` is the zone to name if the chat has set none.
    """
    assert chat.daily_minute is not None
    return time_in(chat.daily_minute, chat.zone or str(otherwise))


def time_in(minute: int, zone: str) -> str:
    """Format a time of day and the name of its zone, as in "09:00 Europe/Berlin"."""
    return f"{clock_time(minute)} {zone}"


def clock_time(minute: int) -> str:
    """Format a number of minutes past midnight as a clock shows it, as in "09:00"."""
    return f"{minute // 60:02}:{minute % 60:02}"


def place_row(tx: Transaction, say: Language, place: Place) -> Markup:
    """Format one row of a leaderboard: the place, the player's name and their points.

    A row of a match's table ends with whatever breaks a tie on points.
    """
    who = Markup("{} {}").format(rank_mark(place.place), name_of(tx, say, place.player_id))
    parts = [who, bold(str(place.points))]
    if place.finishes is not None:
        parts.append(say.plural("{n} round finished", "{n} rounds finished", place.finishes))
    if place.time is not None:
        parts.append(say("{time} in all", time=say.duration(place.time)))
    return dotted(*parts)
