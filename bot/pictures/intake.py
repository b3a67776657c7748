"""Converting a picture file to the form that the bot stores: a 768×768 JPEG with no metadata."""

from contextlib import suppress
from io import BytesIO

from PIL import Image, ImageOps, JpegImagePlugin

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
    "MOST_BYTES",
    "MOST_MEGAPIXELS_OTHER",
    "MOST_MEGAPIXELS_PHONE",
    "SIDE",
    "BadPicture",
    "Flaw",
    "is_square",
    "to_square",
]

SIDE = 768
_MOST_STORED_BYTES = 700_000
_START_OF_SCAN, _END_OF_JPEG = b"\xff\xda", b"\xff\xd9"
# Each scan of a JPEG is a pass over every pixel. Real files have about a dozen.
_MOST_SCANS = 100
_FILLER = bytes(range(1, 255))


def to_square(data: bytes) -> bytes:
    """Convert a picture file to the square JPEG that the bot stores.

    The picture is turned upright, cropped to its middle and converted to sRGB. An unusable file
    raises `BadPicture`. A file can make this take minutes, so the bot calls it only through a
    `Decoder`.
    """
    if is_square(data):
        return data
    file = BytesIO(data)
    with open_picture(file) as image:
        if not isinstance(image, JpegImagePlugin.JpegImageFile):
            return _square(visible_part(image, data), colour_codes(image, data))
        # The header, with any thumbnail, has been read. A video may follow the end marker.
        scans, end, _ = data[file.tell() :].partition(_END_OF_JPEG)
        if scans.count(_START_OF_SCAN) > _MOST_SCANS:
            raise BadPicture(Flaw.TOO_SLOW)
        return _square(image) if end else _square_of_unended(data)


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


def _square(image: Image.Image, codes: tuple[int, int] | None = None) -> bytes:
    """Decode an opened image, and encode its middle as the square JPEG that the bot stores."""
    image.draft(None, (SIDE, SIDE))
    square = in_srgb(_middle(image), conversion(image, codes))
    square.info.clear()
    jpeg = BytesIO()
    square.save(jpeg, "JPEG", quality=88)
    return jpeg.getvalue()


def _square_of_unended(jpeg: bytes) -> bytes:
    """Convert a JPEG that lacks its end marker to the square JPEG that the bot stores.

    A file that is cut short raises `BadPicture`. To tell, the file is decoded twice, with different
    bytes added to its end. It is complete if both give the same picture.
    """
    with (
        open_picture(BytesIO(jpeg + _END_OF_JPEG)) as ended,
        open_picture(BytesIO(jpeg + _FILLER + _END_OF_JPEG)) as filled,
    ):
        square = _square(ended)
        # This frees the first image's pixels before the second is decoded.
        ended.close()
        if square != _square(filled):
            raise BadPicture(Flaw.DAMAGED)
        return square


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


def _middle(image: Image.Image) -> Image.Image:
    """Crop an image to its central square, turned upright and resized to `SIDE` pixels across."""
    image.load()
    # Damaged metadata is no reason to refuse a sound picture.
    with suppress(Exception):
        ImageOps.exif_transpose(image, in_place=True)
    side = min(image.size)
    left, top = (image.width - side) // 2, (image.height - side) // 2
    box = left, top, left + side, top + side
    return in_eight_bits(image).resize((SIDE, SIDE), Image.Resampling.LANCZOS, box, reducing_gap=2)
