"""Add the app, lessons, challenges and a group's habits"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
MONTH = 31 * 24 * 3_600_000


def upgrade() -> None:
    _add_tables()
    _add_columns()
    _carry_on()


def _add_tables() -> None:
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
        sa.Column("is_capped", sa.Boolean(), nullable=False),
        _unique("shares", "game_id", "player_id"),
        indexes=("player_id",),
    )
    _create(
        "timestamps",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("at", INTEGER, nullable=False),
        _unique("timestamps", "name"),
    )
    _create(
        "challenges",
        *_part_of("challenges", "game_id", "games"),
        *_part_of("challenges", "rival_id", "games"),
        *_part_of("challenges", "player_id", "players"),
        sa.Column("moves", INTEGER),
        _unique("challenges", "game_id"),
        indexes=("rival_id moves", "player_id rival_id"),
    )
    _create(
        "reviews",
        *_part_of("reviews", "game_id", "games"),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("losses", sa.JSON()),
        _unique("reviews", "game_id"),
    )
    _create(
        "own_pictures",
        *_part_of("own_pictures", "chat_id", "chats"),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("picture_id", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["picture_id"], ["pictures.id"], name=op.f("fk_own_pictures_picture_id")
        ),
        sa.Column("picture_hash", sa.Text(), nullable=False),
        sa.Column("poster", INTEGER),
        sa.Column("is_protected", sa.Boolean(), nullable=False),
        _unique("own_pictures", "chat_id", "name"),
        indexes=("picture_id", "poster"),
    )
    _create(
        "takedowns",
        *_part_of("takedowns", "chat_id", "chats"),
        sa.Column("picture_hash", sa.Text(), nullable=False),
        _unique("takedowns", "chat_id", "picture_hash"),
    )
    _create(
        "bars",
        *_part_of("bars", "chat_id", "chats", nullable=True),
        sa.Column("user_id", INTEGER, nullable=False),
        indexes=("user_id", "chat_id"),
    )
    _create(
        "matches",
        *_part_of("matches", "chat_id", "chats"),
        sa.Column("rounds", INTEGER, nullable=False),
        sa.Column("keeps_picture", sa.Boolean(), nullable=False),
        sa.Column("was_called", sa.Boolean(), nullable=False),
        indexes=("chat_id",),
    )
    _create(
        "entrants",
        *_part_of("entrants", "match_id", "matches"),
        *_part_of("entrants", "player_id", "players"),
        sa.Column("front_end", sa.Text()),
        sa.Column("points", INTEGER, nullable=False),
        sa.Column("finishes", INTEGER, nullable=False),
        sa.Column("time", INTEGER, nullable=False),
        _unique("entrants", "match_id", "player_id"),
        indexes=("player_id",),
    )
    _create(
        "credits",
        *_part_of("credits", "contest_id", "contests"),
        *_part_of("credits", "chat_id", "chats"),
        *_part_of("credits", "player_id", "players"),
        sa.Column("is_paid", sa.Boolean(), nullable=False),
        sa.Column("is_struck", sa.Boolean(), nullable=False),
        _unique("credits", "contest_id", "chat_id", "player_id"),
        indexes=("chat_id", "player_id"),
    )


def _add_columns() -> None:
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
    _index("jobs", "asker", "kind")
    _add("messages", "player_id", INTEGER)
    _add("records", "app_best_time", INTEGER)
    _add("records", "app_recent_times", sa.JSON(), "[]")
    _add("slides", "front_end", sa.Text(), "chat")
    _add("cards", "is_settled", sa.Boolean(), sa.false())
    _add("chats", "is_tidy", sa.Boolean(), sa.false())
    _add("chats", "posts_daily", sa.Boolean(), sa.false())
    _add("chats", "daily_minute", INTEGER)
    _add("chats", "daily_topic", INTEGER, "0")
    _add("chats", "daily_posted_at", INTEGER, "0")
    _add("chats", "zone", sa.Text())
    _add("chats", "used_at", INTEGER, "0")
    _add("chats", "pinned_id", INTEGER)
    with op.batch_alter_table("contests", table_kwargs={"sqlite_autoincrement": True}) as contests:
        contests.add_column(sa.Column("match_id", INTEGER))
        contests.create_foreign_key(
            op.f("fk_contests_match_id"), "matches", ["match_id"], ["id"], ondelete="SET NULL"
        )
    _index("contests", "match_id")
    _add("contests", "round", INTEGER, "1")
    _add("contests", "opens_at", INTEGER)
    _add("messages", "spare_at", INTEGER)
    _index("messages", "spare_at")
    _add("messages", "photo", sa.Text())
    _index("messages", "photo")
    _add("totals", "crowned_at", INTEGER)
    _index("totals", "chat_id", "crowned_at")
    _add("uploads", "purpose", sa.Text(), "play")
    _add("uploads", "is_protected", sa.Boolean(), sa.false())


def _carry_on() -> None:
    # What has been paid is not paid again, and only a race that is still open pays for places.
    op.execute(
        "INSERT INTO credits (contest_id, chat_id, player_id, is_paid, is_struck)"
        " SELECT DISTINCT games.contest_id, cards.chat_id, games.starter_id, TRUE, FALSE"
        " FROM games JOIN cards ON cards.id = games.card_id"
        " WHERE games.score IS NOT NULL AND games.starter_id IS NOT NULL"
    )
    # A guest stays on the card that they came by.
    op.execute(
        "INSERT INTO credits (contest_id, chat_id, player_id, is_paid, is_struck)"
        " SELECT guest_of, chat_id, player_id, FALSE, FALSE FROM members"
        " WHERE guest_of IN (SELECT contest_id FROM cards) ON CONFLICT DO NOTHING"
    )
    op.execute(
        "UPDATE cards SET is_settled = TRUE"
        " WHERE contest_id IN (SELECT id FROM contests WHERE is_closed OR day IS NOT NULL)"
    )
    # The month's table begins with the days that are still on record.
    op.execute(
        "INSERT INTO totals (chat_id, period, player_id, points, expires_at)"
        f" SELECT chat_id, substr(period, 1, 7), player_id, sum(points), max(expires_at) + {MONTH}"
        " FROM totals WHERE period LIKE '____-__-__'"
        " GROUP BY chat_id, substr(period, 1, 7), player_id"
    )
    op.execute(
        "UPDATE messages SET photo = substr(shown_media, 1, 64) WHERE substr(shown_media, 1, 64)"
        " IN (SELECT picture_hash FROM deals WHERE picture_name IS NULL)"
    )
    # A chat that has chosen a language gets its menu in it.
    op.execute(
        "INSERT INTO jobs (kind, subject, due_at, attempts) SELECT 'menu', id, 0, 0 FROM chats"
        " WHERE chosen_language IS NOT NULL AND removed_at IS NULL"
    )


def _add(table: str, name: str, kind: Any, default: Any = None) -> None:
    """A column that takes nulls, unless it has a default for the rows that are there."""
    op.add_column(table, sa.Column(name, kind, nullable=default is None, server_default=default))


def _create(table: str, *parts: Any, indexes: tuple[str, ...] = ()) -> None:
    key = sa.PrimaryKeyConstraint("id", name=op.f(f"pk_{table}"))
    op.create_table(table, sa.Column("id", INTEGER), *parts, key, sqlite_autoincrement=True)
    for columns in indexes:
        _index(table, *columns.split())


def _index(table: str, *columns: str) -> None:
    op.create_index(op.f("_".join(("ix", table, *columns))), table, list(columns))


def _unique(table: str, *columns: str) -> sa.UniqueConstraint:
    return sa.UniqueConstraint(*columns, name=op.f("_".join(("uq", table, *columns))))


def _part_of(table: str, column: str, owner: str, nullable: bool = False) -> tuple[Any, ...]:
    name = op.f(f"fk_{table}_{column}")
    return (
        sa.Column(column, INTEGER, nullable=nullable),
        sa.ForeignKeyConstraint([column], [f"{owner}.id"], name=name, ondelete="CASCADE"),
    )
