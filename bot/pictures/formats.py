"""Which files are taken as pictures, judged by their headers alone."""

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
_MOST_ASPECT = 20  # Telegram's own limit for a photo.
# Cameras round down: a "50 megapixel" photo is 8192×6144, or even 8688×5792.
_PIXELS_PER_MEGAPIXEL = 2**20

_HEIC = re.compile(rb"....ftyp(?!.*avi[fs]).*he(i[cxms]|v[cx])", re.DOTALL)
_BMP = re.compile(rb"BM.{13}\0\0\0", re.DOTALL)  # Pillow would take any text that begins with BM.
_FORMATS = ["JPEG", "PNG", "GIF", "TIFF", "WEBP", "AVIF"]

# An editor's XMP can pass the megabyte that Pillow allows a chunk. The limit on all text remains.
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY


class Flaw(StrEnum):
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
    def __init__(self, reason: Flaw) -> None:
        super().__init__(reason)
        self.reason = reason


@contextmanager
def open_picture(file: BinaryIO) -> Iterator[Image.Image]:
    """Open a file within the limits, undecoded. Any failure in the block is a `BadPicture`."""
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
    except Exception as error:  # Decoders raise nearly every kind of error on a damaged file.
        raise BadPicture(Flaw.DAMAGED) from error


def _open(file: BinaryIO, format_: str) -> Image.Image:
    if format_ != "TIFF":
        return Image.open(file, formats=[format_])
    file.seek(0)
    try:
        return TiffImagePlugin.TiffImageFile(file)  # `Image.open` would hide why it fails.
    except SyntaxError as error:
        is_sound = "unknown pixel mode" in str(error)
        raise BadPicture(Flaw.RARE_TIFF if is_sound else Flaw.DAMAGED) from error


def _format_of(head: bytes) -> str:
    """The allow-list. `Image.open` alone can't tell a damaged picture from another kind of file."""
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
    try:
        import pillow_heif  # An extra, and megabytes that most bots never need.
    except ImportError as error:
        raise BadPicture(Flaw.NEEDS_HEIC) from error
    pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    return "HEIF"


def _check_size(image: Image.Image) -> None:
    short, long = sorted(image.size)
    most = MOST_MEGAPIXELS_PHONE if _is_phone_format(image) else MOST_MEGAPIXELS_OTHER
    if max(short * long, _tile_pixels(image)) > most * _PIXELS_PER_MEGAPIXEL:
        raise BadPicture(Flaw.TOO_MANY_PIXELS)
    if long > short * _MOST_ASPECT:
        raise BadPicture(Flaw.TOO_NARROW)
    if short < LEAST_SIDE:
        raise BadPicture(Flaw.TOO_SMALL)


def _is_phone_format(image: Image.Image) -> bool:
    if image.format == "HEIF":  # Transparency or full-size colour could take a gigabyte.
        return not image.has_transparency_data and image.info.get("chroma") != 444
    return image.format in ("JPEG", "MPO")


def _tile_pixels(image: Image.Image) -> int:
    """A TIFF is decoded by the tile, and may declare tiles far larger than itself."""
    if not isinstance(image, TiffImagePlugin.TiffImageFile):
        return 0
    tags = image.tag_v2
    return int(tags.get(ExifTags.Base.TileWidth, 0) * tags.get(ExifTags.Base.TileLength, 0))
