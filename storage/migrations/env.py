"""Alembic's entry script, which runs migrations on the connection from `storage/migrate.py`."""

from typing import Literal

import sqlalchemy as sa
from alembic import context

from storage.schema import Chat


def _render(kind: str, item: object, _: object) -> str | Literal[False]:
    """Make Alembic write an integer column's type as `INTEGER` when it drafts a migration.

    The drafted file defines that name. False leaves any other item for Alembic to write in its
    usual way.
    """
    return "INTEGER" if kind == "type" and isinstance(item, sa.BigInteger) else False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Chat.table.metadata,
    render_as_batch=True,
    render_item=_render,
)
context.run_migrations()
