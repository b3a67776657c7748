"""Picture files as phones and editors save them, each with what the bot should make of it.

`PHOTOS[kind]()` is a file to be played, `REFUSALS[kind]()` one to be refused, and `damaged(seed)`
one that may go either way. Nothing is made until it is asked for.
"""

import random
import struct
import zlib
from dataclasses import dataclass, replace
from functools import cache, partial
from io import BytesIO

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageDraw, ImageOps

from bot.pictures.intake import MOST_BYTES, SIDE, Flaw, to_square

# The bot's square may differ from a photo's `looks_like` by this much, by `pixels.difference`.
TOLERANCE = 4

# The photo of the kind "metadata" holds this text, which the bot must not store.
SECRET = b"51.5N 0.1W"

_WIDTH, _HEIGHT = 240, 180


@dataclass(frozen=True)
class Upload:
    """A file as someone sends it to the bot."""

    data: bytes
    name: str
    mime: str | None


@dataclass(frozen=True)
class Photo(Upload):
    """A file that the bot should play. `looks_like` is a JPEG of the square that it should cut."""

    looks_like: bytes


@dataclass(frozen=True)
class Refusal(Upload):
    """A file that the bot should refuse, with the flaw that it should find."""

    flaw: Flaw


def scene(seed=0, size=(_WIDTH, _HEIGHT)):
    """Draw soft blotches of colour, in which every tile, turn, flip and crop looks different."""
    blotches = np.random.default_rng(seed).integers(0, 256, (12, 16, 3), np.uint8)
    return Image.fromarray(blotches).resize(size, Image.Resampling.BICUBIC)


def encode(image, format_, **options):
    file = BytesIO()
    if format_ == "HEIF":
        pillow_heif.from_pillow(image).save(file, enc_params={"preset": "ultrafast"}, **options)
    else:
        image.save(file, format_, **options)
    return file.getvalue()


@cache
def square(seed=0):
    """Return a picture in the form that the bot stores. Each seed gives another picture."""
    return to_square(encode(scene(seed), "JPEG"))


def _photo(data, format_, looks_like):
    middle = ImageOps.fit(looks_like.convert("RGB"), (SIDE, SIDE), Image.Resampling.BILINEAR)
    name, mime = f"photo.{format_.lower()}", f"image/{format_.lower()}"
    return Photo(data, name, mime, encode(middle, "JPEG", quality=90))


def _saved(format_, mode="RGB", size=(_WIDTH, _HEIGHT), **options):
    image = scene(size=size).convert(mode)
    return _photo(encode(image, format_, **options), format_, image)


def _oriented(orientation, format_="JPEG", **options):
    """Make a photo that is stored turned or flipped, with the EXIF orientation that undoes it."""
    # The EXIF standard says which sides of the scene the first stored row and column are.
    pixels = np.asarray(scene())
    upside_down, mirrored = orientation in (3, 4, 7, 8), orientation in (2, 3, 6, 7)
    pixels = pixels[:: -1 if upside_down else 1, :: -1 if mirrored else 1]
    stored = Image.fromarray(pixels.swapaxes(0, 1) if orientation > 4 else pixels)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return _photo(encode(stored, format_, exif=exif.tobytes(), **options), format_, scene())


def _lines():
    lines = Image.new("L", (_WIDTH, _HEIGHT))
    pen = ImageDraw.Draw(lines)
    pen.ellipse((50, 20, 170, 140), outline=255, width=12)
    pen.line((40, 170, 200, 60), 255, 12)
    return lines


