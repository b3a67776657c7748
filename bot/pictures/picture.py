"""A picture as the rest of the bot names it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from io import BytesIO
from math import ceil
from threading import Lock

from cachetools import LRUCache, cached
from PIL import Image

MEGABYTE = 2**20
_LEAST_SAMPLES = 3  # With two, slanted lines come out jagged.


@dataclass(frozen=True, slots=True)
class Picture:
    """`key` is the content hash; `load` fetches the stored square, on a cache miss only."""

    key: str
    load: Callable[[], bytes] = field(compare=False, repr=False)


@cached(LRUCache(8 * MEGABYTE, getsizeof=len), lock=Lock())
def square_of(picture: Picture) -> bytes:
    return picture.load()


def open_square(square: bytes, side: int) -> Image.Image:
    """A stored square in RGB, `side` pixels across."""
    image = Image.open(BytesIO(square), formats=["JPEG"])
    image.draft("RGB", (side, side))
    return shrink(image, side)


def shrink(square: Image.Image, side: int) -> Image.Image:
    """Averages of evenly spaced pixels: nearly as true as a filter, in half the time."""
    samples = max(ceil(square.width / side), _LEAST_SAMPLES)
    return square.resize((side * samples,) * 2, Image.Resampling.NEAREST).reduce(samples)
