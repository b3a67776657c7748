"""From a file that someone sent to the stored square: a plain JPEG with no metadata."""

from base64 import b64decode
from contextlib import closing, suppress
from io import BytesIO
from threading import Lock

from PIL import Image, ImageOps, JpegImagePlugin

from bot.base.processes import Child
from bot.pictures.colours import in_eight_bits, in_srgb
from bot.pictures.formats import (
    LEAST_SIDE,
    MOST_BYTES,
    MOST_MEGAPIXELS_OTHER,
    MOST_MEGAPIXELS_PHONE,
    BadPicture,
    Flaw,
    open_picture,
)

__all__ = [
    "LEAST_SIDE",
    "MOST_BYTES",
    "MOST_MEGAPIXELS_OTHER",
    "MOST_MEGAPIXELS_PHONE",
    "SIDE",
    "BadPicture",
    "Flaw",
    "to_square",
]

SIDE = 768
_MOST_STORED_BYTES = 700_000
_MOST_PIXELS_IN_PROCESS = 4_000_000
_LONGEST_DECODING_S = 60
_DECODER_NICENESS = 10
_START_OF_SCAN, _END_OF_JPEG = b"\xff\xda", b"\xff\xd9"
# Each scan is a pass over every pixel. Real files have a dozen, and a video attached to one holds
# the marker a few hundred times by chance.
_MOST_SCANS = 1000

# One large file takes hundreds of megabytes, so files are decoded one at a time.
_decoding = Lock()


def to_square(data: bytes, *, may_hand_over: bool = True) -> bytes:
    """The middle of the picture, upright and in sRGB. Raises `BadPicture`."""
    with open_picture(BytesIO(data)) as image:
        if image.format in ("JPEG", "MPO") and data.count(_START_OF_SCAN) > _MOST_SCANS:
            raise BadPicture(Flaw.DAMAGED)
        if _is_stored_form(image, data):
            image.draft("L", (1, 1))
            image.load()  # The quickest decoding that still finds damage.
            return data
        image.draft(None, (SIDE, SIDE))
        with _decoding:
            if may_hand_over and image.width * image.height > _MOST_PIXELS_IN_PROCESS:
                return _in_another_process(data)
            square = _middle(image)
        square = in_srgb(square, image.info.get("icc_profile"))
    square.info.clear()
    jpeg = BytesIO()
    square.save(jpeg, "JPEG", quality=88)
    return jpeg.getvalue()


def _in_another_process(data: bytes) -> bytes:
    """Decoders hold the interpreter's lock while they copy pixels, which would hold up toasts."""
    with closing(Child("bot.pictures.decoder", _DECODER_NICENESS)) as decoder:
        return b64decode(decoder.ask(b"%d\n%b" % (len(data), data), _LONGEST_DECODING_S))


def _is_stored_form(image: Image.Image, data: bytes) -> bool:
    return (
        isinstance(image, JpegImagePlugin.JpegImageFile)
        and (image.size, image.mode) == ((SIDE, SIDE), "RGB")
        # Only the bare JFIF header, and one scan with nothing after it: no room for metadata.
        and [(name, len(body)) for name, body in image.applist] == [("APP0", 14)]
        and "progressive" not in image.info
        and data.find(_END_OF_JPEG) + len(_END_OF_JPEG) == len(data) <= _MOST_STORED_BYTES
    )


def _middle(image: Image.Image) -> Image.Image:
    image.load()
    with suppress(Exception):  # Damaged metadata is no reason to refuse a sound picture.
        ImageOps.exif_transpose(image, in_place=True)
    side = min(image.size)
    left, top = (image.width - side) // 2, (image.height - side) // 2
    box = left, top, left + side, top + side
    return in_eight_bits(image).resize((SIDE, SIDE), Image.Resampling.LANCZOS, box, reducing_gap=2)
