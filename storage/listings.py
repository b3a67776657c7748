"""The queries of contests' tables, which are all answered from one index of `Listing` rows.

Rows are read a page at a time, and counted in the index. Only `order` reads a whole table, and then
only three numbers of each row.
"""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import sqlalchemy as sa

from storage.prepared import Statement
from storage.schema import Listing
from storage.transaction import NULL, Transaction

# A listing's position is the number by which its table is sorted. For a ranked game it is the
# score, which is less than PLAYING. The positions of games in play begin at PLAYING, and those of
# all other games at OUT.
PLAYING = 10**17
OUT = 2 * PLAYING
END = 3 * PLAYING

# A section is the range of positions that one kind of game has.
RANKED = range(PLAYING)
IN_PLAY = range(PLAYING, OUT)
WHOLE = range(END)

_listing = Listing.table.c
_MOVE = (
    sa.update(Listing.table)
    .where(_listing.game_id == sa.bindparam("game"))
    .where(
        (_listing.position != sa.bindparam("to")) | (_listing.has_moved != sa.bindparam("moved"))
    )
    .values(position=sa.bindparam("to"), has_moved=sa.bindparam("moved"))
)


@dataclass(frozen=True)
class Table:
    """One table of a contest: that of a group's members or, with no group, that of everyone."""

    contest_id: int
    group_id: int | None = None


class Line(NamedTuple):
    """The part of a `Listing` that gives its order in a table, and says whose it is."""

    position: int
    game_id: int
    player_id: int


def move(tx: Transaction, game_id: int, position: int, has_moved: bool) -> None:
    """Give a game a new position in every table that lists it."""
    tx.run(_MOVE, {"game": game_id, "to": position, "moved": has_moved})


def find(tx: Transaction, table: Table, player_id: int | None) -> Listing | None:
    """Return a player's listing in a table, or None if the table doesn't list them."""
    return tx.find(
        Listing, player_id=player_id, contest_id=table.contest_id, group_id=table.group_id or NULL
    )


def ranked_line(tx: Transaction, table: Table, player_id: int | None) -> Line | None:
    """Return a player's line in a table, or None if they have no place there."""
    own = find(tx, table, player_id)
    if own is None or own.position not in RANKED:
        return None
    return Line(own.position, own.game_id, own.player_id)


def count(tx: Transaction, table: Table, section: range, *, only_movers: bool = False) -> int:
    """Count the games in a section of a table. `only_movers` leaves out those with no move."""
    ((found,),) = tx.run(_count(table.group_id is None, only_movers), _values(table, section))
    return int(found)


def order(
    tx: Transaction, table: Table, section: range, most: int = END, after_game: int = 0
) -> list[Line]:
    """Return the first `most` lines in a section of a table, in the table's order.

    Of the games at the section's first position, only those after the id `after_game` are returned.
    """
    values = _values(table, section) | {"most": most, "after": after_game, "skip": 0}
    return list(map(Line._make, tx.run(_order(table.group_id is None), values)))


def page(tx: Transaction, table: Table, start: int, most: int) -> list[tuple[int, Line]]:
    """Return up to `most` of a table's ranked lines with their places, skipping `start` lines."""
    values = _values(table, RANKED) | {"most": most, "after": 0, "skip": start}
    lines = list(map(Line._make, tx.run(_order(table.group_id is None), values)))
    if not lines:
        return []
    # The first line's place is counted in the database, since it may tie with lines on earlier
    # pages.
    first = place_of(tx, table, lines[0]) if start else 1
    return [
        (first if line.position == lines[0].position else start + place_in(lines, line), line)
        for line in lines
    ]


def place_of(tx: Transaction, table: Table, line: Line) -> int:
    """Return a ranked line's place in its table, by counting those that are ahead of it."""
    return count(tx, table, range(line.position)) + 1


def place_in(lines: list[Line], line: Line) -> int:
    """Return a ranked line's place, given its table's lines from the top. Equals share a place."""
    return bisect_left(lines, (line.position,)) + 1


def _values(table: Table, section: range) -> dict[str, Any]:
    """Return the parameters of the conditions that `_within` builds."""
    values = {"contest": table.contest_id, "low": section.start, "high": section.stop}
    return values if table.group_id is None else values | {"group": table.group_id}


def _within(is_of_everyone: bool) -> list[sa.ColumnElement[bool]]:
    """Build the conditions that select one section of one table."""
    return [
        _listing.contest_id == sa.bindparam("contest"),
        _listing.group_id == (None if is_of_everyone else sa.bindparam("group")),
        _listing.position >= sa.bindparam("low"),
        _listing.position < sa.bindparam("high"),
    ]


@cache
def _count(is_of_everyone: bool, only_movers: bool) -> Statement:
    query = sa.select(sa.func.count()).where(*_within(is_of_everyone))
    return query.where(_listing.has_moved) if only_movers else query


@cache
def _order(is_of_everyone: bool) -> Statement:
    is_after = (_listing.position > sa.bindparam("low")) | (
        _listing.game_id > sa.bindparam("after")
    )
    return (
        sa.select(_listing.position, _listing.game_id, _listing.player_id)
        .where(*_within(is_of_everyone), is_after)
        .order_by(_listing.position, _listing.game_id)
        .limit(sa.bindparam("most", type_=sa.BigInteger))
        .offset(sa.bindparam("skip", type_=sa.BigInteger))
    )
