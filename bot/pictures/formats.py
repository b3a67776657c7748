"""The checks on a picture file's format and size, which read only the file's headers."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum, auto
from io import SEEK_END
from typing import BinaryIO

from PIL import ExifTags, Image, PngImagePlugin, TiffImagePlugin

MOST_BYTES = 20 * 2**20
MOST_MEGAPIXELS_PHONE = 50
MOST_MEGAPIXELS_OTHER = 25
LEAST_SIDE = 64
# The long side may be this many times the short one, which is Telegram's own limit for a photo.
_MOST_ASPECT = 20
# Cameras round down: a "50 megapixel" photo is 8192×6144, or even 8688×5792.
_PIXELS_PER_MEGAPIXEL = 2**20

_HEIC = re.compile(rb"....ftyp(?!.*avi[fs]).*he(i[cxms]|v[cx])", re.DOTALL)
# Pillow's own test for a BMP would accept any text that begins with "BM".
_BMP = re.compile(rb"BM.{13}\0\0\0", re.DOTALL)
_FORMATS = ["JPEG", "PNG", "GIF", "TIFF", "WEBP", "AVIF"]

# An image editor's XMP metadata can exceed the megabyte that Pillow allows one chunk of text.
# Pillow's limit on all of a file's text still applies.
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY


class Flaw(StrEnum):
    """The reason why a file can't be used as a picture."""

    NOT_A_PICTURE = auto()
    DAMAGED = auto()
    TOO_MANY_BYTES = auto()
    TOO_MANY_PIXELS = auto()
    TOO_SMALL = auto()
    TOO_NARROW = auto()
    NEEDS_HEIC = auto()
    RARE_TIFF = auto()
    TOO_SLOW = auto()
    DECODER_FAILED = auto()


class BadPicture(ValueError):
    """The error for a file that can't be used as a picture. `reason` says why."""

    def __init__(self, reason: Flaw) -> None:
        super().__init__(reason)
        self.reason = reason


@contextmanager
def open_picture(file: BinaryIO) -> Iterator[Image.Image]:
    """Open a picture file without decoding it, and check that it is within the limits.

    Any failure, here or in the caller's `with` block, is raised as `BadPicture`.
    """
    if file.seek(0, SEEK_END) > MOST_BYTES:
        raise BadPicture(Flaw.TOO_MANY_BYTES)
    file.seek(0)
    format_ = _format_of(file.read(64))
    try:
        with _open(file, format_) as image:
            _check_size(image)
            yield image
    except BadPicture:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise BadPicture(Flaw.TOO_MANY_PIXELS) from error
    except (MemoryError, ImportError) as error:
        raise BadPicture(Flaw.DECODER_FAILED) from error
    except Exception as error:
        # Decoders raise nearly every kind of error on a damaged file.
        raise BadPicture(Flaw.DAMAGED) from error


def _open(file: BinaryIO, format_: str) -> Image.Image:
    """Open an image file whose format is already known.

    A TIFF that fails to open raises `BadPicture`, whose reason says whether the file is damaged or
    is of an unsupported kind.
    """
    if format_ != "TIFF":
        return Image.open(file, formats=[format_])
    file.seek(0)
    try:
        # `Image.open` would hide the reason for a failure.
        return TiffImagePlugin.TiffImageFile(file)
    except SyntaxError as error:
        is_sound = "unknown pixel mode" in str(error)
        raise BadPicture(Flaw.RARE_TIFF if is_sound else Flaw.DAMAGED) from error


def _format_of(head: bytes) -> str:
    """Identify an image's format from its first bytes, or raise `BadPicture` if it is unsupported.

    `Image.open` alone can't tell a damaged picture from another kind of file.
    """
    if _HEIC.match(head):
        return _heic_format()
    if _BMP.match(head):
        return "BMP"
    Image.init()
    for format_ in _FORMATS:
        _, accepts = Image.OPEN[format_]
        if accepts and accepts(head):
            return format_
    raise BadPicture(Flaw.NOT_A_PICTURE)


def _heic_format() -> str:
    """Load Pillow's HEIC plugin, and return Pillow's name for that format.

    Raises `BadPicture` if the plugin is not installed.
    """
    try:
        # The plugin is an optional extra, since it takes megabytes that most bots never need.
        import pillow_heif
    except ImportError as error:
        raise BadPicture(Flaw.NEEDS_HEIC) from error
    pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    return "HEIF"


def _check_size(image: Image.Image) -> None:
    """Raise `BadPicture` if an image has too many pixels, is too narrow or is too small."""
    short, long = sorted(image.size)
    most = MOST_MEGAPIXELS_PHONE if _is_phone_format(image) else MOST_MEGAPIXELS_OTHER
    if max(short * long, _tile_pixels(image)) > most * _PIXELS_PER_MEGAPIXEL:
        raise BadPicture(Flaw.TOO_MANY_PIXELS)
    if long > short * _MOST_ASPECT:
        raise BadPicture(Flaw.TOO_NARROW)
    if short < LEAST_SIDE:
        raise BadPicture(Flaw.TOO_SMALL)


def _is_phone_format(image: Image.Image) -> bool:
    """Tell whether an image is a JPEG or a plain HEIC, the formats in which phones save photos.

    Such an image is allowed more pixels.
    """
    if image.format == "HEIF":
        # With transparency or full-resolution colour, decoding could take a gigabyte.
        return not image.has_transparency_data and image.info.get("chroma") != 444
    return image.format in ("JPEG", "MPO")


def _tile_pixels(image: Image.Image) -> int:
    """Return the number of pixels in one of a TIFF's internal tiles, or 0 if the image has none.

    A TIFF is decoded one tile at a time, and may declare tiles far larger than the image itself.
    """
    if not isinstance(image, TiffImagePlugin.TiffImageFile):
        return 0
    tags = image.tag_v2
    return int(tags.get(ExifTags.Base.TileWidth, 0) * tags.get(ExifTags.Base.TileLength, 0))
