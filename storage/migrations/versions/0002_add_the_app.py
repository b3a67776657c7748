"""Add the app"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _create(
        "viewers",
        *_part_of("viewers", "game_id", "games"),
        *_part_of("viewers", "player_id", "players"),
        sa.Column("until", INTEGER, nullable=False),
        indexes=("game_id", "player_id", "until"),
    )
    _create(
        "shares",
        *_part_of("shares", "game_id", "games"),
        *_part_of("shares", "player_id", "players"),
        sa.Column("points", INTEGER, nullable=False),
        sa.UniqueConstraint("game_id", "player_id", name=op.f("uq_shares_game_id_player_id")),
        indexes=("player_id",),
    )
    _create(
        "timestamps",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("at", INTEGER, nullable=False),
        sa.UniqueConstraint("name", name=op.f("uq_timestamps_name")),
    )
    _create(
        "challenges",
        *_part_of("challenges", "game_id", "games"),
        *_part_of("challenges", "rival_id", "games"),
        *_part_of("challenges", "player_id", "players"),
        sa.Column("moves", INTEGER),
        sa.UniqueConstraint("game_id", name=op.f("uq_challenges_game_id")),
        indexes=("rival_id moves", "player_id rival_id"),
    )
    _create(
        "reviews",
        *_part_of("reviews", "game_id", "games"),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("losses", sa.JSON()),
        sa.UniqueConstraint("game_id", name=op.f("uq_reviews_game_id")),
    )
    _add("chats", "boards_in_a_row", INTEGER, "0")
    _add("chats", "has_comments", sa.Boolean(), sa.false())
    _add("chats", "may_write", sa.Boolean(), sa.true())
    _add("deals", "is_pasted", sa.Boolean(), sa.false())
    _add("deals", "solution", sa.Text())
    _add("games", "has_app_slides", sa.Boolean(), sa.false())
    _add("games", "has_backlog", sa.Boolean(), sa.false())
    _add("games", "may_return", sa.Boolean(), sa.false())
    _add("games", "token", sa.Text())
    _index("games", "token")
    _add("jobs", "asker", INTEGER)
    _index("jobs", "asker kind")
    _add("messages", "player_id", INTEGER)
    _add("records", "app_best_time", INTEGER)
    _add("records", "app_recent_times", sa.JSON(), "[]")
    _add("slides", "front_end", sa.Text(), "chat")


def _add(table: str, name: str, kind: Any, default: Any = None) -> None:
    """A column that takes nulls, unless it has a default for the rows that are there."""
    op.add_column(table, sa.Column(name, kind, nullable=default is None, server_default=default))


def _create(table: str, *parts: Any, indexes: tuple[str, ...] = ()) -> None:
    key = sa.PrimaryKeyConstraint("id", name=op.f(f"pk_{table}"))
    op.create_table(table, sa.Column("id", INTEGER), *parts, key, sqlite_autoincrement=True)
    for columns in indexes:
        _index(table, columns)


def _index(table: str, columns: str) -> None:
    op.create_index(op.f("_".join(["ix", table, *columns.split()])), table, columns.split())


def _part_of(table: str, column: str, owner: str) -> tuple[Any, ...]:
    name = op.f(f"fk_{table}_{column}")
    return (
        sa.Column(column, INTEGER, nullable=False),
        sa.ForeignKeyConstraint([column], [f"{owner}.id"], name=name, ondelete="CASCADE"),
    )
