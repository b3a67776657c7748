"""Track photos' messages, open questions, contests' tables, membership, stars, lessons and cards"""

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


# LISTINGS adds each first attempt to its contest's table of everyone. LISTINGS_IN_GROUPS copies
# those rows to the groups' tables, for the latest 31 daily puzzles. A game in play gets a
# placeholder position, which its next slide corrects.
LISTINGS = """
INSERT INTO listings (contest_id, game_id, player_id, position, has_moved)
SELECT g.contest_id, g.id, g.starter_id, coalesce(
    g.score, CASE g.status WHEN 'playing' THEN 100000000000000036 ELSE 200000000000000036 END
), g.revision > 0
FROM games g JOIN contests c ON c.id = g.contest_id JOIN players p ON p.id = g.starter_id
WHERE NOT g.is_repeat AND (c.day IS NULL OR NOT EXISTS (
    SELECT 1 FROM bars WHERE user_id = p.telegram_id AND chat_id IS NULL
))
"""
LISTINGS_IN_GROUPS = """
INSERT INTO listings (contest_id, group_id, game_id, player_id, position, has_moved, expires_at)
SELECT l.contest_id, m.chat_id, l.game_id, l.player_id, l.position, l.has_moved,
    c.ends_at + 2678400000
FROM (SELECT id, ends_at FROM contests WHERE day IS NOT NULL ORDER BY day DESC LIMIT 31) AS c
JOIN listings l ON l.contest_id = c.id
JOIN players p ON p.id = l.player_id
JOIN members m ON m.player_id = l.player_id
LEFT JOIN credits k ON k.contest_id = c.id AND k.chat_id = m.chat_id AND k.player_id = m.player_id
WHERE (m.guest_of IS NULL OR k.id IS NOT NULL) AND NOT coalesce(k.is_struck, false)
    AND NOT EXISTS (SELECT 1 FROM bars WHERE user_id = p.telegram_id AND chat_id = m.chat_id)
"""
# This counts each player's moves in each group win, leaving out undos and the slides that were
# undone. An undo's `previous` is the revision of the slide that it took back.
CONTRIBUTIONS = """
INSERT INTO contributions (game_id, player_id, moves)
SELECT s.game_id, s.player_id, sum(length(s.path))
FROM games g JOIN chats c ON c.id = g.chat_id JOIN slides s ON s.game_id = g.id
LEFT JOIN (SELECT DISTINCT game_id, previous FROM slides WHERE is_undo) AS undo
    ON undo.game_id = s.game_id AND undo.previous = s.revision
WHERE g.status = 'won' AND c.is_group AND NOT s.is_undo AND undo.game_id IS NULL
GROUP BY s.game_id, s.player_id ORDER BY s.game_id, min(s.revision)
"""
# This finds each chat's best win on each gallery picture. A win's stars and size are packed into
# one number, so that `max` picks the most stars and then the largest size. Wins on photos must not
# count, but a deal whose photo was pruned names the gallery picture that replaced it. So a win is
# left out if its board's message shows a photo. If that message's row was pruned too, the win can't
# be told from a gallery win, and is counted.
RATINGS = """
INSERT INTO ratings (chat_id, picture_name, stars, size)
SELECT chat_id, picture_name, max(merit) / 10, max(merit) % 10 FROM (
    SELECT g.chat_id, d.picture_name, d.size + CASE
        WHEN 2 * g.moves <= 3 * d.par THEN 30 WHEN g.moves <= 3 * d.par THEN 20 ELSE 10
    END AS merit
    FROM games g JOIN deals d ON d.id = g.deal_id
    WHERE g.status = 'won' AND NOT d.is_pasted
        AND d.picture_name IS NOT NULL AND d.photo_used_at IS NULL
        AND NOT EXISTS (
            SELECT 1 FROM messages WHERE kind = 'board' AND subject = g.id AND photo IS NOT NULL
        )
) AS wins GROUP BY chat_id, picture_name
"""


