"""The gallery: the bundled pictures and those in the operator's folder, looked up by name."""

import asyncio
import logging
import os
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import NamedTuple
from zlib import crc32

from cachetools import LRUCache, TTLCache

from bot.base.clock import MINUTE, SECOND, Clock, sleep, system_clock
from bot.pictures.decoder import Decoder
from bot.pictures.formats import MOST_BYTES, BadPicture, Flaw, open_picture
from bot.pictures.intake import MIDDLE, is_square
from bot.pictures.numbers import NUMBERS, USUAL_SIZE, draw_numbers
from bot.pictures.picture import MEGABYTE

SCAN_EVERY = 2 * SECOND
RETRY_AFTER = MINUTE
LONGEST_DECODING_S = 30

# The gallery has its own decoder, so that a new game never waits behind someone's uploaded photo.
_DECODER = Decoder(LONGEST_DECODING_S)

logger = logging.getLogger(__name__)


class _File(NamedTuple):
    """One version of a file in a gallery folder.

    A file that is replaced or rewritten counts as a new version.
    """

    folder: int
    name: str
    version: tuple[int, ...]


class Gallery:
    """The pictures that players can choose by name, which are read from folders and cached.

    A picture in a later folder hides one of the same name in an earlier folder. Once the gallery is
    made, only `refresh` and `load` touch the disk, so a transaction may call the other methods.
    """

    def __init__(self, folders: Sequence[Path], clock: Clock = system_clock) -> None:
        self._folders = tuple(folders)
        self._scanning = Lock()
        self._is_picture: dict[_File, bool] = {}
        # This lock guards the attributes below. It is never held while the disk is read.
        self._lock = Lock()
        self._files: dict[str, _File] = {}
        self._spellings: dict[str, str] = {}
        self._squares: LRUCache[_File, bytes] = LRUCache(10 * MEGABYTE, getsizeof=len)
        self._failing: TTLCache[_File, bool] = TTLCache(10_000, RETRY_AFTER, clock)
        self.refresh()

    def names(self) -> list[str]:
        """Return the pictures' names, sorted.

        A name has no extension, unless the extension is needed to tell two files apart.
        """
        with self._lock:
            return list(self._files)

    def finder(self) -> Callable[[str], str | None]:
        """Return a function that finds a gallery picture's name from what a player typed.

        The text may be in upper or lower case, with or without the file's extension. The function
        returns None if no picture matches.
        """
        with self._lock:
            files, spellings = self._files, self._spellings
        return lambda typed: typed if typed in files else spellings.get(_fold(typed))

    def cached(self, name: str) -> bytes | None:
        """Return a picture's square JPEG if it is in the cache, and otherwise None."""
        with self._lock:
            file = self._files.get(name)
            return self._squares.get(file) if file else None

    def is_failing(self, name: str) -> bool:
        """Tell whether loading a picture failed recently, for a reason that may be temporary."""
        with self._lock:
            return self._files.get(name) in self._failing

    def load(self, name: str) -> bytes | None:
        """Return a picture's square JPEG, reading and decoding its file if it is not cached.

        This may take seconds. The result is None if the file is gone, is bad or recently failed to
        load.
        """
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
            # The bundled pictures are in the stored form already, so they need no child process.
            square = data if is_square(data) else _DECODER.cut(data, MIDDLE).middle
        except (BadPicture, OSError) as error:
            self._set_aside(file, error)
            return None
        with self._lock:
            self._squares[file] = square
        return square

    def refresh(self) -> None:
        """Rescan the gallery's folders, and update the list of pictures if any file has changed.

        A file that was added or removed counts as a change.
        """
        with self._scanning:
            found, known = list(self._scan()), self._is_picture
            if len(found) != len(known) or not all(file in known for file in found):
                self._is_picture = {
                    file: known[file] if file in known else self._check(file) for file in found
                }
                self._index()

    async def watch(self) -> None:
        """Rescan the folders at regular intervals, until cancelled."""
        while True:
            await sleep(SCAN_EVERY)
            await asyncio.to_thread(self.refresh)

    def _scan(self) -> Iterator[_File]:
        """Yield a record of each file that is in the gallery's folders, skipping hidden files."""
        # Checking only the folder's modification time would be quicker, but would miss a file that
        # is rewritten in place.
        for rank, folder in enumerate(self._folders):
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    with suppress(OSError):
                        if entry.name[0] != "." and entry.name != "__init__.py" and entry.is_file():
                            stat = entry.stat()
                            version = stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
                            yield _File(rank, entry.name, version)

    def _check(self, file: _File) -> bool:
        """Tell whether a gallery file is a usable picture, by reading only the file's headers.

        An unusable file is logged as a warning.
        """
        try:
            with self._path(file).open("rb") as stream, open_picture(stream):
                return True
        except (BadPicture, OSError) as error:
            self._warn(file, error)
            return False

    def _set_aside(self, file: _File, error: BadPicture | OSError) -> None:
        """Log that a file failed to load, and stop using it.

        A bad file is left out until it changes. After any other failure, the file is tried again
        once `RETRY_AFTER` has passed.
        """
        self._warn(file, error)
        if isinstance(error, OSError) or error.reason in (Flaw.TOO_SLOW, Flaw.DECODER_FAILED):
            with self._lock:
                self._failing[file] = True
            # The file may have been deleted.
            self.refresh()
        else:
            with self._scanning:
                self._is_picture[file] = False
                self._index()

    def _index(self) -> None:
        """Rebuild the tables that look up the gallery's usable pictures by name."""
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


def subfolders(folder: Path) -> list[str]:
    """Return the names of the folders in a gallery's folder, apart from hidden ones.

    The gallery skips these folders, so that it never publishes photos that the operator overlooked.
    """
    with suppress(OSError):
        return sorted(each.name for each in folder.glob("[!.]*") if each.is_dir())
    return []


def _by_name(files: list[_File]) -> dict[str, _File]:
    """Choose each file's name in the gallery, and return the files keyed by those names.

    The name is the file's stem. If another file in the same folder has taken that, the name keeps
    its extension. A file is left out if a later folder has a file with the same stem.
    """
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
    """Convert a file's name to valid Unicode in the composed form (NFC).

    A file's name need not be valid Unicode, and macOS keeps accents apart from their letters.
    """
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def key_of(name: str) -> int:
    """Return a hash of a picture's name, which identifies the picture in a button or a link.

    The name itself may be too long for either, and a picture's position in the gallery changes as
    files come and go.
    """
    return crc32(name.encode(errors="replace"))


def _fold(name: str) -> str:
    """Normalise a picture's name, so that comparisons ignore case and extra spaces."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
