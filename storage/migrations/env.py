"""Alembic runs this, on the connection that storage/migrate.py hands it."""

from typing import Literal

import sqlalchemy as sa
from alembic import context

from storage.schema import Chat


def _render(kind: str, item: object, _: object) -> str | Literal[False]:
    return "INTEGER" if kind == "type" and isinstance(item, sa.BigInteger) else False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Chat.table.metadata,
    render_as_batch=True,
    render_item=_render,
)
context.run_migrations()
