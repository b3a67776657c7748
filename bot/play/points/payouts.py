"""Awards points to players, both at a win and at the end of a contest, and names
weekly and monthly champions.
"""

from dataclasses import replace
from datetime import date, timedelta
from typing import Literal

from bot.base.clock import DAY
from bot.play import calendar
from bot.play.act import Context
from bot.play.changes import DealChanged, GameChanged, ScoreboardChanged
from bot.play.contests import contest_state, rules, tables
from bot.play.points import standings
from bot.play.points.standings import Prize
from storage import jobs, listings, queries
from storage.listings import Table
from storage.schema import (
    Chat,
    Contest,
    Credit,
    Deal,
    Entrant,
    Game,
    Job,
    JobKind,
    Member,
    Scoreboard,
    Share,
    Total,
)
from storage.transaction import NULL, Transaction

# A season is a period that has a champion.
Season = Literal["week", "month"]

# The totals of a period are deleted this long after its first points. All-time totals are kept, and
# a group's totals for a week or a month last until its champions are named.
KEPT_FOR = {"today": 14 * DAY, "week": 14 * DAY, "month": 45 * DAY}
# At most this many players who are level on points share a title.
MOST_JOINT_CHAMPIONS = 10
_ENDS: dict[Season, JobKind] = {"week": "week_end", "month": "month_end"}
# The job of each kind names the champions of the periods whose keys match this SQL pattern.
CROWNED_PERIODS: dict[JobKind, str] = {"week_end": "____-W__", "month_end": "____-__"}
# A player's points from each daily puzzle are also stored as a separate total. It is kept for this
# long, which outlasts the puzzle's scoreboards.
DAILY_KEPT_FOR = 31 * DAY
# When a scoreboard changes, its games' results are redrawn at once only if there are fewer than
# this many. Otherwise a timer brings them up to date.
FEW_RESULTS = 20
# One transaction pays this many players. A larger contest is paid out in steps, by a job.
PAID_IN_A_STEP = 40


def pay_places(context: Context, scoreboard_id: int) -> None:
    """Take a step in paying out the final places on a scoreboard, unless all have been paid."""
    if scoreboard := context.tx.find(Scoreboard, id=scoreboard_id, is_paid_out=False):
        pay_out(context, scoreboard)


def pay_early_wins(context: Context, scoreboard_id: int) -> None:
    """Pay the next batch of members who solved a daily before their group had its scoreboard."""
    tx = context.tx
    if (scoreboard := tx.find(Scoreboard, id=scoreboard_id, movers=NULL)) is None:
        # The final payout has begun, which pays for any solve that is still unpaid.
        return
    daily = tx.get(Contest, scoreboard.contest_id)
    winners = queries.unpaid_winners(tx, daily.id, scoreboard.chat_id, PAID_IN_A_STEP)
    for player_id in winners:
        _pay_solve(context, daily, scoreboard.chat_id, player_id)
    if len(winners) == PAID_IN_A_STEP:
        jobs.request(tx, "early_wins", scoreboard.id, context.now + jobs.BETWEEN_STEPS)


def crown(context: Context, chat_id: int, season: Season) -> None:
    """Name a group's champions for each week or month that has ended and has none yet.

    Several may have ended while the bot was down. A week or month ends when the places of its last
    daily puzzle are final, so such puzzles are paid out first.
    """
    tx = context.tx
    for scoreboard in standings.unpaid(tx, chat_id):
        contest = tx.get(Contest, scoreboard.contest_id)
        if rules.is_daily(contest) and not rules.can_rank(contest, context.now):
            pay_out(context, scoreboard)
            if not tx.get(Scoreboard, scoreboard.id).is_paid_out:
                jobs.schedule(tx, _ENDS[season], chat_id, context.now + jobs.BETWEEN_STEPS)
                return
    open_day = calendar.day_of(context.now - rules.DAILY.grace, context.zone)
    keys = queries.uncrowned_periods(tx, chat_id, CROWNED_PERIODS[_ENDS[season]])
    for key in sorted(keys):
        # The keys of one kind of period sort in the order of time.
        if key < calendar.period_key(season, open_day):
            _crown_period(context, chat_id, key)
    for day in (open_day, calendar.day_of(context.now, context.zone)):
        if calendar.period_key(season, day) in keys:
            _schedule_crowning(context, chat_id, season, day)


