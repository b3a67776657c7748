"""The pictures in the bundled folder and the operator's, by name."""

import logging
import os
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache

from bot.pictures.formats import MOST_BYTES, BadPicture, open_picture
from bot.pictures.intake import to_square
from bot.pictures.picture import MEGABYTE

logger = logging.getLogger(__name__)


class _File(NamedTuple):
    """One version of a file: replacing or rewriting it makes another."""

    folder: int
    name: str
    version: tuple[int, ...]


class Gallery:
    """A later folder's picture hides an earlier one's of the same name."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = tuple(folders)
        self._lock = Lock()
        self._is_picture: dict[_File, bool] = {}
        self._files: dict[str, _File] = {}
        self._spellings: dict[str, str] = {}
        self._squares: LRUCache[_File, bytes] = LRUCache(10 * MEGABYTE, getsizeof=len)

    def names(self) -> list[str]:
        """Sorted, and without extensions, save where two files differ in nothing else."""
        with self._lock:
            self._refresh()
            return list(self._files)

    def finder(self) -> Callable[[str], str | None]:
        """Finds the name meant by a text, in any case and with or without the extension.

        The folders are read once, however many texts are then tried.
        """
        with self._lock:
            self._refresh()
            files, spellings = self._files, self._spellings
        return lambda typed: typed if typed in files else spellings.get(_fold(typed))

    def cached(self, name: str) -> bytes | None:
        """The stored square, if it is at hand without decoding."""
        with self._lock:
            self._refresh()
            file = self._files.get(name)
            return self._squares.get(file) if file else None

    def load(self, name: str) -> bytes | None:
        """The stored square, or None if the file is gone or turns out bad. May take seconds."""
        with self._lock:
            listed = self._files.get(name)
            self._refresh()
            file = self._files.get(name)
            if file and file in self._squares:
                return self._squares[file]
        if file is None and listed and not self._path(listed).exists():
            self._warn(listed, "it is gone")
        return self._decode(file) if file else None

    def _decode(self, file: _File) -> bytes | None:
        try:
            with self._path(file).open("rb") as stream:
                square = to_square(stream.read(MOST_BYTES + 1))
        except (BadPicture, OSError) as error:
            self._drop(file, error)
            return None
        with self._lock:
            self._squares[file] = square
        return square

    def _refresh(self) -> None:
        found, known = list(self._scan()), self._is_picture
        if len(found) != len(known) or not all(file in known for file in found):
            self._is_picture = {f: known[f] if f in known else self._check(f) for f in found}
            self._index()

    def _scan(self) -> Iterator[_File]:
        # A folder's own time would be quicker to ask, but misses a file that is rewritten in place.
        for rank, folder in enumerate(self._folders):
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    with suppress(OSError):
                        if entry.name[0] != "." and entry.name != "__init__.py" and entry.is_file():
                            s = entry.stat()
                            version = s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns
                            yield _File(rank, entry.name, version)

    def _check(self, file: _File) -> bool:
        try:
            with self._path(file).open("rb") as stream, open_picture(stream):
                return True
        except (BadPicture, OSError) as error:
            self._warn(file, error)
            return False

    def _drop(self, file: _File, error: Exception) -> None:
        self._warn(file, error)
        with self._lock:
            self._is_picture[file] = False
            self._index()

    def _index(self) -> None:
        files = _by_name([file for file, is_picture in self._is_picture.items() if is_picture])
        self._files = {name: files[name] for name in sorted(files, key=lambda n: (_fold(n), n))}
        self._spellings = {_fold(_printable(file.name)): name for name, file in files.items()}
        self._spellings |= {_fold(name): name for name in files}

    def _path(self, file: _File) -> Path:
        return self._folders[file.folder] / file.name

    def _warn(self, file: _File, why: Exception | str) -> None:
        logger.warning("Skipping %r in the gallery: %s", str(self._path(file)), why)


def _by_name(files: list[_File]) -> dict[str, _File]:
    named: dict[str, _File] = {}
    owners: dict[str, int] = {}
    for file in sorted(files, key=lambda file: (-file.folder, file.name)):
        stem = _printable(Path(file.name).stem)
        if _fold(stem) not in owners and stem not in named:
            owners[_fold(stem)], named[stem] = file.folder, file
        elif owners.get(_fold(stem), file.folder) == file.folder:
            named[_printable(file.name)] = file
    return named


def _printable(name: str) -> str:
    """A file's name need not be valid Unicode, and macOS keeps accents apart from their letters."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def _fold(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
