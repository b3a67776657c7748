"""Drafts a migration for whatever has changed in `storage/schema.py`.

Run it as `python -m storage.migrations "What changed"`.
"""

import sys

import sqlalchemy as sa
from alembic import command

from storage.migrate import alembic_config, revisions, upgrade

with sa.create_engine("sqlite://").begin() as connection:
    upgrade(connection)
    command.revision(
        alembic_config(connection),
        sys.argv[1],
        autogenerate=True,
        rev_id=f"{len(revisions()) + 1:04}",
    )