def _crown_period(context: Context, chat_id: int, key: str) -> None:
    """Make the top scorers of a finished period its champions, unless it already has champions.

    The period's other totals are deleted, so that nobody inherits the title if a champion is
    struck.
    """
    tx = context.tx
    if not queries.has_champion(tx, chat_id, key):
        for total in queries.joint_leaders(tx, chat_id, key, MOST_JOINT_CHAMPIONS):
            tx.change(total, crowned_at=context.now, expires_at=None)
    tx.remove(Total, chat_id=chat_id, period=key, crowned_at=NULL)


# The functions below are internal to `bot.play`. Their callers must check the game's rules first.


def award(
    context: Context, chat_id: int, player_id: int, points: int, day: date, is_alone: bool = False
) -> None:
    """Add points to a player's daily, weekly, monthly and all-time totals in a chat.

    `day` is the date on which the points count. With `is_alone`, they also count toward that day's
    limit on playing alone. A venue has no table of points.
    """
    if not points or (chat := context.tx.get(Chat, chat_id)).is_venue:
        return
    lives = {calendar.period_key(period, day): KEPT_FOR.get(period) for period in calendar.PERIODS}
    if is_alone and chat.is_group:
        lives[standings.alone_key(day)] = 2 * DAY
    for key, life in lives.items():
        expires_at = None if life is None else context.now + life
        earned = Total(
            chat_id=chat_id, period=key, player_id=player_id, points=points, expires_at=expires_at
        )
        _add_points(context.tx, earned)
    if chat.is_group:
        for season in _ENDS:
            _schedule_crowning(context, chat_id, season, day)


def move_points(tx: Transaction, from_chat_id: int, to_chat_id: int) -> None:
    """Add all the points earned in one chat to the players' totals in another chat.

    The scheduled jobs that name the weekly and monthly champions move to that chat too.
    """
    for total in tx.all(Total, chat_id=from_chat_id):
        _add_points(tx, replace(total, chat_id=to_chat_id))
    for kind in _ENDS.values():
        if crowning := tx.find(Job, kind=kind, subject=from_chat_id):
            jobs.cancel(tx, kind, from_chat_id)
            _schedule_unless_sooner(tx, kind, to_chat_id, crowning.due_at)


def _add_points(tx: Transaction, earned: Total) -> None:
    """Add the points of `earned` to the stored total for its chat, period and player."""
    if not tx.add_if_new(earned):
        total = tx.ensure(earned, "chat_id", "period", "player_id")
        tx.change(total, points=total.points + earned.points)


def credit_player(context: Context, player_id: int) -> None:
    """Award a player the points for their recent daily puzzle wins, in each of their groups.

    A win is recent while its puzzle's places are not final. A group counts if the player is on its
    scoreboard for that puzzle, and it pays them only once for each puzzle.
    """
    tx = context.tx
    for daily in _ranking_dailies(context):
        # Yesterday's result is redrawn too, since it says whether today's puzzle is still to solve.
        _redraw_wins(tx, daily.id, player_id)
        if not contest_state.ranked_game(tx, daily, player_id):
            continue
        for scoreboard in queries.scoreboards_seen_by(tx, daily.id, player_id):
            _pay_solve(context, daily, scoreboard.chat_id, player_id)
            tx.emit(ScoreboardChanged(scoreboard.id))
            redraw_results(tx, scoreboard)


def _ranking_dailies(context: Context) -> list[Contest]:
    """Return the daily puzzles whose places are not final."""
    today = calendar.day_of(context.now, context.zone)
    recent = (contest_state.daily_of(context.tx, day) for day in (today - timedelta(1), today))
    return [daily for daily in recent if daily and rules.can_rank(daily, context.now)]


def credit_scoreboard(context: Context, scoreboard: Scoreboard) -> None:
    """Award points to the group members who solved a daily puzzle before the group
    had a scoreboard for it.

    This also schedules the job that awards the points for the scoreboard's final places.
    """
    daily = context.tx.get(Contest, scoreboard.contest_id)
    pay_early_wins(context, scoreboard.id)
    redraw_results(context.tx, scoreboard)
    jobs.request(context.tx, "places", scoreboard.id, rules.ranks_until(daily))


