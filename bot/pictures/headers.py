"""Reading the colour space and crop box from PNG, AVIF and HEIC headers.

Pillow doesn't report these.
"""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress

from PIL import Image

_PNG_COLOUR_CODES = re.compile(rb"\0\0\0\x04cICP(.)(.)", re.DOTALL)


def colour_codes(image: Image.Image, data: bytes) -> tuple[int, int] | None:
    """Return the codes by which an image file names its colour space, or None if it has none.

    They are the ITU-T H.273 codes for the primaries and the transfer curve.
    """
    if image.format == "PNG" and (found := _PNG_COLOUR_CODES.search(data, 0, data.find(b"IDAT"))):
        return ord(found[1]), ord(found[2])
    for kind, body in _properties(image, data):
        if kind == b"colr" and body.startswith(b"nclx"):
            return int.from_bytes(body[4:6]), int.from_bytes(body[6:8])
    return None


def visible_part(image: Image.Image, data: bytes) -> Image.Image:
    """Crop an AVIF to its crop box, if it has a valid one, and return any other image unchanged.

    A HEIC's decoder does its own cropping.
    """
    if image.format == "AVIF" and (box := dict(_properties(image, data)).get(b"clap")):
        with suppress(struct.error, ValueError, ZeroDivisionError):
            width, height, right, down = (a / b for a, b in struct.iter_unpack(">iI", box))
            left, top = (image.width - width) / 2 + right, (image.height - height) / 2 + down
            is_inside = 0 <= left <= image.width - width and 0 <= top <= image.height - height
            if is_inside and min(width, height) >= 1:
                return image.crop((left, top, left + width, top + height))
    return image


def _properties(image: Image.Image, data: bytes) -> list[tuple[bytes, bytes]]:
    """Return the header properties, such as colour and crop, of an AVIF's or HEIC's main picture.

    Each is a pair of its kind and its body. A thumbnail or a gain map in the same file has its own
    properties, which are left out. The list is empty for other formats, and if the headers can't be
    read.
    """
    if image.format not in ("AVIF", "HEIF"):
        return []
    with suppress(LookupError):
        meta = dict(_boxes(dict(_boxes(data))[b"meta"][4:]))
        tables = dict(_boxes(meta[b"iprp"]))
        properties, links = list(_boxes(tables[b"ipco"])), tables[b"ipma"]
        # The "ipma" box links each item in the file to its properties. Its version and its flags
        # say how many bytes an item's id and a link take.
        id_size = 4 if links[0] else 2
        link_size = 2 if links[3] & 1 else 1
        at = 8
        while True:
            item, first = int.from_bytes(links[at : at + id_size]), at + id_size + 1
            at = first + links[first - 1] * link_size
            if item == int.from_bytes(meta[b"pitm"][4:]):
                places = range(first, at, link_size)
                numbers = (int.from_bytes(links[place : place + link_size]) for place in places)
                # A link's top bit marks the property as essential. The rest counts from 1.
                flag = 1 << (8 * link_size - 1)
                return [properties[number % flag - 1] for number in numbers if number % flag]
    return []


def _boxes(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Split AVIF or HEIC data into its sections ("boxes"), and yield the type and body of each."""
    at = 0
    while (size := int.from_bytes(data[at : at + 4])) >= 8:
        yield data[at + 4 : at + 8], data[at + 8 : at + size]
        at += size
