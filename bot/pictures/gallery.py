"""The pictures in the bundled folder and the operator's, by name."""

import asyncio
import logging
import os
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, TTLCache

from bot.base.clock import MINUTE, SECOND, Clock, sleep, system_clock
from bot.pictures.decoder import Decoder
from bot.pictures.formats import MOST_BYTES, BadPicture, Flaw, open_picture
from bot.pictures.intake import is_square
from bot.pictures.numbers import NUMBERS, USUAL_SIZE, draw_numbers
from bot.pictures.picture import MEGABYTE

SCAN_EVERY = 2 * SECOND
RETRY_AFTER = MINUTE
LONGEST_DECODING_S = 30

# Not the uploads' decoder, so that no new game waits for someone's photo.
_DECODER = Decoder(LONGEST_DECODING_S)

logger = logging.getLogger(__name__)


class _File(NamedTuple):
    """One version of a file: replacing or rewriting it makes another."""

    folder: int
    name: str
    version: tuple[int, ...]


class Gallery:
    """A later folder's picture hides an earlier one's of the same name.

    Only `refresh` and `load` touch the disk, so a transaction may call the rest.
    """

    def __init__(self, folders: Sequence[Path], clock: Clock = system_clock) -> None:
        self._folders = tuple(folders)
        self._scanning = Lock()
        self._is_picture: dict[_File, bool] = {}
        self._lock = Lock()  # for all below, and never held while reading the disk
        self._files: dict[str, _File] = {}
        self._spellings: dict[str, str] = {}
        self._squares: LRUCache[_File, bytes] = LRUCache(10 * MEGABYTE, getsizeof=len)
        self._failing: TTLCache[_File, bool] = TTLCache(10_000, RETRY_AFTER, clock)
        self.refresh()

    def names(self) -> list[str]:
        """Sorted, and without extensions, save where two files differ in nothing else."""
        with self._lock:
            return list(self._files)

    def finder(self) -> Callable[[str], str | None]:
        """Finds the name meant by a text, in any case and with or without the extension."""
        with self._lock:
            files, spellings = self._files, self._spellings
        return lambda typed: typed if typed in files else spellings.get(_fold(typed))

    def cached(self, name: str) -> bytes | None:
        """The stored square, if it is at hand without decoding."""
        with self._lock:
            file = self._files.get(name)
            return self._squares.get(file) if file else None

    def is_failing(self, name: str) -> bool:
        """Whether loading it failed just now, through no fault of the file's."""
        with self._lock:
            return self._files.get(name) in self._failing

    def load(self, name: str) -> bytes | None:
        """The stored square, or None if the file is gone, bad or failing. May take seconds."""
        if name == NUMBERS:
            return draw_numbers(USUAL_SIZE)
        with self._lock:
            file = self._files.get(name)
            if file is None or file in self._failing:
                return None
            if square := self._squares.get(file):
                return square
        try:
            with self._path(file).open("rb") as stream:
                data = stream.read(MOST_BYTES + 1)
            # The bundled pictures are squares already, and not worth a process.
            square = data if is_square(data) else _DECODER.to_square(data)
        except (BadPicture, OSError) as error:
            self._set_aside(file, error)
            return None
        with self._lock:
            self._squares[file] = square
        return square

    def refresh(self) -> None:
        with self._scanning:
            found, known = list(self._scan()), self._is_picture
            if len(found) != len(known) or not all(file in known for file in found):
                self._is_picture = {f: known[f] if f in known else self._check(f) for f in found}
                self._index()

    async def watch(self) -> None:
        while True:
            await sleep(SCAN_EVERY)
            await asyncio.to_thread(self.refresh)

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

    def _set_aside(self, file: _File, error: BadPicture | OSError) -> None:
        """A bad file until it changes, and any other for a short while."""
        self._warn(file, error)
        if isinstance(error, OSError) or error.reason in (Flaw.TOO_SLOW, Flaw.DECODER_FAILED):
            with self._lock:
                self._failing[file] = True
            self.refresh()  # It may be gone.
        else:
            with self._scanning:
                self._is_picture[file] = False
                self._index()

    def _index(self) -> None:
        files = _by_name([file for file, is_picture in self._is_picture.items() if is_picture])
        in_order = {name: files[name] for name in sorted(files, key=lambda n: (_fold(n), n))}
        spellings = {_fold(_printable(file.name)): name for name, file in files.items()}
        spellings |= {_fold(name): name for name in files}
        with self._lock:
            self._files, self._spellings = in_order, spellings

    def _path(self, file: _File) -> Path:
        return self._folders[file.folder] / file.name

    def _warn(self, file: _File, why: Exception) -> None:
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