def pay_out(context: Context, scoreboard: Scoreboard) -> list[Prize]:
    """Pay for the next places on a finished contest's scoreboard, and return those prizes.

    A job is left to pay any further places. A round of a match is paid out whole, since a match is
    small and its next round follows at once.
    """
    tx, contest = context.tx, context.tx.get(Contest, scoreboard.contest_id)
    day, pot = standings.counts_for(context, contest), standings.pot(tx.get(Deal, contest.deal_id))
    most = listings.END if contest.match_id else PAID_IN_A_STEP
    scoreboard = replace(scoreboard, movers=standings.count_movers(tx, scoreboard))
    prizes = standings.prizes(context, scoreboard, most)
    for prize in prizes:
        player_id, points = prize.player_id, prize.points
        award(context, scoreboard.chat_id, player_id, points, day, prize.is_alone)
        if rules.is_daily(contest):
            kept = Total(
                chat_id=scoreboard.chat_id,
                period=standings.daily_key(day),
                player_id=player_id,
                points=prize.paid + points,
                expires_at=context.now + DAILY_KEPT_FOR,
            )
            tx.add_if_new(kept)
        is_capped = prize.is_alone and points < pot
        if rules.of(contest).pays_solve_at == "end" and (points or is_capped):
            tx.add_if_new(
                Share(
                    game_id=prize.game_id, player_id=player_id, points=points, is_capped=is_capped
                )
            )
    is_last_step = len(prizes) < most
    for each in _scoreboards_in_same_chat(tx, scoreboard):
        tx.change(each, movers=scoreboard.movers, is_paid_out=is_last_step)
        if prizes:
            tx.change(each, paid_to_score=prizes[-1].score, paid_to_game=prizes[-1].game_id)
    if not is_last_step:
        jobs.request(tx, "places", scoreboard.id, context.now + jobs.BETWEEN_STEPS)
    elif rules.is_daily(contest):
        redraw_results(tx, scoreboard)
    else:
        tx.emit(DealChanged(contest.deal_id))
        tx.emit(ScoreboardChanged(scoreboard.id))
    return prizes


def redraw_results(tx: Transaction, scoreboard: Scoreboard) -> None:
    """Have the results of the games that rank on a scoreboard redrawn, if they are few.

    A result gives its game's place and points, which depend on who else is on the scoreboard.
    """
    redraw_rivals(tx, contest_state.table_of(tx, scoreboard))


def redraw_rivals(tx: Transaction, table: Table) -> None:
    """Have the results of the games that rank in a table redrawn, if they are few."""
    ranked = listings.order(tx, table, listings.RANKED, FEW_RESULTS)
    if len(ranked) < FEW_RESULTS:
        for line in ranked:
            tx.emit(GameChanged(line.game_id))


def redraw_for(tx: Transaction, chat_id: int, player_id: int) -> None:
    """Have a group's standings redrawn, after a player has come onto its scoreboards or left them.

    That covers the contests which the player has entered, and whose points are not yet paid out.
    """
    for scoreboard in tx.all(Scoreboard, chat_id=chat_id, is_paid_out=False):
        if tx.find(Game, starter_id=player_id, contest_id=scoreboard.contest_id):
            tx.emit(ScoreboardChanged(scoreboard.id))
            redraw_results(tx, scoreboard)
            _redraw_wins(tx, scoreboard.contest_id, player_id)


def _redraw_wins(tx: Transaction, contest_id: int, player_id: int) -> None:
    """Have the results of one player's won games in a contest redrawn."""
    for game in tx.all(Game, starter_id=player_id, contest_id=contest_id):
        if game.status == "won":
            tx.emit(GameChanged(game.id))


def add_guest(context: Context, scoreboard: Scoreboard, player_id: int) -> None:
    """Add a player from outside a group to that group's scoreboard, as a guest.

    This is for someone who followed the group's link. They are a guest for that one contest.
    """
    guest = Member(chat_id=scoreboard.chat_id, player_id=player_id, guest_of=scoreboard.contest_id)
    if context.tx.ensure(guest, "chat_id", "player_id").guest_of is not None:
        _credit(context.tx, scoreboard.contest_id, scoreboard.chat_id, player_id)
        tables.relist(context.tx, player_id)
        credit_player(context, player_id)


def add_credit(tx: Transaction, scoreboard: Scoreboard, player_id: int) -> None:
    """Give a player an unpaid Credit for a scoreboard's contest, unless they have a Credit."""
    _credit(tx, scoreboard.contest_id, scoreboard.chat_id, player_id)


