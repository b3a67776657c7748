"""Deals the daily puzzle, and lets players into it. Each day has one deal, for every chat."""

from datetime import date, timedelta

from bot.play import calendar
from bot.play.act import Act
from bot.play.contests import contest_state, entries, scoreboards
from bot.play.games import deals
from bot.play.games.deals import GameOptions
from bot.play.points import payouts
from bot.play.refusals import NoSuchDaily
from storage import queries
from storage.schema import Contest, Game, Scoreboard

# The puzzles of this many past days can be practised.
PRACTICE_DAYS = 30
OPTIONS = GameOptions(size=3, level="hard")


def enter_daily(act: Act) -> Game:
    """Return the actor's game on today's puzzle, starting it if need be."""
    return entries.enter(act, ensure_daily(act))


def practise_daily(act: Act, days_ago: int) -> Game:
    """Start or resume an unranked practice game on the daily puzzle of `days_ago` days ago."""
    if not 0 < days_ago <= PRACTICE_DAYS:
        raise NoSuchDaily
    day = calendar.day_of(act.now, act.zone) - timedelta(days_ago)
    return entries.enter(act, ensure_daily(act, day), again=True)


def daily_scoreboard(act: Act) -> Scoreboard:
    """Return this chat's scoreboard for today's puzzle, adding it if there is none."""
    daily = ensure_daily(act)
    scoreboard = act.tx.find(Scoreboard, contest_id=daily.id, chat_id=act.chat.id, topic=act.topic)
    if scoreboard is None:
        scoreboard = scoreboards.add_scoreboard(act, daily)
        payouts.credit_scoreboard(act, scoreboard)
    return scoreboard


def ensure_daily(act: Act, day: date | None = None) -> Contest:
    """Return the daily puzzle for `day` (by default, today), creating it if it does not exist yet.

    Its picture is one that the latest dailies have not had.
    """
    day = day or calendar.day_of(act.now, act.zone)
    if contest := contest_state.daily_of(act.tx, day):
        return contest
    avoid = queries.last_daily_pictures(act.tx, len(act.gallery.names()) - 1)
    deal = deals.deal(act, deals.from_gallery(act, avoid=avoid), OPTIONS)
    ends_at = calendar.moment_of(day + timedelta(1), 0, act.zone)
    return act.tx.add(Contest(deal_id=deal.id, day=day.isoformat(), ends_at=ends_at))
