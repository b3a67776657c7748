"""The database queries that the operator's commands use.

Unlike the queries that run during play, these may read many rows.
"""

from collections.abc import Iterator
from typing import get_args

import sqlalchemy as sa

from storage.schema import FIRST_VENUE, Chat, Game, Player, Slide, Status
from storage.transaction import Transaction

# A day begins on a quarter of an hour in every time zone, so no quarter spans two days.
QUARTER = 15 * 60_000

_game, _player, _slide = Game.table.c, Player.table.c, Slide.table.c


def totals(tx: Transaction) -> list[int]:
    """Count the players, the chats and the games. Venues are not counted as chats."""
    count = sa.select(sa.func.count())
    queries = (
        count.select_from(Player.table),
        count.where(Chat.table.c.telegram_id > FIRST_VENUE),
        count.select_from(Game.table),
    )
    return [tx.connection.execute(query).scalar_one() for query in queries]


def names(tx: Transaction) -> Iterator[tuple[int, str]]:
    """Yield the user id and the name of every player."""
    yield from tx.connection.execute(sa.select(_player.telegram_id, _player.name))


def activity(tx: Transaction, since: int) -> Iterator[tuple[int, int | None, int, int]]:
    """Yield a record of who played and when, for the games active after the time `since`.

    Each record is (time, player id, chat id, game id). There is a tuple for each game's start, and
    one for each quarter of an hour in which a player made a slide in the game. Some of the times
    may be earlier than `since`.
    """
    is_recent = _game.status.in_(get_args(Status)) & (_game.touched_at >= since)
    starts = sa.select(_game.created_at, _game.starter_id, _game.chat_id, _game.id)
    slides = sa.select(_slide.at - _slide.at % QUARTER, _slide.player_id, _game.chat_id, _game.id)
    for query in (starts, slides.join_from(Game.table, Slide.table).distinct()):
        yield from tx.connection.execute(query.where(is_recent))