def strike(context: Context, chat_id: int, player_id: int) -> None:
    """Delete a player's points and champion's titles in a chat.

    The player also loses their places in the chat's contests whose points are not yet paid out.
    """
    context.tx.remove(Total, chat_id=chat_id, player_id=player_id)
    for scoreboard in context.tx.all(Scoreboard, chat_id=chat_id, is_paid_out=False):
        strike_place(context.tx, scoreboard, player_id)


def strike_dailies(context: Context, player_id: int) -> None:
    """Take a player's wins out of the ranking among everyone, in the daily puzzles whose places are
    not final.
    """
    tx = context.tx
    for daily in _ranking_dailies(context):
        if game := contest_state.ranked_game(tx, daily, player_id):
            tx.change(_credit(tx, daily.id, game.chat_id, player_id), is_struck=True)
            tables.follow_game(tx, tx.change(game, score=None))
            tx.emit(GameChanged(game.id))


def strike_place(tx: Transaction, scoreboard: Scoreboard, player_id: int) -> None:
    """Remove a player's result from a scoreboard.

    If the scoreboard is for a round of a match, their totals in the match start again from 0.
    """
    contest = tx.get(Contest, scoreboard.contest_id)
    if entrant := tx.lock(Entrant, match_id=contest.match_id, player_id=player_id):
        tx.change(entrant, points=0, finishes=0, time=0)
    if game := contest_state.ranked_game(tx, contest, player_id):
        tx.change(_credit(tx, contest.id, scoreboard.chat_id, player_id), is_struck=True)
        # A daily's game keeps its score, since it still ranks in other chats.
        if rules.of(contest).scope == "one_chat":
            tables.follow_game(tx, tx.change(game, score=None))
        tables.list_game(tx, game, contest)
        tx.emit(GameChanged(game.id))
        redraw_results(tx, scoreboard)
    if game or contest.match_id:
        tx.emit(ScoreboardChanged(scoreboard.id))


def _credit(tx: Transaction, contest_id: int, chat_id: int, player_id: int) -> Credit:
    """Return the row that tracks whether a player has been given a contest's points in a chat.

    The row is created if it is missing. It also records whether their result there was removed.
    """
    blank = Credit(contest_id=contest_id, chat_id=chat_id, player_id=player_id)
    return tx.ensure(blank, "contest_id", "chat_id", "player_id")


def _pay_solve(context: Context, daily: Contest, chat_id: int, player_id: int) -> None:
    """Award a player the points for solving a daily puzzle, in one chat's leaderboards.

    Nothing is awarded if they already have those points there, or if their result there was
    removed.
    """
    credit = _credit(context.tx, daily.id, chat_id, player_id)
    if not (credit.is_paid or credit.is_struck):
        context.tx.change(credit, is_paid=True)
        points = standings.pot(context.tx.get(Deal, daily.deal_id))
        award(context, chat_id, player_id, points, standings.counts_for(context, daily))


def _scoreboards_in_same_chat(tx: Transaction, scoreboard: Scoreboard) -> list[Scoreboard]:
    """Return all of a chat's scoreboards for one contest, given any one of them.

    A chat can have one in each of its topics.
    """
    return tx.all(Scoreboard, contest_id=scoreboard.contest_id, chat_id=scoreboard.chat_id)


def _first_day(season: Season, day: date) -> date:
    return day - timedelta(day.weekday() if season == "week" else day.day - 1)


def _schedule_crowning(context: Context, chat_id: int, season: Season, day: date) -> None:
    """Schedule the job that names a group's champions when the week or month containing `day` ends.

    A chat has only one such job for weeks and one for months, so a job that is due sooner is kept
    instead.
    """
    inside_next = _first_day(season, day) + timedelta(7 if season == "week" else 31)
    ends_at = calendar.moment_of(_first_day(season, inside_next), 0, context.zone)
    due_at = ends_at + rules.DAILY.grace
    if due_at > context.now:
        _schedule_unless_sooner(context.tx, _ENDS[season], chat_id, due_at)


def _schedule_unless_sooner(tx: Transaction, kind: JobKind, chat_id: int, due_at: int) -> None:
    job = tx.find(Job, kind=kind, subject=chat_id)
    if job is None or job.due_at > due_at:
        jobs.schedule(tx, kind, chat_id, due_at)
