"""The daily puzzle: one deal a day, which is the same in every chat."""

from datetime import date, timedelta

from bot.play import calendar
from bot.play.act import Act
from bot.play.changes import ScoreboardOpened
from bot.play.contests import contest_state, entries, scoreboards
from bot.play.games import deals
from bot.play.games.deals import GameOptions
from bot.play.points import payouts
from bot.play.refusals import NoSuchDaily
from storage import queries
from storage.schema import Contest, Game, Scoreboard

PRACTICE_DAYS = 30
DAILY = GameOptions(size=3, level="hard")


def open_daily_scoreboard(act: Act) -> None:
    act.tx.emit(ScoreboardOpened(daily_scoreboard(act).id))


def enter_daily(act: Act) -> Game:
    return entries.enter(act, ensure_daily(act))


def practise_daily(act: Act, days_ago: int) -> Game:
    """A past day's puzzle. It never ranks."""
    if not 0 < days_ago <= PRACTICE_DAYS:
        raise NoSuchDaily
    day = calendar.day_of(act.now, act.zone) - timedelta(days_ago)
    return entries.enter(act, ensure_daily(act, day), again=True)


def daily_scoreboard(act: Act) -> Scoreboard:
    daily = ensure_daily(act)
    if scoreboard := act.tx.find(
        Scoreboard, contest_id=daily.id, chat_id=act.chat.id, topic=act.topic
    ):
        return scoreboard
    scoreboard = scoreboards.add_scoreboard(act, daily)
    payouts.credit_scoreboard(act, scoreboard)
    return scoreboard


def ensure_daily(act: Act, day: date | None = None) -> Contest:
    """A day's puzzle, dealt at random for whoever asks first and stored for everyone else."""
    today = day or calendar.day_of(act.now, act.zone)
    if contest := contest_state.daily_of(act.tx, today):
        return contest
    avoid = queries.last_daily_pictures(act.tx, len(act.gallery.names()) - 1)
    deal = deals.deal(act, deals.from_gallery(act, avoid=avoid), DAILY)
    ends_at = calendar.moment_of(today + timedelta(1), 0, act.zone)
    return act.tx.add(Contest(deal_id=deal.id, day=today.isoformat(), ends_at=ends_at))
