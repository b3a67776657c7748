"""Track the messages that show a photo, open questions, and proof of being in a group"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _add("games", "is_time_unknown", sa.Boolean(), sa.false())
    _add("members", "present_at", INTEGER)
    _add("uploads", "file_size", INTEGER, "0")
    _add("uploads", "message_id", INTEGER)


def _add(table: str, name: str, kind: Any, default: Any = None) -> None:
    """Add a column that takes nulls, unless it has a default for the rows that are there."""
    op.add_column(table, sa.Column(name, kind, nullable=default is None, server_default=default))
