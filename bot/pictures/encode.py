"""Fast PNG and GIF encoders, and padding that makes successive uploads differ in size."""

import struct
from itertools import count
from zlib import crc32

import numpy as np
from PIL import GifImagePlugin, Image

from bot.pictures.palette import UNCHANGED

# ISA-L is five times quicker than zlib, which Pillow uses, but is not built for every processor.
try:
    from isal.isal_zlib import compress  # type: ignore[import-not-found, unused-ignore]
except ImportError:
    from zlib import compress  # type: ignore[assignment, unused-ignore]

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_BITS, _PALETTE_COLOUR = 8, 3
_KEEP_PREVIOUS_FRAME = 1
# The padding cycles through this many lengths.
_LENGTHS = 1021
_calls = count()


def encode_png(entries: Image.Image, palette: bytes, comment: bytes) -> bytes:
    """Encode an image whose pixels are palette indexes as a PNG file, with a text comment.

    The file is written by hand so that it can use a faster compressor than Pillow's. Compressing is
    nearly all the work of drawing a board.
    """
    # Each row begins with a 0, which tells a PNG reader that the row has no filter.
    rows = np.zeros((entries.height, 1 + entries.width), np.uint8)
    rows[:, 1:] = np.asarray(entries)
    chunks = (
        _chunk(b"IHDR", struct.pack(">IIBBxxx", *entries.size, _BITS, _PALETTE_COLOUR)),
        _chunk(b"PLTE", palette),
        _chunk(b"IDAT", compress(rows.data, 1)),
        _chunk(b"tEXt", b"Comment\0" + comment),
        _chunk(b"IEND", b""),
    )
    return _SIGNATURE + b"".join(chunks)


def _chunk(kind: bytes, body: bytes) -> bytes:
    """Return a PNG chunk: its length, kind, body and checksum."""
    return len(body).to_bytes(4) + kind + body + crc32(body, crc32(kind)).to_bytes(4)


class Gif:
    """An animated GIF that is written one frame at a time, storing only the pixels that changed.

    Frames are images of palette entries, and times are multiples of 10 ms. Pillow's `save_all` is
    not used, because it needs every frame before it tells the size, and is slower to compare them.
    """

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
        """Append a frame that is shown for `ms` milliseconds."""
        pixels = np.asarray(frame)
        changed = pixels != self._shown
        left, top, right, bottom = Image.fromarray(changed).getbbox() or (0, 0, 1, 1)
        area = np.s_[top:bottom, left:right]
        self._write(
            Image.fromarray(np.where(changed[area], pixels[area], UNCHANGED)), (left, top), ms
        )
        self._shown = pixels

    def _write(self, patch: Image.Image, corner: tuple[int, int], ms: int) -> None:
        """Append a frame that paints `patch` over the previous frame, at `corner`."""
        parts = GifImagePlugin.getdata(
            patch, corner, duration=ms, transparency=UNCHANGED, disposal=_KEEP_PREVIOUS_FRAME
        )
        self._data += b"".join(parts)


def filler() -> bytes:
    """Return a run of spaces whose length changes with each call, to pad an image file's comment.

    Telegram throttles uploads that are equal in size.
    """
    return b" " * (1 + next(_calls) % _LENGTHS)


def pad_jpeg(jpeg: bytes) -> bytes:
    """Add a comment of varying length to a JPEG, so that successive uploads differ in size."""
    text = filler()
    # The comment goes after the JFIF segment, which has to stay first.
    header_end = 4 + int.from_bytes(jpeg[4:6])
    return jpeg[:header_end] + b"\xff\xfe" + (len(text) + 2).to_bytes(2) + text + jpeg[header_end:]


def pad_gif(gif: bytes) -> bytes:
    """Add a comment of varying length to a GIF, so that successive uploads differ in size."""
    text = filler()
    blocks = (text[start : start + 255] for start in range(0, len(text), 255))
    comment = b"".join(len(block).to_bytes() + block for block in blocks)
    return gif[:-1] + b"!\xfe" + comment + b"\0" + gif[-1:]
