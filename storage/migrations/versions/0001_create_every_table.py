"""Create every table"""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "chats",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("telegram_id", INTEGER, nullable=False),
        sa.Column("former_id", INTEGER, nullable=True),
        sa.Column("is_group", sa.Boolean(), nullable=False),
        sa.Column("detected_language", sa.Text(), nullable=False),
        sa.Column("removed_at", INTEGER, nullable=True),
        sa.Column("was_greeted", sa.Boolean(), nullable=False),
        sa.Column("was_turned_away", sa.Boolean(), nullable=False),
        sa.Column("chosen_language", sa.Text(), nullable=True),
        sa.Column("size", INTEGER, nullable=False),
        sa.Column("level", sa.Text(), nullable=False),
        sa.Column("shows_numbers", sa.Boolean(), nullable=False),
        sa.Column("shows_shuffle", sa.Boolean(), nullable=False),
        sa.Column("turn_seconds", INTEGER, nullable=False),
        sa.Column("who_starts", sa.Text(), nullable=False),
        sa.Column("who_uploads", sa.Text(), nullable=False),
        sa.Column("steady_at", INTEGER, nullable=False),
        sa.Column("extras_at", sa.JSON(), nullable=False),
        sa.Column("paused_until", INTEGER, nullable=False),
        sa.Column("slowdown", INTEGER, nullable=False),
        sa.Column("slow_until", INTEGER, nullable=False),
        sa.Column("lease", sa.Text(), nullable=True),
        sa.Column("lease_until", INTEGER, nullable=False),
        sa.Column("no_animations_until", INTEGER, nullable=False),
        sa.Column("is_stalled", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_chats")),
        sa.UniqueConstraint("telegram_id", name=op.f("uq_chats_telegram_id")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("chats", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_chats_former_id"), ["former_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_chats_removed_at"), ["removed_at"], unique=False)

    op.create_table(
        "jobs",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("subject", INTEGER, nullable=False),
        sa.Column("due_at", INTEGER, nullable=False),
        sa.Column("attempts", INTEGER, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_jobs")),
        sa.UniqueConstraint("kind", "subject", name=op.f("uq_jobs_kind_subject")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("jobs", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_jobs_kind_due_at"), ["kind", "due_at"], unique=False)

    op.create_table(
        "pictures",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("square", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_pictures")),
        sa.UniqueConstraint("hash", name=op.f("uq_pictures_hash")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "players",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("telegram_id", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_players")),
        sa.UniqueConstraint("telegram_id", name=op.f("uq_players_telegram_id")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "updates",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("at", INTEGER, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_updates")),
        sa.UniqueConstraint("key", name=op.f("uq_updates_key")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("updates", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_updates_at"), ["at"], unique=False)

    op.create_table(
        "deals",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("picture_id", INTEGER, nullable=False),
        sa.Column("picture_hash", sa.Text(), nullable=False),
        sa.Column("picture_name", sa.Text(), nullable=True),
        sa.Column("poster", INTEGER, nullable=True),
        sa.Column("photo_used_at", INTEGER, nullable=True),
        sa.Column("size", INTEGER, nullable=False),
        sa.Column("level", sa.Text(), nullable=False),
        sa.Column("board", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=True),
        sa.Column("par", INTEGER, nullable=True),
        sa.Column("is_par_fewest", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["picture_id"], ["pictures.id"], name=op.f("fk_deals_picture_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_deals")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("deals", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_deals_photo_used_at"), ["photo_used_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_deals_picture_id"), ["picture_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_deals_poster"), ["poster"], unique=False)

    op.create_table(
        "members",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("chat_id", INTEGER, nullable=False),
        sa.Column("player_id", INTEGER, nullable=False),
        sa.Column("guest_of", INTEGER, nullable=True),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name=op.f("fk_members_chat_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["player_id"], ["players.id"], name=op.f("fk_members_player_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_members")),
        sa.UniqueConstraint("chat_id", "player_id", name=op.f("uq_members_chat_id_player_id")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("members", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_members_player_id"), ["player_id"], unique=False)

    op.create_table(
        "messages",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("chat_id", INTEGER, nullable=False),
        sa.Column("topic", INTEGER, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("subject", INTEGER, nullable=False),
        sa.Column("args", sa.JSON(), nullable=False),
        sa.Column("telegram_id", INTEGER, nullable=True),
        sa.Column("replaces", INTEGER, nullable=True),
        sa.Column("wanted", INTEGER, nullable=False),
        sa.Column("drawn", INTEGER, nullable=False),
        sa.Column("due_at", INTEGER, nullable=True),
        sa.Column("expires_at", INTEGER, nullable=True),
        sa.Column("painted_at", INTEGER, nullable=False),
        sa.Column("shown_media", sa.Text(), nullable=True),
        sa.Column("unsure_sends", INTEGER, nullable=False),
        sa.Column("failures", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name=op.f("fk_messages_chat_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_messages")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("messages", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_messages_chat_id_due_at"), ["chat_id", "due_at"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_messages_due_at_painted_at"), ["due_at", "painted_at"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_messages_kind_subject_chat_id"),
            ["kind", "subject", "chat_id"],
            unique=False,
        )

    op.create_table(
        "records",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("player_id", INTEGER, nullable=False),
        sa.Column("size", INTEGER, nullable=False),
        sa.Column("level", sa.Text(), nullable=False),
        sa.Column("solves", INTEGER, nullable=False),
        sa.Column("best_moves", INTEGER, nullable=True),
        sa.Column("best_moves_par", INTEGER, nullable=True),
        sa.Column("best_time", INTEGER, nullable=True),
        sa.Column("recent_times", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["player_id"], ["players.id"], name=op.f("fk_records_player_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_records")),
        sa.UniqueConstraint(
            "player_id", "size", "level", name=op.f("uq_records_player_id_size_level")
        ),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "totals",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("chat_id", INTEGER, nullable=False),
        sa.Column("period", sa.Text(), nullable=False),
        sa.Column("player_id", INTEGER, nullable=False),
        sa.Column("points", INTEGER, nullable=False),
        sa.Column("expires_at", INTEGER, nullable=True),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name=op.f("fk_totals_chat_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["player_id"], ["players.id"], name=op.f("fk_totals_player_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_totals")),
        sa.UniqueConstraint(
            "chat_id", "period", "player_id", name=op.f("uq_totals_chat_id_period_player_id")
        ),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("totals", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_totals_chat_id_period_points"),
            ["chat_id", "period", "points"],
            unique=False,
        )
        batch_op.create_index(batch_op.f("ix_totals_expires_at"), ["expires_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_totals_player_id"), ["player_id"], unique=False)

    op.create_table(
        "uploads",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("chat_id", INTEGER, nullable=False),
        sa.Column("topic", INTEGER, nullable=False),
        sa.Column("player_id", INTEGER, nullable=True),
        sa.Column("poster", INTEGER, nullable=True),
        sa.Column("file_id", sa.Text(), nullable=False),
        sa.Column("album", sa.Text(), nullable=True),
        sa.Column("wish", sa.JSON(), nullable=False),
        sa.Column("replaces", INTEGER, nullable=True),
        sa.Column("is_spent", sa.Boolean(), nullable=False),
        sa.Column("at", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name=op.f("fk_uploads_chat_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["player_id"], ["players.id"], name=op.f("fk_uploads_player_id"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_uploads")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("uploads", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_uploads_at"), ["at"], unique=False)
        batch_op.create_index(batch_op.f("ix_uploads_chat_id"), ["chat_id"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_uploads_player_id_at"), ["player_id", "at"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_uploads_poster"), ["poster"], unique=False)

    op.create_table(
        "assists",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("deal_id", INTEGER, nullable=False),
        sa.Column("player_id", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["deal_id"], ["deals.id"], name=op.f("fk_assists_deal_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["player_id"], ["players.id"], name=op.f("fk_assists_player_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_assists")),
        sa.UniqueConstraint("deal_id", "player_id", name=op.f("uq_assists_deal_id_player_id")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("assists", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_assists_player_id"), ["player_id"], unique=False)

    op.create_table(
        "contests",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("deal_id", INTEGER, nullable=False),
        sa.Column("day", sa.Text(), nullable=True),
        sa.Column("starter_id", INTEGER, nullable=True),
        sa.Column("minutes", INTEGER, nullable=True),
        sa.Column("ends_at", INTEGER, nullable=False),
        sa.Column("is_closed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["deal_id"], ["deals.id"], name=op.f("fk_contests_deal_id")),
        sa.ForeignKeyConstraint(
            ["starter_id"], ["players.id"], name=op.f("fk_contests_starter_id"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_contests")),
        sa.UniqueConstraint("day", name=op.f("uq_contests_day")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("contests", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_contests_deal_id"), ["deal_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_contests_starter_id"), ["starter_id"], unique=False)

    op.create_table(
        "cards",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("contest_id", INTEGER, nullable=False),
        sa.Column("chat_id", INTEGER, nullable=False),
        sa.Column("topic", INTEGER, nullable=False),
        sa.Column("token", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name=op.f("fk_cards_chat_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["contest_id"], ["contests.id"], name=op.f("fk_cards_contest_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_cards")),
        sa.UniqueConstraint("token", name=op.f("uq_cards_token")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("cards", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_cards_chat_id_topic"), ["chat_id", "topic"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_cards_contest_id_chat_id_topic"),
            ["contest_id", "chat_id", "topic"],
            unique=False,
        )

    op.create_table(
        "games",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("chat_id", INTEGER, nullable=False),
        sa.Column("topic", INTEGER, nullable=False),
        sa.Column("deal_id", INTEGER, nullable=False),
        sa.Column("starter_id", INTEGER, nullable=True),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("board", sa.Text(), nullable=False),
        sa.Column("moves", INTEGER, nullable=False),
        sa.Column("revision", INTEGER, nullable=False),
        sa.Column("undoable", INTEGER, nullable=False),
        sa.Column("created_at", INTEGER, nullable=False),
        sa.Column("started_at", INTEGER, nullable=True),
        sa.Column("touched_at", INTEGER, nullable=False),
        sa.Column("is_repeat", sa.Boolean(), nullable=False),
        sa.Column("has_undo", sa.Boolean(), nullable=False),
        sa.Column("has_typing", sa.Boolean(), nullable=False),
        sa.Column("mover_id", INTEGER, nullable=True),
        sa.Column("mover_since", INTEGER, nullable=False),
        sa.Column("tapped_tile", INTEGER, nullable=True),
        sa.Column("has_roster", sa.Boolean(), nullable=False),
        sa.Column("turn_slides", INTEGER, nullable=False),
        sa.Column("turn_shown_at", INTEGER, nullable=True),
        sa.Column("was_nudged", sa.Boolean(), nullable=False),
        sa.Column("was_crowded", sa.Boolean(), nullable=False),
        sa.Column("contest_id", INTEGER, nullable=True),
        sa.Column("card_id", INTEGER, nullable=True),
        sa.Column("score", INTEGER, nullable=True),
        sa.Column("plan", sa.Text(), nullable=True),
        sa.Column("shows_hint", sa.Boolean(), nullable=False),
        sa.Column("shows_shuffle", sa.Boolean(), nullable=False),
        sa.Column("shows_grid", sa.Boolean(), nullable=False),
        sa.Column("panel", sa.Text(), nullable=True),
        sa.Column("panel_until", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["card_id"], ["cards.id"], name=op.f("fk_games_card_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name=op.f("fk_games_chat_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["contest_id"], ["contests.id"], name=op.f("fk_games_contest_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["deal_id"], ["deals.id"], name=op.f("fk_games_deal_id")),
        sa.ForeignKeyConstraint(
            ["mover_id"], ["players.id"], name=op.f("fk_games_mover_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["starter_id"], ["players.id"], name=op.f("fk_games_starter_id"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_games")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("games", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_games_card_id"), ["card_id"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_games_chat_id_status_topic"),
            ["chat_id", "status", "topic"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_games_contest_id_status_score"),
            ["contest_id", "status", "score"],
            unique=False,
        )
        batch_op.create_index(batch_op.f("ix_games_deal_id"), ["deal_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_games_mover_id"), ["mover_id"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_games_starter_id_contest_id"), ["starter_id", "contest_id"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_games_status_touched_at"), ["status", "touched_at"], unique=False
        )

    op.create_table(
        "seats",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("game_id", INTEGER, nullable=False),
        sa.Column("player_id", INTEGER, nullable=False),
        sa.Column("skips", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["game_id"], ["games.id"], name=op.f("fk_seats_game_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["player_id"], ["players.id"], name=op.f("fk_seats_player_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_seats")),
        sa.UniqueConstraint("game_id", "player_id", name=op.f("uq_seats_game_id_player_id")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("seats", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_seats_player_id"), ["player_id"], unique=False)

    op.create_table(
        "slides",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("game_id", INTEGER, nullable=False),
        sa.Column("revision", INTEGER, nullable=False),
        sa.Column("player_id", INTEGER, nullable=True),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("is_undo", sa.Boolean(), nullable=False),
        sa.Column("previous", INTEGER, nullable=False),
        sa.Column("at", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["game_id"], ["games.id"], name=op.f("fk_slides_game_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["player_id"], ["players.id"], name=op.f("fk_slides_player_id"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_slides")),
        sa.UniqueConstraint("game_id", "revision", name=op.f("uq_slides_game_id_revision")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("slides", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_slides_player_id"), ["player_id"], unique=False)
