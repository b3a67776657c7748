"""Writing a GIF a frame at a time, each holding only the pixels that changed.

Pillow's `save_all` wants every frame before it tells the size, and is slower to compare them.
"""

import numpy as np
from PIL import GifImagePlugin, Image

from bot.pictures.palette import UNCHANGED

_KEEP_PREVIOUS_FRAME = 1


class Gif:
    """Frames are images of palette entries, and times are multiples of 10 ms."""

    def __init__(self, first: Image.Image, palette: bytes, ms: int) -> None:
        self._shown = np.asarray(first)
        first = Image.fromarray(self._shown)
        first.putpalette(palette)
        header, _ = GifImagePlugin.getheader(first, info={"loop": 0, "optimize": False})
        self._data = bytearray(b"".join(header))
        self._write(first, (0, 0), ms)

    def __len__(self) -> int:
        return len(self._data)

    def __bytes__(self) -> bytes:
        return bytes(self._data + b";")

    def add(self, frame: Image.Image, ms: int) -> None:
        pixels = np.asarray(frame)
        changed = pixels != self._shown
        left, top, right, bottom = Image.fromarray(changed).getbbox() or (0, 0, 1, 1)
        area = np.s_[top:bottom, left:right]
        self._write(
            Image.fromarray(np.where(changed[area], pixels[area], UNCHANGED)), (left, top), ms
        )
        self._shown = pixels

    def _write(self, patch: Image.Image, corner: tuple[int, int], ms: int) -> None:
        parts = GifImagePlugin.getdata(
            patch, corner, duration=ms, transparency=UNCHANGED, disposal=_KEEP_PREVIOUS_FRAME
        )
        self._data += b"".join(parts)