def _line_art(format_, mode, ink=0, ground="white", **options):
    """Make a drawing of lines on a transparent ground.

    With an alpha channel or a palette, the ground has the colour of the lines, and otherwise nearly
    so. A decoder that ignores transparency therefore loses the lines.
    """
    lines, flat = _lines(), Image.new("L", (_WIDTH, _HEIGHT), ink)
    if mode in ("LA", "RGBA"):
        art = Image.merge("LA", (flat, lines)).convert(mode)
    elif mode == "P":
        art = lines.point(lambda level: level // 255)
        art.putpalette([ink] * 6)
    else:
        art = lines.point(lambda level: ink if level else 9).convert(mode)
    looks_like = Image.composite(flat.convert("RGB"), Image.new("RGB", lines.size, ground), lines)
    return _photo(encode(art, format_, **options), format_, looks_like)


def _chunk(kind, body):
    """Return one chunk of a PNG file, with its length and checksum."""
    return len(body).to_bytes(4) + kind + body + zlib.crc32(kind + body).to_bytes(4)


def _png(size, depth, colour_type, rows=b"", extra=b""):
    header = _chunk(b"IHDR", struct.pack(">IIBBxxx", *size, depth, colour_type))
    pixels = _chunk(b"IDAT", zlib.compress(rows, 1))
    return b"\x89PNG\r\n\x1a\n" + header + extra + pixels + _chunk(b"IEND", b"")


def _deep_png(image, extra=b""):
    """Encode an image as a PNG with 16 bits a channel, which Pillow can write only in grey."""
    levels = (np.asarray(image, np.uint16) * 256).astype(">u2")
    rows = b"".join(b"\0" + row.tobytes() for row in levels)
    return _png(image.size, 16, {"L": 0, "RGB": 2, "LA": 4, "RGBA": 6}[image.mode], rows, extra)


def _deep(mode):
    image = scene().convert(mode)
    return _photo(_deep_png(image), "PNG", image)


def _deep_line_art(mode):
    art = _lines().point(lambda level: 0 if level else 9).convert(mode)
    clear = _chunk(b"tRNS", (9 * 256).to_bytes(2) * len(mode))
    return _photo(_deep_png(art, clear), "PNG", ImageOps.invert(_lines()))


def _deep_tiff():
    grey = scene().convert("L")
    return _photo(encode(Image.fromarray(np.asarray(grey, np.uint16) * 257), "TIFF"), "TIFF", grey)


def _twelve_bit_tiff():
    grey = scene().convert("L")
    left, right = (np.asarray(grey)[:, start::2] for start in (0, 1))
    packed = np.dstack((left, right >> 4, right << 4)).reshape(_HEIGHT, -1)
    tiff = encode(Image.fromarray(packed), "TIFF")
    tiff = _retagged(tiff, ExifTags.Base.ImageWidth, 4, packed.shape[1], _WIDTH)
    return _photo(_retagged(tiff, ExifTags.Base.BitsPerSample, 3, 8, 12), "TIFF", grey)


def _retagged(tiff, tag, type_, old, new):
    """Return a TIFF file with the value of one tag changed from `old` to `new`."""
    return tiff.replace(*(struct.pack("<HHII", tag, type_, 1, value) for value in (old, new)), 1)


def _float_tiff():
    tiff = encode(scene(), "TIFF", tiffinfo={ExifTags.Base.SampleFormat: (3, 3, 3)})
    tiff = tiff.replace(struct.pack("<3H", 8, 8, 8), struct.pack("<3H", 32, 32, 32), 1)
    return _refusal(Flaw.RARE_TIFF, tiff + bytes(9 * _WIDTH * _HEIGHT), "tiff")


def _brick(format_, stored, extra=b"", codes=None):
    """Make a plain photo of the sRGB colour 200, 40, 40, stored in another colour space.

    `stored` is that colour's value in the space. The space is named by the chunk `extra`, or by
    `codes` for its primaries and its curve.
    """
    image = Image.new("RGB", (_WIDTH, _HEIGHT), stored)
    if format_ == "PNG":
        data = _deep_png(image, extra + (_chunk(b"cICP", bytes((*codes, 0, 1))) if codes else b""))
    else:
        data = encode(image, format_, quality=100)
        at = data.index(b"colrnclx") + 8
        data = data[:at] + struct.pack(">HH", *codes) + data[at + 4 :]
    return _photo(data, format_, Image.new("RGB", image.size, (200, 40, 40)))


def cropped_avif(width=120, height=100, right=-60, down=-40):
    """Make an AVIF photo that has a crop box.

    Pillow writes no crop box, so the box takes the place of a colour profile of the same size.
    """
    avif = encode(scene(), "AVIF", speed=10, quality=90, icc_profile=b"?" * 28)
    box = struct.pack(">8i", width, 1, height, 1, right, 1, down, 1)
    avif = avif.replace(b"colrprof" + b"?" * 28, b"clap" + box)
    # A crop box must be marked as essential, in the list of the picture's properties.
    at = avif.index(b"ipma") + 15
    links = avif[at : at + avif[at - 1]].replace(b"\x04", b"\x84")
    avif = avif[:at] + links + avif[at + len(links) :]
    return _photo(avif, "AVIF", scene().crop((0, 0, 120, 100)))


def _with_long_xmp():
    xmp = _chunk(b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(b" " * 3_000_000))
    return _photo(_deep_png(scene(), xmp), "PNG", scene())


def _unended(**options):
    """Make a JPEG photo that lacks its end marker."""
    return _photo(encode(scene(), "JPEG", **options)[:-2], "JPEG", scene())


def _profiled(format_, **options):
    """Make a photo whose pixels swap red and blue, and whose colour profile swaps them back."""
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    swapped = Image.merge("RGB", scene().split()[::-1])
    swapped.info["icc_profile"] = profile
    return _photo(encode(swapped, format_, icc_profile=profile, **options), format_, scene())


def _with_metadata():
    """Make a JPEG photo that has `SECRET` in its metadata.

    The photo has the stored size already, so only its metadata sets it apart from the stored form.
    """
    exif = Image.Exif()
    exif[ExifTags.Base.ImageDescription] = SECRET.decode()
    return _saved("JPEG", size=(SIDE, SIDE), exif=exif, comment=SECRET, xmp=SECRET)


def _plain(sky_share):
    """Make a photo whose top is plain sky, down to the given share of its height."""
    image = scene()
    image.paste((135, 190, 240), (0, 0, _WIDTH, round(_HEIGHT * sky_share)))
    return _photo(encode(image, "JPEG"), "JPEG", image)


def _black_and_white():
    image = scene().convert("1", dither=Image.Dither.NONE)
    return _photo(encode(image, "PNG"), "PNG", image)


def _animated(format_, mode="RGB"):
    return _saved(format_, mode, save_all=True, append_images=[scene(1).convert(mode)])


PHOTOS = {
    "jpeg": partial(_saved, "JPEG"),
    "portrait": partial(_saved, "JPEG", size=(_HEIGHT, 2 * _WIDTH)),
    "progressive": partial(_saved, "JPEG", progressive=True),
    "metadata": _with_metadata,
    "cmyk": partial(_saved, "JPEG", "CMYK"),
    "cmyk tiff": partial(_saved, "TIFF", "CMYK", compression="tiff_lzw"),
    "greyscale": partial(_saved, "JPEG", "L"),
    "black and white": _black_and_white,
    "palette": partial(_saved, "PNG", "P"),
    "png": partial(_saved, "PNG"),
    "bmp": partial(_saved, "BMP"),
    "webp": partial(_saved, "WEBP"),
    "avif": partial(_saved, "AVIF", speed=10),
    "heic": partial(_saved, "HEIF", quality=80),
    **{f"orientation {n}": partial(_oriented, n) for n in range(1, 9)},
    **{f"turned {f.lower()}": partial(_oriented, 6, f) for f in ("PNG", "WEBP", "TIFF")},
    "turned avif": partial(_oriented, 6, "AVIF", speed=10),
    "turned heic": partial(_oriented, 6, "HEIF", quality=80),
    **{f"16-bit {mode}": partial(_deep, mode) for mode in ("L", "LA", "RGB", "RGBA")},
    "16-bit tiff": _deep_tiff,
    "12-bit tiff": _twelve_bit_tiff,
    **{
        f"{name} {format_.lower()}": partial(_brick, format_, stored, codes=codes)
        for name, stored, codes in (("pq", (122, 80, 66), (9, 16)), ("p3", (184, 57, 50), (12, 13)))
        for format_ in ("PNG", "AVIF", "HEIF")
    },
    "linear png": partial(_brick, "PNG", (147, 5, 5), _chunk(b"gAMA", (100_000).to_bytes(4))),
    "usual gamma": partial(_brick, "PNG", (200, 40, 40), _chunk(b"gAMA", (45_455).to_bytes(4))),
    "cropped avif": cropped_avif,
    "long metadata": _with_long_xmp,
    "no end marker": _unended,
    "no end marker, progressive": partial(_unended, progressive=True),
    "line art RGBA": partial(_line_art, "PNG", "RGBA"),
    "line art LA": partial(_line_art, "PNG", "LA"),
    "line art P": partial(_line_art, "PNG", "P", transparency=0),
    "line art L": partial(_line_art, "PNG", "L", transparency=9),
    "line art RGB": partial(_line_art, "PNG", "RGB", transparency=(9, 9, 9)),
    "line art 16-bit L": partial(_deep_line_art, "L"),
    "line art 16-bit RGB": partial(_deep_line_art, "RGB"),
    "line art gif": partial(_line_art, "GIF", "P", transparency=0, optimize=False),
    "white line art": partial(_line_art, "PNG", "RGBA", ink=255, ground=(38, 42, 52)),
    "sticker": partial(_line_art, "WEBP", "RGBA"),
    **{f"profiled {f.lower()}": partial(_profiled, f) for f in ("JPEG", "PNG", "WEBP")},
    "profiled heic": partial(_profiled, "HEIF", quality=80),
    "broken profile": partial(_saved, "JPEG", icc_profile=b"not a profile"),
    "broken exif": partial(_saved, "PNG", exif=b"Exif\0\0not exif"),
    **{f"animated {f.lower()}": partial(_animated, f) for f in ("PNG", "WEBP")},
    "animated gif": partial(_animated, "GIF", "P"),
    "two-picture jpeg": partial(_animated, "MPO"),
    "wrong extension": lambda: replace(_saved("PNG"), name="photo.jpg", mime="image/jpeg"),
    "no extension": lambda: replace(_saved("JPEG"), name="photo", mime="application/octet-stream"),
    "no mime type": lambda: replace(_saved("JPEG"), mime=None),
    "blank": partial(_plain, 1),
    "half sky": partial(_plain, 0.5),
}


def _refusal(flaw, data, extension):
    return Refusal(data, f"photo.{extension}", f"image/{extension}", flaw)


def _truncated(kind):
    whole = PHOTOS[kind]().data
    return _refusal(Flaw.DAMAGED, whole[: len(whole) * 2 // 3], kind)


def _of_size(flaw, size):
    return _refusal(flaw, encode(Image.new("L", size), "PNG"), "png")


def _endless_scans():
    """Make a progressive JPEG with so many scans that it is too slow to decode."""
    jpeg = encode(scene(), "JPEG", progressive=True)
    last_scan = jpeg[jpeg.rindex(b"\xff\xda") :][:10]
    return _refusal(Flaw.TOO_SLOW, jpeg[:-2] + last_scan * 2000 + jpeg[-2:], "jpeg")


def jpeg_claiming(width, height):
    """Return a small JPEG whose header claims the given width and height."""
    true, claimed = (struct.pack(">BHH", 8, *size) for size in ((_HEIGHT, _WIDTH), (height, width)))
    return encode(scene(), "JPEG").replace(true, claimed, 1)


REFUSALS = {
    "text": lambda: _refusal(Flaw.NOT_A_PICTURE, b"BMW service notes, and no picture", "jpeg"),
    "empty": lambda: _refusal(Flaw.NOT_A_PICTURE, b"", "png"),
    "svg": lambda: _refusal(Flaw.NOT_A_PICTURE, b"<svg width='99' height='99'/>", "svg"),
    "pdf": lambda: _refusal(Flaw.NOT_A_PICTURE, encode(scene(), "PDF"), "pdf"),
    "float tiff": _float_tiff,
    "tiff with no tags": lambda: _refusal(Flaw.DAMAGED, b"II*\0\x08\0\0\0\0\0\0\0\0\0", "tiff"),
    "endless scans": _endless_scans,
    "unlisted format": lambda: _refusal(Flaw.NOT_A_PICTURE, encode(scene(), "PPM"), "png"),
    **{f"truncated {k}": partial(_truncated, k) for k in ("jpeg", "png", "webp", "avif", "heic")},
    "one pixel": partial(_of_size, Flaw.TOO_SMALL, (1, 1)),
    "strip": partial(_of_size, Flaw.TOO_NARROW, (10_000, 1)),
    "too many bytes": lambda: _refusal(
        Flaw.TOO_MANY_BYTES, square().ljust(MOST_BYTES + 1, b"\0"), "jpeg"
    ),
    "64-megapixel jpeg": lambda: _refusal(Flaw.TOO_MANY_PIXELS, jpeg_claiming(9248, 6936), "jpeg"),
    "30-megapixel png": lambda: _refusal(Flaw.TOO_MANY_PIXELS, _png((6000, 5000), 8, 2), "png"),
    "gigapixel png": lambda: _refusal(Flaw.TOO_MANY_PIXELS, _png((50_000, 50_000), 8, 2), "png"),
}


@cache
def _intact(kind):
    return PHOTOS[kind]()


def damaged(seed):
    """Return one of `PHOTOS` with a few bytes overwritten, as often as not in its header."""
    chance = random.Random(seed)
    photo = _intact(chance.choice(list(PHOTOS)))
    data = bytearray(photo.data)
    reach = min(len(data), chance.choice((200, len(data))))
    for _ in range(chance.randint(1, 6)):
        data[chance.randrange(reach)] = chance.randrange(256)
    return Upload(bytes(data), photo.name, photo.mime)


def three_friends(is_tall=False):
    """Return a JPEG that has three squares in a line, each of one colour."""
    line = Image.new("RGB", (1, 3) if is_tall else (3, 1))
    line.putdata([(220, 30, 30), (30, 180, 30), (30, 30, 220)])
    size = (400, 1200) if is_tall else (1200, 400)
    return encode(line.resize(size, Image.Resampling.NEAREST), "JPEG")


def colours_along(square, is_tall=False):
    """Return the index of the strongest channel at three points along a square's middle."""
    image = Image.open(BytesIO(square))
    points = [(384, at) if is_tall else (at, 384) for at in (100, 384, 668)]
    return [max(range(3), key=image.getpixel(point).__getitem__) for point in points]
