"""Alembic's entry script, which runs migrations on the connection from `storage/migrate.py`."""

from typing import Literal

import sqlalchemy as sa
from alembic import context

from storage.schema import Chat


def _render(kind: str, item: object, _: object) -> str | Literal[False]:
    """Write an integer column's type as `INTEGER` in a draft migration, which defines that name.

    False leaves any other item for Alembic to write in its usual way.
    """
    return "INTEGER" if kind == "type" and isinstance(item, sa.BigInteger) else False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Chat.table.metadata,
    render_as_batch=True,
    render_item=_render,
)
context.run_migrations()
