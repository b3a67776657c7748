"""Share the bot fairly"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("jobs", sa.Column("asker", INTEGER, nullable=True))
    op.create_index(op.f("ix_jobs_asker_kind"), "jobs", ["asker", "kind"])
    op.add_column("messages", sa.Column("player_id", INTEGER, nullable=True))
    op.add_column(
        "chats", sa.Column("boards_in_a_row", INTEGER, nullable=False, server_default="0")
    )
    op.create_table(
        "timestamps",
        sa.Column("id", INTEGER),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("at", INTEGER, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_timestamps")),
        sa.UniqueConstraint("name", name=op.f("uq_timestamps_name")),
        sqlite_autoincrement=True,
    )
