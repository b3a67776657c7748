"""The amber marks that a hint stamps on a board: a ring, an arrow, a target and a number."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from PIL import Image, ImageDraw, ImageFilter, ImageFont

from bot.pictures.layout import Box, Layout
from bot.pictures.palette import in_amber

# Pillow's shapes are jagged, so they are drawn this many times too large.
_FINE = 3
_AMBER = 255
# An arrow is drawn pointing right, and then turned anticlockwise by this many degrees.
_TURNS = {"R": 0, "U": 90, "L": 180, "D": 270}

# A `Drawing` function draws one mark. It is given a pen, the tile's box, and the number of pixels
# in a point, which is the layout's unit of length.
Drawing = Callable[[ImageDraw.ImageDraw, Box, int], None]


@dataclass(frozen=True, slots=True)
class Stamp:
    """A drawing to paste over a cell, with a mask of its shape.

    It reaches half a tile beyond the cell on every side. The pixels of `ink` are palette indexes.
    """

    ink: Image.Image
    mask: Image.Image


@cache
def ring(layout: Layout) -> Stamp:
    def draw(pen: ImageDraw.ImageDraw, tile: Box, point: int) -> None:
        pen.rounded_rectangle(tile.grown(point), 6 * point, outline=_AMBER, width=3 * point)

    return _stamp(layout, draw)


@cache
def arrow(layout: Layout, way: str) -> Stamp:
    """Draw an arrow that leads from a tile's edge into the next cell."""

    def draw(pen: ImageDraw.ImageDraw, tile: Box, point: int) -> None:
        x, y, unit = tile.right, tile.centre[1], tile.width // 20 + point
        half = [(-2, 1.1), (1.2, 1.1), (1.2, 2.8), (4.6, 0)]
        outline = half + [(along, -across) for along, across in reversed(half)]
        pen.polygon([(x + along * unit, y + across * unit) for along, across in outline], _AMBER)

    return _stamp(layout, draw, _TURNS[way])


@cache
def target(layout: Layout, number: int) -> Stamp:
    """Draw the mark of the cell that a tile is going to: four corners, round the tile's number.

    A board with no pocket gets only the corners, since the number would hide the number of the tile
    that is in the cell.
    """

    def draw(pen: ImageDraw.ImageDraw, tile: Box, point: int) -> None:
        (x, y), reach = tile.centre, tile.width // 5
        pen.rounded_rectangle(tile.grown(-point), 5 * point, outline=_AMBER, width=3 * point)
        pen.rectangle((x - reach, tile.top, x + reach, tile.bottom), 0)
        pen.rectangle((tile.left, y - reach, tile.right, y + reach), 0)
        if layout.has_pocket:
            _write(pen, tile.centre, number, tile.width * 0.4)

    return _stamp(layout, draw, plate=0.3 if layout.has_pocket else 0)


@cache
def label(layout: Layout, number: int) -> Stamp:
    """Draw a number in a tile's top left corner."""

    def draw(pen: ImageDraw.ImageDraw, tile: Box, point: int) -> None:
        size = layout.badge_height * _FINE * 0.9
        inset = round(size * 0.6) + 3 * point
        _write(pen, (tile.left + inset, tile.top + inset), number, size)

    return _stamp(layout, draw)


def _write(pen: ImageDraw.ImageDraw, middle: tuple[int, int], number: int, size: float) -> None:
    font = ImageFont.load_default(size)
    pen.text(middle, str(number), _AMBER, font, "mm", stroke_width=size / 30)


def _stamp(layout: Layout, draw: Drawing, turn: int = 0, plate: float = 0) -> Stamp:
    """Make a stamp of a drawing, with a dark outline so that it shows on any picture.

    A nonzero `plate` adds a dark disc in the middle. Its radius is `plate` times the tile's side.
    """
    side, margin = layout.tile_side * _FINE, layout.tile_side // 2 * _FINE
    image = Image.new("L", (side + 2 * margin,) * 2)
    draw(ImageDraw.Draw(image), Box.square(margin, margin, side), layout.scale * _FINE)
    shape = image.reduce(_FINE).rotate(turn)
    outlined = shape.filter(ImageFilter.MaxFilter(3 * layout.scale + 1))
    if plate:
        ImageDraw.Draw(outlined).circle((shape.width / 2,) * 2, layout.tile_side * plate, 255)
    return Stamp(in_amber(shape), outlined.convert("1", dither=Image.Dither.NONE))
