"""Who has which points, those that are not settled yet included. Nothing here writes."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from datetime import date

from bot.play import calendar
from bot.play.act import Context
from bot.play.contests import contest_state, rules
from storage import queries
from storage.schema import Chat, Contest, Credit, Deal, Entrant, Game, Scoreboard, Total
from storage.transaction import Transaction

POINTS_BY_SIZE = {3: 10, 4: 30, 5: 60, 6: 100}
LEVEL_FACTOR = {"easy": 0, "classic": 1, "hard": 2}
FOR_EACH_BEATEN = 10
MOST_ALONE = 20  # a day, in a group: as much as the daily gives to whoever comes last


@dataclass(frozen=True)
class Prize:
    game: Game
    player_id: int
    points: int
    is_alone: bool


@dataclass(frozen=True)
class Place:
    place: int  # shared by equals
    player_id: int
    points: int


def pot(deal: Deal) -> int:
    return POINTS_BY_SIZE[deal.size] * LEVEL_FACTOR[deal.level]


def alone_key(day: date) -> str:
    return f"alone {day}"


def within_limit(tx: Transaction, chat_id: int, player_id: int, points: int, day: date) -> int:
    """`points`, cut to what is left of the day's limit on playing alone."""
    if not tx.get(Chat, chat_id).is_group:
        return points
    had = tx.find(Total, chat_id=chat_id, period=alone_key(day), player_id=player_id)
    return max(0, min(points, MOST_ALONE - (had.points if had else 0)))


def counts_for(context: Context, contest: Contest) -> date:
    """A daily's points are its own day's, and a race's are of the day that it ends."""
    today = calendar.day_of(context.now, context.zone)
    return rules.date_of(contest) if rules.is_daily(contest) else today


def prizes(context: Context, scoreboard: Scoreboard) -> list[Prize]:
    """What settling a scoreboard now would pay. Whoever never moved a tile has not been beaten."""
    tx, contest = context.tx, context.tx.get(Contest, scoreboard.contest_id)
    played = [game for game in contest_state.rivals_of(tx, scoreboard) if game.revision]
    scores = sorted(game.score for game in played if game.score is not None)
    credits = tx.all(Credit, contest_id=contest.id, chat_id=scoreboard.chat_id, is_paid=True)
    paid = {credit.player_id for credit in credits}
    solve, day = pot(tx.get(Deal, contest.deal_id)), counts_for(context, contest)
    is_alone = len(played) == 1 and rules.of(contest).limits_playing_alone

    def prize(game: Game, player_id: int, score: int) -> Prize:
        beaten = len(played) - bisect_right(scores, score)
        points = FOR_EACH_BEATEN * beaten + (0 if player_id in paid else solve)
        if is_alone:
            points = within_limit(tx, scoreboard.chat_id, player_id, points, day)
        return Prize(game, player_id, points, is_alone)

    return [prize(g, g.starter_id, g.score) for g in played if g.starter_id and g.score is not None]


def unpaid(tx: Transaction, chat_id: int) -> list[Scoreboard]:
    """One for each contest, though a daily may have a scoreboard in several topics."""
    scoreboards = tx.all(Scoreboard, chat_id=chat_id, is_paid_out=False)
    return list({scoreboard.contest_id: scoreboard for scoreboard in scoreboards}.values())


def table(
    context: Context, chat_id: int, period: calendar.Period, day: date, most: int, own: int | None
) -> list[Place]:
    """The leaders of the period that `day` is in, and then the player `own`, if further down."""
    tx, key = context.tx, calendar.period_key(period, day)
    points = Counter[int]()
    for scoreboard in unpaid(tx, chat_id):
        its_day = counts_for(context, tx.get(Contest, scoreboard.contest_id))
        if calendar.period_key(period, its_day) == key:
            points.update({prize.player_id: prize.points for prize in prizes(context, scoreboard)})
    totals = queries.leaders(tx, chat_id, key, most)
    totals += queries.totals_of(tx, chat_id, key, [*points, own or 0])
    paid = {total.player_id: total.points for total in totals}
    points.update(paid)
    best = (+points).most_common(most)
    order = [count for _, count in best]
    places = [Place(order.index(count) + 1, player_id, count) for player_id, count in best]
    if own and (count := points[own]) and own not in dict(best):
        passing = sum(paid.get(each, 0) <= count < points[each] for each in points)
        ahead = queries.count_ahead(tx, chat_id, key, count) + passing
        places.append(Place(ahead + 1, own, count))
    return places


def of_match(tx: Transaction, match_id: int) -> list[Place]:
    """By the points of the rounds that are over; then by finishes, and then by their time."""

    def merit(entrant: Entrant) -> tuple[int, ...]:
        return -entrant.points, -entrant.finishes, entrant.time

    ranked = sorted((e for e in tx.all(Entrant, match_id=match_id) if e.finishes), key=merit)
    order = list(map(merit, ranked))
    return [Place(order.index(merit(each)) + 1, each.player_id, each.points) for each in ranked]
