"""The queries of one player's past: their daily puzzles, and their wins a page at a time."""

import sqlalchemy as sa

from storage.schema import Contest, Contribution, Game
from storage.transaction import Transaction

_contest, _contribution, _game = Contest.table.c, Contribution.table.c, Game.table.c
# This is the table of games under another name, for a subquery within a query of games.
_attempt = Game.table.alias("attempts").c

# This is the id of the first attempt that a given player made at the outer query's contest.
_FIRST_ATTEMPT = (
    sa.select(_attempt.id)
    .where(_attempt.starter_id == sa.bindparam("player"), _attempt.contest_id == _contest.id)
    .order_by(_attempt.id)
    .limit(1)
    .scalar_subquery()
)
# The next two queries start from the daily puzzles and look up the player's attempt at each.
# Starting from the player's games could be far slower, since those include all of their races.
_DAILY_ATTEMPTS = sa.select(Game.table).where(
    _game.id.in_(
        sa.select(_FIRST_ATTEMPT)
        .select_from(Contest.table)
        .where(_contest.day > "")
        .order_by(_contest.day.desc())
        .limit(sa.bindparam("days", type_=sa.Integer))
    ),
    ~_game.earns_nothing,
)
_DAILY_DAYS = sa.select(_contest.day).where(
    _contest.day > "",
    sa.select(_game.score)
    .where(_game.id == _FIRST_ATTEMPT.correlate(Contest.table))
    .scalar_subquery()
    >= 0,
)


def daily_days(tx: Transaction, player_id: int) -> set[str]:
    """Return the ISO dates of the daily puzzles that a player solved on time at the first try."""
    return {day for (day,) in tx.run(_DAILY_DAYS, {"player": player_id})}


def daily_attempts(tx: Transaction, player_id: int, days: int) -> list[Game]:
    """Return a player's first attempts at the latest `days` daily puzzles."""
    return tx.prepared_rows(Game, _DAILY_ATTEMPTS, {"player": player_id, "days": days})


def wins_before(tx: Transaction, player_id: int, before: int | None, most: int) -> list[int]:
    """Return the ids of a player's newest `most` wins that are older than the game `before`."""
    found = {
        game_id
        for column, query in _wins(player_id)
        for game_id in tx.connection.execute(
            (query.where(column < before) if before else query).order_by(column.desc()).limit(most)
        ).scalars()
    }
    return sorted(found, reverse=True)[:most]


def wins_from(tx: Transaction, player_id: int, first: int, most: int) -> list[int]:
    """Return the ids of a player's oldest `most` wins, from the game `first` on."""
    found = {
        game_id
        for column, query in _wins(player_id)
        for game_id in tx.connection.execute(
            query.where(column >= first).order_by(column).limit(most)
        ).scalars()
    }
    return sorted(found)[:most]


def _wins(player_id: int) -> list[tuple[sa.ColumnElement[int], sa.Select[int]]]:
    """Build the queries that list the ids of a player's wins, each with the column that it selects.

    One query lists the games in which the player made the winning move. The other lists the group
    wins to which the player contributed moves.
    """
    finished = sa.select(_game.id).where(_game.mover_id == player_id, _game.status == "won")
    helped = sa.select(_contribution.game_id).where(_contribution.player_id == player_id)
    return [(_game.id, finished), (_contribution.game_id, helped)]
