"""Reads and writes backup files, which are lines of JSON compressed with gzip.

The checksum of gzip reveals any damage to the file. The first line is a `Heading`. Each other line
is one row, `["games", {"id": 1, ...}]`, and comes after the rows that it refers to. Bytes are in
base64.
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
# At most this many bytes are read as one line, so that a bad file can't fill the memory.
LONGEST_LINE = 32 << 20


@dataclass(frozen=True)
class Heading:
    """The first line of a backup, which says what the rest of the file holds."""

    # This is the version of the file's format. Its name marks the file as a backup of ours.
    slidebot_backup: int
    # The database had been migrated to this revision.
    revision: str
    rows: int
    # This is the last id that each table had given out.
    last_ids: dict[str, int]


class BadBackup(StorageError):
    """The error for a file that is damaged, or is not a backup at all."""

    def __init__(self) -> None:
        super().__init__("That file is damaged, or is not a slidebot backup: nothing was loaded.")


def write(path: Path, heading: Heading, rows: Iterable[tuple[str, dict[str, Any]]]) -> None:
    """Write a heading and rows to a backup file, which only its owner can read.

    The file appears under its name only once it is complete and on the disk.
    """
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
    """Flush a folder to the disk, so that a file's new name survives a power cut.

    Windows has no call for this, so nothing is done there.
    """
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def read(path: Path) -> Generator[tuple[Any, int], None, None]:
    """Yield each line of a backup file as its decoded value and its length in bytes.

    Damage raises BadBackup, but perhaps only at the very end, where the checksum is.
    """
    try:
        with gzip.open(path) as file:
            while line := file.readline(LONGEST_LINE):
                yield json.loads(line), len(line)
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError, RecursionError):
        raise BadBackup from None


def heading_of(lines: Iterator[tuple[Any, int]]) -> Heading:
    """Parse the first line of a backup as its `Heading`, or raise BadBackup if that is invalid."""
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
    """Tell whether a file looks like a backup of the database, judging by its first line alone."""
    try:
        with closing(read(path)) as lines:
            heading_of(lines)
    except BadBackup:
        return False
    return True


def checked_row(table: sa.Table, values: dict[str, Any]) -> dict[str, Any]:
    """Validate a row from a backup against its table, and return its values ready to insert.

    BadBackup is raised if the row doesn't fit. The types are checked here because SQLite would
    store any value in any column.
    """
    if values.keys() != set(table.c.keys()):
        raise BadBackup
    try:
        return {column.name: _checked(column, values[column.name]) for column in table.c}
    except (TypeError, ValueError):
        raise BadBackup from None


def _checked(column: sa.Column[Any], value: Any) -> Any:
    """Convert a value from a backup to its column's type, or raise ValueError if it doesn't fit."""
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
