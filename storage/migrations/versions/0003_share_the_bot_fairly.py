"""Share the bot fairly"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("jobs", sa.Column("asker", INTEGER, nullable=True))
    op.create_index(op.f("ix_jobs_asker_kind"), "jobs", ["asker", "kind"])
