"""Drawing the pictures on cards, which anyone may see. Telegram takes them only as JPEGs."""

from io import BytesIO
from random import Random

from PIL import Image, ImageDraw, ImageFilter, ImageFont

from bot.pictures.picture import open_square

COVER_SIDE = 640
_MARGIN, _SEAM = 20, 8
_TRAY, _FLOOR, _INK, _AMBER = "#1d2a48", "#131b32", "#17202e", "#ffc83d"
_PLAIN_TILES = ("#ffb3ab", _AMBER, "#7cc56e", "#b5f0e6", "#6fb1f5", "#dccbff", "#ee86bd")
# A surprise's photo is shrunk until each tile is only this many pixels across.
_DOTS_A_TILE = 2
# The tiles' corners are drawn this many times too large, and reduced to smooth them.
_FINE = 3


def draw_scramble(square: bytes, size: int, seed: str, is_shared: bool = False) -> bytes:
    """Draw a picture's tiles in an order that depends only on `seed`, and not on any game's board.

    `is_shared` adds a badge of two people. It marks a Together card among the inline results, where
    Telegram shows pictures without their titles.
    """
    image = _in_tray(_tiles_of(open_square(square, _pitch(size) * size), size), size, seed)
    if is_shared:
        badge = _two_people(COVER_SIDE // 2)
        image.paste(badge, (COVER_SIDE // 4,) * 2, badge)
    return _jpeg(image)


def draw_surprise(square: bytes, size: int, seed: str) -> bytes:
    """Draw a photo's tiles out of order, each so blurred that only its colours are left.

    The photo is first shrunk to a few dots, since a blur alone can be partly undone.
    """
    dots = open_square(square, 96).resize((size * _DOTS_A_TILE,) * 2, Image.Resampling.BOX)
    side = _pitch(size)
    tiles = [
        tile.resize((side, side), Image.Resampling.BICUBIC).filter(ImageFilter.BoxBlur(side // 8))
        for tile in _tiles_of(dots, size)
    ]
    return _jpeg(_in_tray(tiles, size, seed))


def draw_mystery() -> bytes:
    """Draw plain tiles with question marks, for a puzzle whose picture is not to be shown yet."""
    side, tiles = _pitch(3), []
    font = ImageFont.load_default(side * 0.55)
    for index in range(9):
        tile = Image.new("RGB", (side, side), _PLAIN_TILES[index % len(_PLAIN_TILES)])
        ImageDraw.Draw(tile).text((side / 2, side / 2), "?", _INK, font, "mm", stroke_width=2)
        tiles.append(tile)
    return _jpeg(_in_tray(tiles, 3, "mystery"))


def draw_empty_tray() -> bytes:
    """Draw a tray with no tiles, for a card that has been withdrawn."""
    return _jpeg(_in_tray([], 3, ""))


def as_jpeg(png: bytes) -> bytes:
    return _jpeg(Image.open(BytesIO(png), formats=["PNG"]).convert("RGB"))


def _pitch(size: int) -> int:
    """Return the distance in pixels from one cell of the tray to the next."""
    return (COVER_SIDE - 2 * _MARGIN) // size


def _tiles_of(image: Image.Image, size: int) -> list[Image.Image]:
    side = image.width // size
    corners = ((index % size * side, index // size * side) for index in range(size**2))
    return [image.crop((left, top, left + side, top + side)) for left, top in corners]


def _in_tray(tiles: list[Image.Image], size: int, seed: str) -> Image.Image:
    """Lay tiles out in a tray in a random order. The last is left out, to make the gap."""
    side, image = _pitch(size), Image.new("RGB", (COVER_SIDE, COVER_SIDE), _TRAY)
    mask = Image.new("L", (side * _FINE,) * 2)
    near, far = _SEAM // 2 * _FINE, (side - _SEAM // 2) * _FINE
    ImageDraw.Draw(mask).rounded_rectangle((near, near, far, far), side // 8 * _FINE, 255)
    mask, start = mask.reduce(_FINE), (COVER_SIDE - side * size) // 2
    for index, cell in enumerate(Random(seed).sample(range(size**2), size**2)):
        corner = start + cell % size * side, start + cell // size * side
        image.paste(tiles[index] if index < len(tiles) - 1 else _FLOOR, corner, mask)
    return image


def _two_people(side: int) -> Image.Image:
    """Draw a round badge that has two heads, each on its shoulders."""
    badge, unit = Image.new("RGBA", (side * _FINE,) * 2, 0), side * _FINE / 100
    pen = ImageDraw.Draw(badge)
    pen.circle((50 * unit, 50 * unit), 49 * unit, _AMBER, _TRAY, round(4 * unit))
    for x in (33, 67):
        pen.circle((x * unit, 38 * unit), 10 * unit, _TRAY)
        pen.pieslice([each * unit for each in (x - 16, 52, x + 16, 88)], 180, 360, _TRAY)
    return badge.reduce(_FINE)


def _jpeg(image: Image.Image) -> bytes:
    out = BytesIO()
    image.save(out, "JPEG", quality=88)
    return out.getvalue()
