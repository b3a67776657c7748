"""The Telegram simulator's store of uploaded files, which are kept in memory up to a limit."""

import io
import secrets
from collections.abc import Callable
from typing import Any

from PIL import Image, ImageFile

from bot.demo.model import File

BROWSER_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")


class FileStore:
    """An in-memory store of uploaded files, which holds about `budget` bytes at most.

    When it is full, it evicts the oldest files, starting with those that no message shows. The
    function `shown` returns the files that some message does show.
    """

    def __init__(self, budget: int, shown: Callable[[], set[File]]) -> None:
        self.budget = budget
        self._shown = shown
        self._files: dict[str, File] = {}
        self._total = 0

    def get(self, file_id: str) -> File | None:
        return self._files.get(file_id)

    def add(self, kind: str, data: bytes, **details: Any) -> File:
        """Store a file under a new id, evicting older files if the store is full."""
        if self._total + len(data) > self.budget:
            self._make_room(len(data))
        if kind != "document":
            width, height = dimensions(data) or (512, 512)
            details = {"width": width, "height": height, **details}
        file = File(secrets.token_hex(12), kind, data, len(data), details)
        self._files[file.id] = file
        self._total += len(data)
        return file

    def forget(self, file: File) -> None:
        """Remove a file from the store, and free its bytes."""
        self._total -= len(file.data)
        file.data = b""
        del self._files[file.id]

    def _make_room(self, needed: int) -> None:
        """Evict stored files until `needed` more bytes fit.

        Files that no chat message shows are evicted first.
        """
        shown = self._shown()
        for file in sorted(self._files.values(), key=lambda file: file in shown):
            # Evicting down to half the budget keeps this scan rare.
            enough = self.budget if file in shown else self.budget // 2
            if self._total + needed <= enough:
                return
            self.forget(file)


def image_type(data: bytes) -> str | None:
    """Return the MIME type of a picture that any browser can show, or None for other data."""
    image = _read_header(data)
    return image.get_format_mimetype() if image else None


def dimensions(data: bytes) -> tuple[int, int] | None:
    """Return the width and height of a picture that browsers can show, or None for other data."""
    image = _read_header(data)
    return image.size if image else None


def _read_header(data: bytes) -> ImageFile.ImageFile | None:
    """Open a picture without decoding it, or return None if browsers can't show its format."""
    try:
        return Image.open(io.BytesIO(data), formats=BROWSER_FORMATS)
    except (OSError, ValueError, Image.DecompressionBombError):
        return None
