"""Encoding pictures as WebP for the Mini App.

The pictures are sent whole, since the page cuts the tiles itself.
"""

from io import BytesIO
from threading import Condition
from typing import NamedTuple
from zlib import crc32

import numpy as np
from cachetools import LRUCache, cached

from bot.pictures.intake import SIDE
from bot.pictures.picture import MEGABYTE, Picture, open_square, square_of
from bot.pictures.tiles import lookalikes
from bot.puzzle.board import SIZES

GALLERY_SIDE = 320
QUALITY = 80
NAVY_HUE = 222


class WebPicture(NamedTuple):
    """A picture encoded as WebP for the Mini App.

    `lookalikes` lists, for each board size, the tiles that look almost the same as another tile.
    Those tiles keep their numbers even when the player turns numbers off. `hue` is the picture's
    strongest hue in degrees, with which the page tints its background.
    """

    webp: bytes
    lookalikes: dict[int, list[int]]
    hue: int


def _weight(picture: WebPicture) -> int:
    """Return a picture's size in bytes, which a cache counts against its limit."""
    return len(picture.webp)


@cached(LRUCache(8 * MEGABYTE, getsizeof=_weight), condition=Condition())
def for_board(picture: Picture) -> WebPicture:
    """Encode a picture at full size for the Mini App, and list the tiles that look alike."""
    square = square_of(picture)
    alike = {size: lookalikes(square, size) for size in SIZES}
    return WebPicture(_webp(square, SIDE), alike, _strongest_hue(square))


@cached(LRUCache(4 * MEGABYTE, getsizeof=_weight), key=crc32, condition=Condition())
def for_gallery(square: bytes) -> WebPicture:
    """Shrink a picture's square JPEG to a WebP thumbnail for the app's gallery."""
    return WebPicture(_webp(square, GALLERY_SIDE), {}, _strongest_hue(square))


def _strongest_hue(square: bytes) -> int:
    """Return a picture's dominant hue, in degrees. Vivid pixels count for more than dull ones.

    A grey picture gets the navy of the board's tray.
    """
    pixels = np.asarray(open_square(square, 32).convert("HSV"), float).reshape(-1, 3) / 256
    hue, saturation, value = pixels.T
    weights = saturation * value
    if weights.mean() < 0.05:
        return NAVY_HUE
    # A pixel also counts for the hues near its own, so that many shades of green beat one orange.
    candidates = np.arange(0, 360, 5)
    nearness = np.cos(np.radians(candidates[:, None] - hue * 360)).clip(0) ** 2
    return int(candidates[(nearness @ weights).argmax()])


def _webp(square: bytes, side: int) -> bytes:
    out = BytesIO()
    open_square(square, side).save(out, "WEBP", quality=QUALITY)
    return out.getvalue()
