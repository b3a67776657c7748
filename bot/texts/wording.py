"""Wording that several messages share."""

from datetime import date, datetime, timedelta, tzinfo

from babel.dates import format_interval, format_skeleton
from markupsafe import Markup

from bot.base.clock import SECOND
from bot.pictures.numbers import NUMBERS
from bot.play import Hint, Place, Wait, rules, state
from bot.texts.language import N_, Language
from bot.texts.markup import bold, dotted, name_of, plain, quoted
from storage.schema import Chat, Contest, Deal, Game, Level, Match
from storage.transaction import Transaction

# The first word of each is shown; any of them may be typed.
LEVEL_WORDS: dict[Level, str] = {
    "easy": N_("easy, simple"),
    "classic": N_("classic, normal, medium"),
    "hard": N_("hard, difficult"),
}
TURNS_WORDS = N_("turns, turn")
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


def synonyms(say: Language, words: str) -> list[str]:
    return [word.strip() for word in plain(say(words)).split(",")]


def level_name(say: Language, level: Level) -> str:
    return synonyms(say, LEVEL_WORDS[level])[0]


def grid(size: int) -> str:
    return f"{size}×{size}"


def title(say: Language, picture_name: str | None, width: int = 14) -> str:
    if picture_name is None:
        return say("Photo")
    return (
        synonyms(say, TITLES[picture_name])[0]
        if picture_name in TITLES
        else quoted(picture_name, width)
    )


def level_of(say: Language, deal: Deal) -> str:
    return say("your position") if deal.is_pasted else level_name(say, deal.level)


def describe(say: Language, deal: Deal) -> Markup:
    return dotted(title(say, deal.picture_name), grid(deal.size), level_name(say, deal.level))


def moves(say: Language, count: int) -> Markup:
    return say.plural("{n} move", "{n} moves", count)


def hint(say: Language, given: Hint) -> Markup:
    advice = say("💡 Move {tile} {arrow}", tile=given.tile, arrow=ARROWS[given.arrow])
    return dotted(advice, say.plural("{n} move to go", "{n} moves to go", given.moves_left))


def whose_go(say: Language, wait: Wait) -> Markup:
    name = quoted(wait.holder.name)
    if wait.ahead == 0:
        return say("Your go! The board has changed, so look again before you tap.")
    if wait.ahead == 1:
        return say("It’s {name}’s go. You’re next.", name=name)
    return say("It’s {name}’s go. You’re number {place} in line.", name=name, place=wait.ahead)


def rank_mark(place: int) -> str:
    return "🥇🥈🥉"[place - 1] if place <= 3 else f"{place}."


def star_row(game: Game, deal: Deal) -> str:
    return "" if deal.par is None else "⭐" * state.stars(game.moves, deal.par)


def daily_title(say: Language, daily: Contest) -> Markup:
    return say("🧩 Daily puzzle, {day}", day=day_name(say, rules.date_of(daily)))


def aim_of(say: Language, contest: Contest) -> Markup:
    """Say what wins a contest."""
    match rules.of(contest).ranks_by:
        case "time":
            return say("Fastest wins")
        case "moves":
            return say("Fewest moves wins")


def day_name(say: Language, day: date) -> str:
    return format_skeleton("MMMd", day, locale=say.locale)


def streak_line(say: Language, days: int) -> Markup:
    return say.plural("🔥 {n} day in a row", "🔥 {n} days in a row", days)


def when(say: Language, moment: int, zone: tzinfo) -> Markup:
    """Telegram's apps show "in 9 minutes", and count down. Older ones show the hour."""
    seconds = moment // SECOND
    hour = say("at {time}", time=datetime.fromtimestamp(seconds, zone).strftime("%H:%M %Z"))
    return Markup('<tg-time unix="{}" format="r">{}</tg-time>').format(seconds, hour)


def points(say: Language, count: int) -> Markup:
    return say.plural("+{n} point", "+{n} points", count)


def round_name(say: Language, contest: Contest, match: Match) -> Markup:
    return say("Round {round} of {all}", round=contest.round, all=match.rounds)


def season_name(say: Language, key: str) -> str:
    """Of a week like 2026-W52, or a month like 2026-12."""
    if "W" not in key:
        return format_skeleton("yMMM", date.fromisoformat(f"{key}-01"), locale=say.locale)
    monday = date.fromisoformat(key)
    return format_interval(monday, monday + timedelta(6), "MMMd", locale=say.locale)


def daily_time(chat: Chat, otherwise: tzinfo) -> str:
    hour, minute = divmod(chat.daily_minute or 0, 60)
    return f"{hour:02}:{minute:02} {chat.zone or otherwise}"


def place_row(tx: Transaction, say: Language, place: Place) -> Markup:
    name = name_of(tx, say, place.player_id)
    return Markup("{} {} · {}").format(rank_mark(place.place), name, bold(str(place.points)))