def upgrade() -> None:
    _add("games", "is_time_unknown", sa.Boolean(), sa.false())
    _add("games", "most_tasks_done", INTEGER, "0")
    _add("games", "moves_since_progress", INTEGER, "0")
    _add("games", "coach_offered_until", INTEGER)
    _add("assists", "is_pasted", sa.Boolean(), sa.false())
    _add("cards", "paid_to_score", INTEGER, "0")
    _add("cards", "paid_to_game", INTEGER, "0")
    _add("cards", "movers", INTEGER)
    op.create_index(op.f("ix_cards_chat_id_is_settled"), "cards", ["chat_id", "is_settled"])
    op.drop_index(op.f("ix_games_deal_id"), "games")
    op.create_index(op.f("ix_games_deal_id_starter_id"), "games", ["deal_id", "starter_id"])
    op.drop_index(op.f("ix_games_mover_id"), "games")
    op.create_index(op.f("ix_games_mover_id_status_id"), "games", ["mover_id", "status", "id"])
    _add("chats", "skipped_weekdays", sa.JSON(), "[]")
    _add("chats", "hints", sa.Text(), "coach")
    _add("chats", "title", sa.Text(), "")
    _add("contests", "last_call_at", INTEGER)
    _add("contests", "is_sent", sa.Boolean(), sa.false())
    _add("deals", "is_surprise", sa.Boolean(), sa.false())
    _add("entrants", "is_dropped", sa.Boolean(), sa.false())
    _add("entrants", "joined_at", INTEGER, "0")
    _add("matches", "zone", sa.Text())
    _add("members", "present_at", INTEGER)
    _add("messages", "is_news", sa.Boolean(), sa.false())
    _add("messages", "inline_id", sa.Text())
    op.create_index(op.f("ix_messages_inline_id"), "messages", ["inline_id"])
    _add("players", "cards_withdrawn_at", INTEGER, "0")
    _add("players", "tag", sa.Text(), "")
    _add("players", "needs_tag", sa.Boolean(), sa.false())
    _add("players", "lessons", sa.JSON(), "[]")
    _add("players", "was_offered_course", sa.Boolean(), sa.false())
    op.execute(NAMESAKES)
    _add("reviews", "splits", sa.JSON())
    _add("reviews", "lesson", sa.Text())
    _add("seats", "is_first_turn", sa.Boolean(), sa.false())
    _add("uploads", "file_size", INTEGER, "0")
    _add("uploads", "message_id", INTEGER)
    _add("uploads", "square", sa.LargeBinary())
    _add("uploads", "deal_id", INTEGER)
    _add("uploads", "crop", sa.Text(), "middle")
    _add("uploads", "is_tall", sa.Boolean(), sa.false())
    _add_tables()
    for column in ("telegram_id", "replaces"):
        op.execute(COPIES_ON_DEALS.format(column=column))
    for statement in (COPIES_ON_SHEETS, LISTINGS, LISTINGS_IN_GROUPS, CONTRIBUTIONS, RATINGS):
        op.execute(statement)


