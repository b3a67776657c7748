"""Calculates players' points and rankings, including points from contests that are still running.

Nothing here writes.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from bot.play import calendar
from bot.play.act import Act, Context
from bot.play.contests import contest_state, rules
from bot.play.games import state
from storage import listings, queries
from storage.schema import Chat, Contest, Deal, Entrant, Game, Scoreboard, Total
from storage.transaction import Transaction

POINTS_BY_SIZE = {3: 10, 4: 30, 5: 60, 6: 100}
LEVEL_FACTOR = {"easy": 0, "classic": 1, "hard": 2}
# A finisher in a contest earns this many points for each rival whom they beat.
FOR_EACH_BEATEN = 10
# First place earns at most this many points for the rivals beaten. Where there are too many
# rivals for that, each is worth less.
MOST_FOR_PLACE = 100
# Playing alone in a group earns at most this many points a day. It is what the daily puzzle gives
# to whoever comes last.
MOST_ALONE = 20
# A contest is crowded once this many of its games have a place.
CROWD = 200


class Prize(NamedTuple):
    """The points that one player's game earns when its contest ends."""

    game_id: int
    score: int
    player_id: int
    points: int
    # This is set if the player had no rival, so that the limit on playing alone applies.
    is_alone: bool
    # The chat has already paid these points for the solve, and `points` leaves them out.
    paid: int = 0


@dataclass(frozen=True)
class Place:
    """One row of a leaderboard: a player, their rank and their points."""

    # Players who are level have the same place.
    place: int
    player_id: int
    points: int
    # These are a match's tie-breaks: the rounds finished, and their total time. Each is None unless
    # it tells the player apart from someone who has the same points.
    finishes: int | None = None
    time: int | None = None


def pot(deal: Deal) -> int:
    """Return the points that solving a deal is worth, by its size and level."""
    return POINTS_BY_SIZE[deal.size] * LEVEL_FACTOR[deal.level]


def can_earn_points(act: Act, game: Game) -> bool:
    """Tell whether the actor could still earn points by winning a game."""
    if game.contest_id and not rules.can_rank(act.tx.get(Contest, game.contest_id), act.now):
        return False
    is_assisted = state.is_assisted(act.tx, game.deal_id, act.player_id)
    return not (is_assisted or game.earns_nothing) and pot(act.tx.get(Deal, game.deal_id)) > 0


def alone_key(day: date) -> str:
    """Return the key under which a player's points from solo wins on `day` are totalled."""
    return f"alone {day}"


def daily_key(day: date) -> str:
    """Return the key under which a player's final points from one day's daily puzzle are kept."""
    return f"daily {day}"


