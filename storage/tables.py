"""Builds a database table from a frozen dataclass, so that each column is declared only once."""

from collections.abc import Callable
from dataclasses import MISSING, dataclass, field, fields
from types import NoneType
from typing import Any, ClassVar, Literal, TypeVar, get_args, get_origin

import sqlalchemy as sa

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

_COLUMN_TYPES: dict[type, sa.types.TypeEngine[Any]] = {
    # SQLite's INTEGER has 64 bits, and only a key of that type autoincrements.
    int: sa.BigInteger().with_variant(sa.Integer(), "sqlite"),
    bool: sa.Boolean(),
    str: sa.Text(),
    bytes: sa.LargeBinary(),
    list: sa.JSON(),
    dict: sa.JSON(),
}


@dataclass(frozen=True, kw_only=True)
class Row:
    """The base class of every stored row.

    A row's id is 0 until the row is added. The id of a deleted row is never given out again.
    """

    table: ClassVar[sa.Table]
    id: int = 0


R = TypeVar("R", bound=Row)


def part_of(parent: str) -> Any:
    """Declare a foreign key to the table `parent`. Deleting the parent row deletes this row too."""
    return field(metadata={"parent": parent, "ondelete": "CASCADE"})


def needs(parent: str) -> Any:
    """Declare a foreign key to the table `parent`, which blocks deleting the referenced row."""
    return field(metadata={"parent": parent, "ondelete": None})


def mentions(parent: str, *, column: str | None = None) -> Any:
    """Declare an optional foreign key, which is set to NULL when the row in `parent` is deleted.

    `column` is the column's name in the database, if that differs from the field's.
    """
    reference = {"parent": parent, "ondelete": "SET NULL", "column": column}
    return field(default=None, metadata=reference)


def stored_as(column: str, *, default: object = MISSING) -> Any:
    """Declare a dataclass field that is stored in a column of a different name.

    A field can then be renamed without a migration.
    """
    return field(default=default, metadata={"column": column})


def table(
    name: str, *, unique: str = "", indexes: tuple[str, ...] = ()
) -> Callable[[type[R]], type[R]]:
    """Return a class decorator that builds the table `name` from a dataclass's fields.

    `unique`, and each item of `indexes`, lists the fields of one index with spaces between them.
    """

    def declare(row_type: type[R]) -> type[R]:
        own_fields = [each for each in fields(row_type) if each.name != "id"]
        constraints = [sa.UniqueConstraint(*unique.split())] if unique else []
        row_type.table = sa.Table(
            name,
            metadata,
            sa.Column("id", _COLUMN_TYPES[int], primary_key=True),
            *(_column(each.name, each.type, **each.metadata) for each in own_fields),
            *constraints,
            *(sa.Index(None, *columns.split()) for columns in indexes),
            sqlite_autoincrement=True,
        )
        return row_type

    return declare


def _column(
    name: str,
    annotation: Any,
    parent: str | None = None,
    ondelete: str | None = None,
    column: str | None = None,
) -> sa.Column[Any]:
    """Build the column for a dataclass's field. The column is nullable if the field may be None."""
    is_optional = NoneType in get_args(annotation)
    if is_optional:
        annotation = get_args(annotation)[0]
    origin = get_origin(annotation) or annotation
    references = [sa.ForeignKey(f"{parent}.id", ondelete=ondelete)] if parent else []
    column_type = _COLUMN_TYPES[str if origin is Literal else origin]
    return sa.Column(column or name, column_type, *references, key=name, nullable=is_optional)
