"""A picture as the rest of the bot names it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from io import BytesIO
from threading import Lock

from cachetools import LRUCache, cached
from PIL import Image

MEGABYTE = 2**20


@dataclass(frozen=True, slots=True)
class Picture:
    """`key` is the content hash; `load` fetches the stored square, on a cache miss only."""

    key: str
    load: Callable[[], bytes] = field(compare=False, repr=False)


@cached(LRUCache(20 * MEGABYTE, getsizeof=len), lock=Lock())
def square_of(picture: Picture) -> bytes:
    return picture.load()


def open_square(square: bytes, side: int) -> Image.Image:
    """A stored square in RGB, `side` pixels across."""
    image = Image.open(BytesIO(square), formats=["JPEG"])
    image.draft("RGB", (side, side))
    return image.resize((side, side), Image.Resampling.HAMMING)