def for_place(beaten: int, rivals: int) -> int:
    """Return the points for a place in a contest, which beats `beaten` of the player's `rivals`."""
    return min(FOR_EACH_BEATEN * beaten, MOST_FOR_PLACE * beaten // max(rivals, 1))


def within_limit(tx: Transaction, chat_id: int, player_id: int, points: int, day: date) -> int:
    """Cap `points` at what is left of a player's daily allowance for solo wins in a group.

    A private chat has no such limit.
    """
    if not tx.get(Chat, chat_id).is_group:
        return points
    had = tx.find(Total, chat_id=chat_id, period=alone_key(day), player_id=player_id)
    return max(0, min(points, MOST_ALONE - (had.points if had else 0)))


def counts_for(context: Context, contest: Contest) -> date:
    """Return the date on which a contest's points count in the leaderboards.

    That is a daily's own day, and for a race it is the day on which it is paid out.
    """
    today = calendar.day_of(context.now, context.zone)
    return rules.date_of(contest) if rules.is_daily(contest) else today


def count_movers(tx: Transaction, scoreboard: Scoreboard) -> int:
    """Count the players on a scoreboard who have moved a tile, and so count as rivals.

    The count is fixed once a payout has begun, so that every step of the payout uses the same one.
    """
    if scoreboard.movers is not None:
        return scoreboard.movers
    table = contest_state.table_of(tx, scoreboard)
    return listings.count(tx, table, listings.WHOLE, only_movers=True)


def prizes(context: Context, scoreboard: Scoreboard, most: int = listings.END) -> list[Prize]:
    """Return the points that a scoreboard's finishers would get if its contest ended now.

    At most `most` prizes are returned, best place first. Prizes already paid out are left out.
    """
    table = contest_state.table_of(context.tx, scoreboard)
    unpaid = range(scoreboard.paid_to_score, listings.PLAYING)
    lines = listings.order(context.tx, table, unpaid, most, scoreboard.paid_to_game)
    return _prizes_for(context, scoreboard, lines)


def _prizes_for(
    context: Context, scoreboard: Scoreboard, lines: list[listings.Line]
) -> list[Prize]:
    """Return the prizes of some ranked games that stand next to each other on a scoreboard.

    A card's scoreboard has none.
    """
    if not lines or context.tx.get(Chat, scoreboard.chat_id).is_venue:
        return []
    tx, contest = context.tx, context.tx.get(Contest, scoreboard.contest_id)
    table, movers = contest_state.table_of(tx, scoreboard), count_movers(tx, scoreboard)
    scores = [line.position for line in lines]
    # The last of these games may be level with others that come after it.
    before_last = listings.count(tx, table, range(scores[-1]))
    up_to_last = before_last + listings.count(tx, table, range(scores[-1], scores[-1] + 1))
    before_first = before_last - bisect_left(scores, scores[-1])
    paid = queries.paid_players(
        tx, contest.id, scoreboard.chat_id, [each.player_id for each in lines]
    )
    solve, day = pot(tx.get(Deal, contest.deal_id)), counts_for(context, contest)
    is_alone = movers == 1 and rules.of(contest).limits_playing_alone

    def prize(score: int, game_id: int, player_id: int) -> Prize:
        unbeaten = up_to_last if score == scores[-1] else before_first + bisect_right(scores, score)
        had = solve if player_id in paid else 0
        points = for_place(max(0, movers - unbeaten), movers - 1) + solve - had
        if is_alone:
            points = within_limit(tx, scoreboard.chat_id, player_id, points, day)
        return Prize(game_id, score, player_id, points, is_alone, had)

    return [prize(*line) for line in lines]


def points_of(context: Context, scoreboard: Scoreboard, game: Game) -> int:
    """Return the points that a chat's leaderboards count for a game on one of its scoreboards.

    Until the scoreboard is paid out, these are the points that the game would get now. After the
    payout, call this only for a daily puzzle, since a race's points are kept as the game's share.
    """
    if not scoreboard.is_paid_out:
        own = _prize_of(context, scoreboard, game.starter_id) if game.is_first_attempt else None
        return own.paid + own.points if own else 0
    key = daily_key(counts_for(context, context.tx.get(Contest, scoreboard.contest_id)))
    kept = context.tx.find(Total, chat_id=scoreboard.chat_id, period=key, player_id=game.starter_id)
    return kept.points if kept else 0


def _prize_of(context: Context, scoreboard: Scoreboard, player_id: int | None) -> Prize | None:
    """Return one player's prize on a scoreboard, or None if they have no place there."""
    table = contest_state.table_of(context.tx, scoreboard)
    own = listings.ranked_line(context.tx, table, player_id)
    return next(iter(_prizes_for(context, scoreboard, [own] if own else [])), None)


def all_time_points(context: Context, chat_id: int, player_id: int) -> int:
    """Return all of a player's points in a chat, counting running contests as they stand."""
    total = context.tx.find(Total, chat_id=chat_id, period="all", player_id=player_id)
    points = total.points if total else 0
    for scoreboard in unpaid(context.tx, chat_id):
        own = _prize_of(context, scoreboard, player_id)
        if own and (own.score, own.game_id) > (scoreboard.paid_to_score, scoreboard.paid_to_game):
            points += own.points
    return points


def has_crowd(tx: Transaction, chat_id: int) -> bool:
    """Tell whether a chat has a running contest that is crowded."""
    tables = (contest_state.table_of(tx, scoreboard) for scoreboard in unpaid(tx, chat_id))
    return any(len(listings.order(tx, each, listings.RANKED, CROWD)) == CROWD for each in tables)


def unpaid(tx: Transaction, chat_id: int) -> list[Scoreboard]:
    """Return a chat's scoreboards whose final points have not been awarded yet, one
    for each contest.

    A daily puzzle may have a scoreboard in several topics, and must be counted once.
    """
    scoreboards = tx.all(Scoreboard, chat_id=chat_id, is_paid_out=False)
    return list({scoreboard.contest_id: scoreboard for scoreboard in scoreboards}.values())


def table(
    context: Context, chat_id: int, period: calendar.Period, day: date, most: int, own: int | None
) -> list[Place]:
    """Return the top `most` rows of a chat's leaderboard, for the day, week or
    other period that contains `day`.

    The place of the player `own` is added at the end if they are further down. Points from running
    contests are counted as they stand.
    """
    tx, key = context.tx, calendar.period_key(period, day)
    points = Counter[int]()
    for scoreboard in unpaid(tx, chat_id):
        its_day = counts_for(context, tx.get(Contest, scoreboard.contest_id))
        if calendar.period_key(period, its_day) == key:
            points.update({prize.player_id: prize.points for prize in prizes(context, scoreboard)})
    paid = {total.player_id: total.points for total in queries.leaders(tx, chat_id, key, most)}
    paid |= queries.points_of(tx, chat_id, key, [*points, own] if own else [*points])
    points.update(paid)
    best = [(player_id, count) for player_id, count in points.most_common(most) if count > 0]
    order = [count for _, count in best]
    places = [Place(order.index(count) + 1, player_id, count) for player_id, count in best]
    if own and (count := points[own]) and own not in dict(best):
        # The stored totals miss those who are ahead only by points that are not yet paid out.
        passing = sum(paid.get(each, 0) <= count < points[each] for each in points)
        ahead = queries.count_ahead(tx, chat_id, key, count) + passing
        places.append(Place(ahead + 1, own, count))
    return places


def of_match(tx: Transaction, match_id: int) -> list[Place]:
    """Return the ranking of a match's players, counting only the rounds that are over.

    Entrants are ranked by points, then by the number of rounds finished, and then by total time.
    """

    def merit(entrant: Entrant) -> tuple[int, ...]:
        return -entrant.points, -entrant.finishes, entrant.time

    ranked = sorted(
        (each for each in tx.all(Entrant, match_id=match_id) if each.finishes), key=merit
    )
    order = list(map(merit, ranked))
    finishes_by_points: defaultdict[int, set[int]] = defaultdict(set)
    times_by_tie: defaultdict[tuple[int, int], set[int]] = defaultdict(set)
    for each in ranked:
        finishes_by_points[each.points].add(each.finishes)
        times_by_tie[each.points, each.finishes].add(each.time)

    def place(entrant: Entrant) -> Place:
        needs_finishes = len(finishes_by_points[entrant.points]) > 1
        needs_time = len(times_by_tie[entrant.points, entrant.finishes]) > 1
        return Place(
            bisect_left(order, merit(entrant)) + 1,
            entrant.player_id,
            entrant.points,
            finishes=entrant.finishes if needs_finishes else None,
            time=entrant.time if needs_time else None,
        )

    return list(map(place, ranked))
