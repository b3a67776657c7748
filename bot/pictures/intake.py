"""Converting a picture file to the form that the bot stores: a 768×768 JPEG with no metadata."""

from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO
from typing import Literal

from PIL import Image, ImageFilter, ImageOps, JpegImagePlugin

from bot.pictures.colours import conversion, in_eight_bits, in_srgb
from bot.pictures.formats import (
    LEAST_SIDE,
    MOST_BYTES,
    MOST_MEGAPIXELS_OTHER,
    MOST_MEGAPIXELS_PHONE,
    BadPicture,
    Flaw,
    open_picture,
)
from bot.pictures.headers import colour_codes, visible_part

__all__ = [
    "LEAST_SIDE",
    "MIDDLE",
    "MOST_BYTES",
    "MOST_MEGAPIXELS_OTHER",
    "MOST_MEGAPIXELS_PHONE",
    "SIDE",
    "BadPicture",
    "Crop",
    "Cuts",
    "Flaw",
    "cut",
    "is_square",
    "to_square",
]

# A crop names a part of a wide or tall photo. The "start" is its left or its top.
Crop = Literal["middle", "start", "end", "whole"]

SIDE = 768
MIDDLE = 0.5
# A picture gets extra crops if its long side is at least this many times its short side, since one
# square would leave out much of it. A phone's usual 4:3 photo is below the limit.
WIDE = 1.4
_FILTER = Image.Resampling.LANCZOS
_MOST_STORED_BYTES = 700_000
_START_OF_SCAN, _END_OF_JPEG = b"\xff\xda", b"\xff\xd9"
# Each scan of a JPEG is a pass over every pixel. Real files have about a dozen.
_MOST_SCANS = 100
_FILLER = bytes(range(1, 255))


@dataclass(frozen=True)
class Cuts:
    """The squares that were cut from one picture, each as the JPEG that the bot stores."""

    # The key "middle" is always present. If `cut` was given a position, "middle" is the only key,
    # and holds the square that was cut at that position.
    squares: dict[Crop, bytes] = field(repr=False)
    is_tall: bool = False

    @property
    def middle(self) -> bytes:
        return self.squares["middle"]


def to_square(data: bytes) -> bytes:
    """Convert a picture file to the square JPEG of its middle."""
    return cut(data, MIDDLE).middle


def cut(data: bytes, position: float | None = None) -> Cuts:
    """Cut squares from a picture file, turned upright and converted to sRGB.

    With a `position`, one square is cut there: 0 is the left or top end, and 1 is the other end.
    Without one, the middle is cut, and a wide or tall picture also gets the other three crops.

    An unusable file raises `BadPicture`. A file can make this take minutes, so the bot calls it
    only through a `Decoder`.
    """
    if is_square(data):
        return Cuts({"middle": data})
    file = BytesIO(data)
    with open_picture(file) as image:
        if not isinstance(image, JpegImagePlugin.JpegImageFile):
            return _cut(visible_part(image, data), position, colour_codes(image, data))
        # The header, with any thumbnail, has been read. A video may follow the end marker.
        scans, end, _ = data[file.tell() :].partition(_END_OF_JPEG)
        if scans.count(_START_OF_SCAN) > _MOST_SCANS:
            raise BadPicture(Flaw.TOO_SLOW)
        return _cut(image, position) if end else _cut_unended(data, position)


def is_square(data: bytes) -> bool:
    """Tell whether a file is already a square JPEG in the form that the bot stores.

    Raises `BadPicture` if the file's headers are refused, or if it has that form but is damaged.
    """
    with open_picture(BytesIO(data)) as image:
        if not _is_stored_form(image, data):
            return False
        # Decoding in grey at the smallest scale is the quickest way that still finds damage.
        image.draft("L", (1, 1))
        image.load()
        return True


def _cut(image: Image.Image, position: float | None, codes: tuple[int, int] | None = None) -> Cuts:
    """Decode an opened image, and cut the squares that `cut` describes."""
    image.draft(None, (SIDE, SIDE))
    upright = _upright(image)
    convert = conversion(image, codes)
    middle = _part(upright, MIDDLE if position is None else position)
    parts: dict[Crop, Image.Image] = {"middle": in_srgb(middle, convert)}
    if position is None and max(upright.size) >= WIDE * min(upright.size):
        # The picture is shrunk once for the other three crops, since shrinking is most of the work.
        upright.thumbnail((max(upright.size) * SIDE / min(upright.size),) * 2, _FILTER)
        strip = in_srgb(upright, convert)
        parts |= {"start": _part(strip, 0), "end": _part(strip, 1), "whole": _whole(strip)}
    squares = {crop: _jpeg(part) for crop, part in parts.items()}
    return Cuts(squares, is_tall=upright.height > upright.width)


def _jpeg(square: Image.Image) -> bytes:
    square.info.clear()
    jpeg = BytesIO()
    square.save(jpeg, "JPEG", quality=88)
    return jpeg.getvalue()


def _cut_unended(jpeg: bytes, position: float | None) -> Cuts:
    """Cut the squares from a JPEG that lacks its end marker.

    A file that is cut short raises `BadPicture`. To tell, the file is decoded twice, with different
    bytes added to its end. It is complete if both give the same picture.
    """
    with (
        open_picture(BytesIO(jpeg + _END_OF_JPEG)) as ended,
        open_picture(BytesIO(jpeg + _FILLER + _END_OF_JPEG)) as filled,
    ):
        cuts = _cut(ended, position)
        # This frees the first image's pixels before the second is decoded.
        ended.close()
        if cuts != _cut(filled, position):
            raise BadPicture(Flaw.DAMAGED)
        return cuts


def _is_stored_form(image: Image.Image, data: bytes) -> bool:
    """Tell whether a file has exactly the size and structure of the JPEGs that the bot stores."""
    return (
        isinstance(image, JpegImagePlugin.JpegImageFile)
        and (image.size, image.mode) == ((SIDE, SIDE), "RGB")
        # A bare JFIF header and one scan with nothing after it leave no room for metadata.
        and [(name, len(body)) for name, body in image.applist] == [("APP0", 14)]
        and "progressive" not in image.info
        and data.count(_START_OF_SCAN) == 1
        and data.find(_END_OF_JPEG) + len(_END_OF_JPEG) == len(data) <= _MOST_STORED_BYTES
    )


def _upright(image: Image.Image) -> Image.Image:
    """Decode an image, turned upright and with eight bits to a channel."""
    image.load()
    # Damaged metadata is no reason to refuse a sound picture.
    with suppress(Exception):
        ImageOps.exif_transpose(image, in_place=True)
    return in_eight_bits(image)


def _part(image: Image.Image, position: float) -> Image.Image:
    """Return the square at a position along an image, resized to `SIDE` pixels across."""
    side = min(image.size)
    left, top = (int((length - side) * position) for length in image.size)
    return image.resize((SIDE, SIDE), _FILTER, (left, top, left + side, top + side), reducing_gap=2)


def _whole(image: Image.Image) -> Image.Image:
    """Fit all of an image into a square, over a blurred copy of itself.

    Plain bars would make whole rows of tiles look alike.
    """
    square = image.resize((SIDE, SIDE)).filter(ImageFilter.GaussianBlur(SIDE // 24))
    fitted = ImageOps.contain(image, (SIDE, SIDE), _FILTER)
    square.paste(fitted, ((SIDE - fitted.width) // 2, (SIDE - fitted.height) // 2))
    return square
