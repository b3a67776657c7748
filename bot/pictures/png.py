"""Writing a palette PNG. Compressing it is nearly all the work of drawing a board."""

import struct
from zlib import crc32

import numpy as np
from PIL import Image

try:  # Five times quicker than zlib, which Pillow would use, but not built for every processor.
    from isal.isal_zlib import compress  # type: ignore[import-not-found, unused-ignore]
except ImportError:
    from zlib import compress  # type: ignore[assignment, unused-ignore]

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_BITS, _PALETTE_COLOUR = 8, 3


def encode_png(entries: Image.Image, palette: bytes, comment: bytes) -> bytes:
    rows = np.zeros((entries.height, 1 + entries.width), np.uint8)  # A leading 0 is "no filter".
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
    return len(body).to_bytes(4) + kind + body + crc32(body, crc32(kind)).to_bytes(4)
