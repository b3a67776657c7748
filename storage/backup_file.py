"""A backup on disk: lines of JSON in gzip, whose checksum tells a damaged or cut file.

The first line is a `Heading`. Each other line is one row, `["games", {"id": 1, ...}]`, and comes
after the rows that it refers to. Bytes are in base64.
"""

import gzip
import json
import os
import tempfile
import zlib
from base64 import b64decode, b64encode
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from storage.database import StorageError

FORMAT = 1
LONGEST_LINE = 32 << 20


@dataclass(frozen=True)
class Heading:
    slidebot_backup: int  # the format
    revision: str
    rows: int
    last_ids: dict[str, int]


class BadBackup(StorageError):
    def __init__(self) -> None:
        super().__init__("That file is damaged, or is not a slidebot backup: nothing was loaded.")


def write(path: Path, heading: Heading, rows: Iterable[tuple[str, dict[str, Any]]]) -> None:
    """The file appears only once it is whole, and only its owner can read it."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            with gzip.open(file, "wt", compresslevel=1, encoding="ascii") as text:
                for line in chain([asdict(heading)], rows):
                    text.write(json.dumps(line, default=_base64) + "\n")
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
        _sync_folder(path.parent)
    finally:
        Path(draft).unlink(missing_ok=True)


def _sync_folder(folder: Path) -> None:
    """Make a file's new name outlast a power cut. Windows has no call for that."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def read(path: Path) -> Generator[tuple[Any, int], None, None]:
    """Each line's value, and its length. Damage may show only at the very end."""
    try:
        with gzip.open(path) as file:
            while line := file.readline(LONGEST_LINE):
                yield json.loads(line), len(line)
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError, RecursionError):
        raise BadBackup from None


def heading_of(lines: Iterator[tuple[Any, int]]) -> Heading:
    match next(lines, None):
        case (
            {
                "slidebot_backup": int(number),
                "revision": str(revision),
                "rows": int(rows),
                "last_ids": dict(ids),
            },
            _,
        ) if all(type(each) is int and 0 <= each < 2**53 for each in (rows, *ids.values())):
            return Heading(number, revision, rows, ids)
        case _:
            raise BadBackup


def is_backup(path: Path) -> bool:
    try:
        with closing(read(path)) as lines:
            return bool(heading_of(lines))
    except BadBackup:
        return False


def checked_row(table: sa.Table, values: dict[str, Any]) -> dict[str, Any]:
    """SQLite would store anything in any column."""
    if values.keys() != set(table.c.keys()):
        raise BadBackup
    try:
        return {column.name: _checked(column, values[column.name]) for column in table.c}
    except (TypeError, ValueError):
        raise BadBackup from None


def _checked(column: sa.Column[Any], value: Any) -> Any:
    if value is None and column.nullable:
        return None
    match column.type, value:
        case sa.LargeBinary(), str():
            return b64decode(value, validate=True)
        case sa.Integer(), int() if -(2**63) <= value < 2**63:
            return value
        case sa.String(), str() if b"\0" not in value.encode():
            return value
        case (sa.Boolean(), bool()) | (sa.JSON(), list() | dict()):
            return value
        case _:
            raise ValueError


def _base64(data: bytes) -> str:
    return b64encode(data).decode()
