"""The drawings that are the same for every picture: frame, gap, tile edges and numbers.

Pillow's shapes are jagged, so each drawing is made several times too large, reduced, and cached.
"""

from cmath import rect, tau
from dataclasses import replace
from functools import cache

from PIL import Image, ImageDraw, ImageFont

from bot.pictures.layout import RIM, Box, Layout
from bot.pictures.palette import in_shades, tinted

# Shapes are drawn this many times too large.
_FINE = 3
# Shapes are drawn in these levels of grey, which the module `palette` turns into colours.
_BLACK, _FLOOR, _TABLE, _STRIPE, _FRAME, _WHITE = 0, 19, 47, 76, 217, 255


@cache
def backdrop(layout: Layout) -> Image.Image:
    """Draw a board's background, which is its border with every cell empty.

    The image's pixels are palette indexes.
    """
    fine = _finer(layout)
    point, pocket = fine.scale, fine.cells[-1]
    image = Image.new("L", fine.canvas, _TABLE)
    pen = ImageDraw.Draw(image)
    last_column = pocket._replace(top=fine.grid.top)
    for reach, shade in ((RIM, _FRAME), (1, _FLOOR)):
        for box in (fine.grid, last_column):
            _rounded(pen, box.grown(reach * point), (2 + reach) * point, fill=shade)
    if layout.has_pocket:
        _rounded(pen, fine.goal.grown(2 * point), 3 * point, fill=_FRAME)
        _flag(pen, fine.goal.centre[0], fine.goal.bottom + 10 * point, 5 * point)
    empty = _empty_cell(fine)
    for box in fine.cells:
        image.paste(empty, box.corner)
    return in_shades(image.reduce(_FINE))


@cache
def veil(layout: Layout) -> Image.Image:
    """Draw the question mark that covers the preview of a surprise, in palette indexes."""
    side = layout.goal.width
    image, font = Image.new("L", (side, side), _STRIPE), ImageFont.load_default(side * 0.7)
    ImageDraw.Draw(image).text((side / 2, side / 2), "?", _FRAME, font, "mm", stroke_width=1)
    return in_shades(image)


@cache
def tile_edges(layout: Layout) -> Image.Image:
    """Draw the overlay that gives each tile its outline, rounded corners and bevel."""
    fine = _finer(layout)
    point, face = fine.scale, Box.square(0, 0, fine.tile_side).grown(-fine.scale * 2 // 3)
    image = Image.new("LA", (fine.tile_side,) * 2, (_FLOOR, 255))
    pen = ImageDraw.Draw(image)
    _rounded(pen, face, 4 * point, fill=(_STRIPE, 150))
    lit = face._replace(right=face.right - point, bottom=face.bottom - point)
    _rounded(pen, lit, 4 * point, fill=(_WHITE, 105))
    _rounded(pen, face.grown(-point), 3 * point, fill=(_BLACK, 0))
    return tinted(image.reduce(_FINE))


@cache
def badge(number: int, height: int) -> Image.Image:
    """Draw a number label for a tile or a thumbnail, as white digits on a dark background.

    The label has a pale edge, so that it shows on any picture.
    """
    tall, text = height * _FINE, str(number)
    font = ImageFont.load_default(tall * 0.82)
    wide = tall if number < 10 else round(height * 1.2) * _FINE
    image = Image.new("LA", (wide, tall), (_BLACK, 0))
    pen = ImageDraw.Draw(image)
    plate, edge = Box(0, 0, wide, tall), tall // 28
    _rounded(pen, plate, tall // 3, fill=(_WHITE, 130))
    _rounded(pen, plate.grown(-edge), tall // 3 - edge, fill=(_FLOOR, 225))
    left, top, right, bottom = pen.textbbox((0, 0), text, font)
    origin = (wide - left - right) / 2, (tall - top - bottom) / 2
    pen.text(origin, text, (_WHITE, 255), font, stroke_width=tall / 48)
    return tinted(image.reduce(_FINE))


@cache
def star_plate(stars: int, size: int, height: int) -> Image.Image:
    """Draw a thumbnail's label: its stars out of three, and the board size they were won on."""
    tall = height * _FINE
    image = Image.new("RGBA", (round(tall * 4.2), tall))
    pen, middle = ImageDraw.Draw(image), tall / 2
    pen.rounded_rectangle((0, 0, *image.size), middle, (11, 17, 32, 225))
    for index in range(3):
        centre = complex((0.6 + 0.72 * index) * tall, middle * 1.05)
        # A star has ten corners, a tenth of a turn apart, which are its tips and notches in turn.
        reaches = enumerate([0.37 * tall, 0.17 * tall] * 5)
        corners = [centre - 1j * rect(reach, step * tau / 10) for step, reach in reaches]
        colour = (255, 200, 30) if index < stars else (84, 104, 146)
        pen.polygon([(corner.real, corner.imag) for corner in corners], colour)
    font = ImageFont.load_default(tall * 0.66)
    pen.text((3.2 * tall, middle), f"{size}x{size}", "white", font, "mm", stroke_width=tall / 80)
    return image.reduce(_FINE)


def _empty_cell(fine: Layout) -> Image.Image:
    """Draw an empty cell: stripes inside a dashed outline, with a dot in the middle.

    The gap's button on the keyboard shows a dot too.
    """
    point, side = fine.scale, fine.tile_side
    cell = Box.square(0, 0, side)
    image = Image.new("L", (side, side), _TABLE)
    pen = ImageDraw.Draw(image)
    for x in range(0, 2 * side, 10 * point):
        pen.line((x + side, -side, x - 2 * side, 2 * side), _STRIPE, 3 * point)
    _rounded(pen, cell.grown(4 * point), 12 * point, outline=_FLOOR, width=8 * point)
    hollow = cell.grown(-4 * point)
    _rounded(pen, hollow, 4 * point, outline=_FRAME, width=3 * point // 2)
    for dash in range(1, 5):
        at = hollow.left + hollow.width * dash // 5
        for edge in (hollow.left - point, hollow.right - 2 * point):
            pen.line((at, edge, at, edge + 3 * point), _FLOOR, side // 16)
            pen.line((edge, at, edge + 3 * point, at), _FLOOR, side // 16)
    pen.circle(cell.centre, side // 14, _FRAME)
    return image


def _flag(pen: ImageDraw.ImageDraw, middle: int, top: int, check: int) -> None:
    """Draw the chequered flag that marks the small preview of the finished picture.

    A flag says "goal" in any language.
    """
    left, pole = middle - 2 * check, check // 3
    pen.rectangle(
        (left - pole, top - pole, left + 4 * check + pole, top + 3 * check + pole), _FRAME
    )
    pen.rectangle((left - pole, top, left, top + 5 * check), _FRAME)
    for row in range(3):
        for column in range(row % 2, 4, 2):
            _rounded(pen, Box.square(left + column * check, top + row * check, check), 0, _TABLE)


def _rounded(
    pen: ImageDraw.ImageDraw,
    box: Box,
    radius: int,
    fill: int | tuple[int, int] | None = None,
    outline: int | None = None,
    width: int = 1,
) -> None:
    """Draw a rounded rectangle that covers exactly `box`."""
    # Pillow's shapes include their right and bottom edges, and a Box does not.
    pen.rounded_rectangle(
        (*box.corner, box.right - 1, box.bottom - 1), radius, fill, outline, width
    )


def _finer(layout: Layout) -> Layout:
    """Return an enlarged copy of a layout.

    Shapes are drawn at this larger scale, and then shrunk to smooth their edges.
    """
    return replace(layout, scale=layout.scale * _FINE)
