"""Encoding pictures as WebP for the Mini App.

The pictures are sent whole, since the page cuts the tiles itself.
"""

from io import BytesIO
from threading import Condition
from typing import NamedTuple
from zlib import crc32

from cachetools import LRUCache, cached

from bot.pictures.intake import SIDE
from bot.pictures.picture import MEGABYTE, Picture, open_square, square_of
from bot.pictures.tiles import lookalikes
from bot.puzzle.board import SIZES

GALLERY_SIDE = 320
QUALITY = 80


class WebPicture(NamedTuple):
    """A picture encoded as WebP for the Mini App.

    `lookalikes` lists, for each board size, the tiles that look almost the same as another tile.
    Those tiles keep their numbers even when the player turns numbers off.
    """

    webp: bytes
    lookalikes: dict[int, list[int]]


def _weight(picture: WebPicture) -> int:
    """Return a picture's size in bytes, which a cache counts against its limit."""
    return len(picture.webp)


@cached(LRUCache(8 * MEGABYTE, getsizeof=_weight), condition=Condition())
def for_board(picture: Picture) -> WebPicture:
    """Encode a picture at full size for the Mini App, and list the tiles that look alike."""
    square = square_of(picture)
    return WebPicture(_webp(square, SIDE), {size: lookalikes(square, size) for size in SIZES})


@cached(LRUCache(4 * MEGABYTE, getsizeof=_weight), key=crc32, condition=Condition())
def for_gallery(square: bytes) -> WebPicture:
    """Shrink a picture's square JPEG to a WebP thumbnail for the app's gallery."""
    return WebPicture(_webp(square, GALLERY_SIDE), {})


def _webp(square: bytes, side: int) -> bytes:
    out = BytesIO()
    open_square(square, side).save(out, "WEBP", quality=QUALITY)
    return out.getvalue()
