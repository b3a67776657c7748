"""Uploaded files, kept within a budget."""

import secrets
import struct
from collections.abc import Callable
from typing import Any

from bot.demo.model import File

JPEG_FRAME_MARKERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


class FileStore:
    """Over budget, it forgets the oldest files, first those that no message shows."""

    def __init__(self, budget: int, shown: Callable[[], set[File]]) -> None:
        self.budget = budget
        self._shown = shown
        self._files: dict[str, File] = {}
        self._total = 0

    def get(self, file_id: str) -> File | None:
        return self._files.get(file_id)

    def add(self, kind: str, data: bytes, **details: Any) -> File:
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
        self._total -= len(file.data)
        file.data = b""
        del self._files[file.id]

    def _make_room(self, needed: int) -> None:
        shown = self._shown()
        for file in sorted(self._files.values(), key=lambda file: file in shown):
            # Clearing well below the budget makes this search a rare one.
            enough = self.budget if file in shown else self.budget // 2
            if self._total + needed <= enough:
                return
            self.forget(file)


def image_type(data: bytes) -> str | None:
    """The MIME type, if this starts like a picture that any browser shows."""
    if data.startswith(b"\x89PNG\r\n\x1a\n"):
        return "image/png"
    if data.startswith(b"GIF8"):
        return "image/gif"
    if data.startswith(b"\xff\xd8"):
        return "image/jpeg"
    return "image/webp" if data[8:12] == b"WEBP" else None


def dimensions(data: bytes) -> tuple[int, ...] | None:
    """Width and height from a PNG, GIF or JPEG header."""
    try:
        match image_type(data):
            case "image/png":
                return struct.unpack_from(">II", data, 16)
            case "image/gif":
                return struct.unpack_from("<HH", data, 6)
            case "image/jpeg":
                at = 2
                while data[at + 1] not in JPEG_FRAME_MARKERS:
                    at += 2 + struct.unpack_from(">H", data, at + 2)[0]
                return struct.unpack_from(">HH", data, at + 5)[::-1]
            case _:
                return None
    except (struct.error, IndexError):
        return None
