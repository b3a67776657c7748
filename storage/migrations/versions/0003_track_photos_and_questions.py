"""Track the messages that show a photo, open questions, and proof of being in a group"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

# This statement records a copy for each message that shows a deal's photo. `{column}` is the column
# that holds the message's Telegram id. A message's `photo` is what it was last drawn with, which
# its deal may no longer have. Only in that case is the poster unknown, though a photo in a private
# game outside any contest is taken to be the player's own.
COPIES_ON_DEALS = """
INSERT INTO photo_copies (chat_id, telegram_id, picture_hash, poster, deal_id, group_id, sent_at)
SELECT m.chat_id, m.{column}, coalesce(m.photo, d.picture_hash),
    CASE WHEN coalesce(m.photo, d.picture_hash) = d.picture_hash THEN d.poster
        WHEN NOT c.is_group AND NOT EXISTS (SELECT 1 FROM contests WHERE deal_id = d.id)
        THEN c.telegram_id END,
    d.id,
    CASE WHEN c.is_group THEN c.id ELSE (
        SELECT min(chats.id) FROM contests JOIN cards ON cards.contest_id = contests.id
        JOIN chats ON chats.id = cards.chat_id WHERE contests.deal_id = d.id AND chats.is_group
    ) END,
    m.painted_at
FROM messages m JOIN chats c ON c.id = m.chat_id
LEFT JOIN deals d ON d.id = CASE m.kind
    WHEN 'goal' THEN m.subject
    WHEN 'card' THEN (
        SELECT deal_id FROM cards JOIN contests ON contests.id = cards.contest_id
        WHERE cards.id = m.subject
    )
    ELSE (SELECT deal_id FROM games WHERE games.id = m.subject) END
WHERE m.kind IN ('board', 'card', 'goal', 'replay', 'solution') AND m.{column} IS NOT NULL
    AND (m.photo IS NOT NULL OR d.photo_used_at IS NOT NULL)
"""
# A sheet's row names only the first of its photos, so it is taken to show all the group's own.
COPIES_ON_SHEETS = """
INSERT INTO photo_copies (chat_id, telegram_id, picture_hash, poster, group_id, sent_at)
SELECT m.chat_id, m.telegram_id, own.picture_hash, own.poster, m.chat_id, m.painted_at
FROM messages m JOIN own_pictures own ON own.chat_id = m.chat_id
WHERE m.kind = 'sheet' AND m.telegram_id IS NOT NULL AND m.photo IS NOT NULL
"""
# This marks the players who have the same name as someone else in one of their groups.
NAMESAKES = """
UPDATE players SET needs_tag = true WHERE id IN (
    SELECT player_id FROM (
        SELECT m.player_id, count(*) OVER (PARTITION BY m.chat_id, p.name) AS bearers
        FROM members m JOIN players p ON p.id = m.player_id
    ) AS counted WHERE bearers > 1
)
"""


def upgrade() -> None:
    _add("games", "is_time_unknown", sa.Boolean(), sa.false())
    _add("assists", "is_pasted", sa.Boolean(), sa.false())
    _add("chats", "skipped_weekdays", sa.JSON(), "[]")
    _add("contests", "last_call_at", INTEGER)
    _add("entrants", "is_dropped", sa.Boolean(), sa.false())
    _add("entrants", "joined_at", INTEGER, "0")
    _add("matches", "zone", sa.Text())
    _add("members", "present_at", INTEGER)
    _add("messages", "is_news", sa.Boolean(), sa.false())
    _add("players", "tag", sa.Text(), "")
    _add("players", "needs_tag", sa.Boolean(), sa.false())
    op.create_index(op.f("ix_players_name"), "players", ["name"])
    op.execute(NAMESAKES)
    _add("seats", "is_first_turn", sa.Boolean(), sa.false())
    _add("uploads", "file_size", INTEGER, "0")
    _add("uploads", "message_id", INTEGER)
    _add_tables()
    for column in ("telegram_id", "replaces"):
        op.execute(COPIES_ON_DEALS.format(column=column))
    op.execute(COPIES_ON_SHEETS)


def _add_tables() -> None:
    _create(
        "photo_copies",
        *_chat("photo_copies", "chat_id", "SET NULL"),
        sa.Column("telegram_id", INTEGER),
        sa.Column("picture_hash", sa.Text(), nullable=False),
        sa.Column("poster", INTEGER),
        sa.Column("deal_id", INTEGER),
        *_chat("photo_copies", "group_id", "SET NULL"),
        sa.Column("sent_at", INTEGER, nullable=False),
        sa.Column("step", sa.Text()),
        indexes=("chat_id telegram_id", "picture_hash", "poster", "group_id"),
    )
    _create(
        "clearings",
        *_chat("clearings", "chat_id", "CASCADE"),
        sa.Column("topic", INTEGER, nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("copy_ids", sa.JSON(), nullable=False),
        sa.Column("takedown_id", INTEGER),
        sa.Column("message_id", INTEGER),
        *_chat("clearings", "forgotten_chat_id", "SET NULL"),
        indexes=("chat_id", "forgotten_chat_id"),
    )
    _create(
        "questions",
        *_chat("questions", "chat_id", "CASCADE"),
        sa.Column("topic", INTEGER, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("requester", INTEGER, nullable=False),
        sa.Column("subject", INTEGER, nullable=False),
        sa.Column("user_id", INTEGER),
        sa.Column("picture_hash", sa.Text()),
        sa.Column("reply_to", INTEGER),
        indexes=("chat_id requester", "requester", "user_id", "picture_hash"),
    )
    _create(
        "profile_parts",
        sa.Column("bot", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.UniqueConstraint("bot", "name", name=op.f("uq_profile_parts_bot_name")),
        indexes=(),
    )


def _create(table: str, *parts: Any, indexes: tuple[str, ...]) -> None:
    """Create a table that has an id, these columns and constraints, and these indexes."""
    key = sa.PrimaryKeyConstraint("id", name=op.f(f"pk_{table}"))
    op.create_table(table, sa.Column("id", INTEGER), *parts, key, sqlite_autoincrement=True)
    for columns in map(str.split, indexes):
        op.create_index(op.f("_".join(("ix", table, *columns))), table, columns)


def _chat(table: str, column: str, ondelete: str) -> tuple[Any, ...]:
    """Return a column that refers to a chat, and its foreign key constraint."""
    name = op.f(f"fk_{table}_{column}")
    return (
        sa.Column(column, INTEGER, nullable=ondelete == "SET NULL"),
        sa.ForeignKeyConstraint([column], ["chats.id"], name=name, ondelete=ondelete),
    )


def _add(table: str, name: str, kind: Any, default: Any = None) -> None:
    """Add a column to a table. It is nullable, unless it has a default for the existing rows."""
    op.add_column(table, sa.Column(name, kind, nullable=default is None, server_default=default))
