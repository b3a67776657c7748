"""The `Picture` class, which loads a picture on demand, and helpers to decode and shrink it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from io import BytesIO
from math import ceil
from threading import Lock

from cachetools import LRUCache, cached
from PIL import Image

MEGABYTE = 2**20
# Shrinking averages at least this many pixels each way. With two, slanted lines come out jagged.
_LEAST_SAMPLES = 3


@dataclass(frozen=True, slots=True)
class Picture:
    """A handle on a picture, which loads the picture's bytes only when they are needed.

    `key` is a hash of the content, by which caches find it. `load` fetches the stored square, and
    is called only on a cache miss.
    """

    key: str
    load: Callable[[], bytes] = field(compare=False, repr=False)


@cached(LRUCache(8 * MEGABYTE, getsizeof=len), lock=Lock())
def square_of(picture: Picture) -> bytes:
    """Return a picture's square JPEG, from the cache if possible."""
    return picture.load()


def open_square(square: bytes, side: int) -> Image.Image:
    """Decode a picture's square JPEG to an RGB image that is `side` pixels across."""
    image = Image.open(BytesIO(square), formats=["JPEG"])
    image.draft("RGB", (side, side))
    return shrink(image, side)


def shrink(square: Image.Image, side: int) -> Image.Image:
    """Resize a square image to `side` pixels across, by averaging evenly spaced pixels.

    The result is nearly as good as a resampling filter's, in half the time.
    """
    samples = max(ceil(square.width / side), _LEAST_SAMPLES)
    return square.resize((side * samples,) * 2, Image.Resampling.NEAREST).reduce(samples)