def _add_tables() -> None:
    _create(
        "photo_copies",
        *_reference("photo_copies", "chat_id", "chats", "SET NULL"),
        sa.Column("telegram_id", INTEGER),
        sa.Column("picture_hash", sa.Text(), nullable=False),
        sa.Column("poster", INTEGER),
        sa.Column("deal_id", INTEGER),
        *_reference("photo_copies", "group_id", "chats", "SET NULL"),
        sa.Column("sent_at", INTEGER, nullable=False),
        sa.Column("step", sa.Text()),
        indexes=("chat_id telegram_id", "picture_hash", "poster", "group_id"),
    )
    _create(
        "clearings",
        *_reference("clearings", "chat_id", "chats", "CASCADE"),
        sa.Column("topic", INTEGER, nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("copy_ids", sa.JSON(), nullable=False),
        sa.Column("takedown_id", INTEGER),
        sa.Column("message_id", INTEGER),
        *_reference("clearings", "forgotten_chat_id", "chats", "SET NULL"),
        indexes=("chat_id", "forgotten_chat_id"),
    )
    _create(
        "questions",
        *_reference("questions", "chat_id", "chats", "CASCADE"),
        sa.Column("topic", INTEGER, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("requester", INTEGER, nullable=False),
        sa.Column("subject", INTEGER, nullable=False),
        sa.Column("user_id", INTEGER),
        sa.Column("picture_hash", sa.Text()),
        sa.Column("other_parts", sa.JSON()),
        sa.Column("reply_to", INTEGER),
        indexes=("chat_id requester", "requester", "user_id", "picture_hash"),
    )
    _create(
        "listings",
        *_reference("listings", "contest_id", "contests", "CASCADE"),
        *_reference("listings", "group_id", "chats", "CASCADE", is_optional=True),
        *_reference("listings", "game_id", "games", "CASCADE"),
        *_reference("listings", "player_id", "players", "CASCADE"),
        sa.Column("position", INTEGER, nullable=False),
        sa.Column("has_moved", sa.Boolean(), nullable=False),
        sa.Column("expires_at", INTEGER),
        sa.UniqueConstraint(
            "player_id",
            "contest_id",
            "group_id",
            name=op.f("uq_listings_player_id_contest_id_group_id"),
        ),
        indexes=(
            "contest_id group_id position game_id player_id has_moved",
            "game_id",
            "group_id",
            "expires_at",
        ),
    )
    _create(
        "contributions",
        *_reference("contributions", "game_id", "games", "CASCADE"),
        *_reference("contributions", "player_id", "players", "SET NULL"),
        sa.Column("moves", INTEGER, nullable=False),
        indexes=("game_id", "player_id game_id"),
    )
    _create(
        "ratings",
        *_reference("ratings", "chat_id", "chats", "CASCADE"),
        sa.Column("picture_name", sa.Text(), nullable=False),
        sa.Column("stars", INTEGER, nullable=False),
        sa.Column("size", INTEGER, nullable=False),
        sa.UniqueConstraint(
            "chat_id", "picture_name", name=op.f("uq_ratings_chat_id_picture_name")
        ),
        indexes=(),
    )
    _create(
        "sent_cards",
        *_reference("sent_cards", "chat_id", "chats", "CASCADE"),
        sa.Column("link", sa.Text(), nullable=False),
        sa.Column("inline_id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        *_reference("sent_cards", "sender_id", "players", "SET NULL"),
        sa.Column("picture_name", sa.Text()),
        sa.Column("size", INTEGER, nullable=False),
        sa.Column("level", sa.Text(), nullable=False),
        *_reference("sent_cards", "win_id", "games", "SET NULL"),
        sa.Column("made_at", INTEGER, nullable=False),
        sa.Column("is_withdrawn", sa.Boolean(), nullable=False),
        sa.Column("has_finisher", sa.Boolean(), nullable=False),
        sa.UniqueConstraint("inline_id", "link", name=op.f("uq_sent_cards_inline_id_link")),
        indexes=("link", "chat_id", "sender_id made_at", "made_at", "win_id"),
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


def _reference(
    table: str, column: str, parent: str, ondelete: str, is_optional: bool = False
) -> tuple[Any, ...]:
    """Return a column that refers to a row of `parent`, and its foreign key constraint."""
    name = op.f(f"fk_{table}_{column}")
    return (
        sa.Column(column, INTEGER, nullable=is_optional or ondelete == "SET NULL"),
        sa.ForeignKeyConstraint([column], [f"{parent}.id"], name=name, ondelete=ondelete),
    )


def _add(table: str, name: str, kind: Any, default: Any = None) -> None:
    """Add a column to a table. It is nullable, unless it has a default for the existing rows."""
    op.add_column(table, sa.Column(name, kind, nullable=default is None, server_default=default))
