"""The picture of the classic puzzle: a numbered tile in each cell but the last."""

from functools import cache
from io import BytesIO

from PIL import Image, ImageColor, ImageDraw, ImageFont

from bot.pictures.intake import SIDE

NUMBERS = ".numbers"  # its name, which no file's can be: the gallery passes over hidden ones
USUAL_SIZE = 4

# In the order of solving: the top row, the left column, the next row, and so on. Each row is
# lighter than the columns beside it, and each tile has a band on the side where it belongs.
_COLOURS = (
    *("#ffb3ab", "#f2a03d", "#ffe98a", "#7cc56e", "#b5f0e6"),
    *("#6fb1f5", "#dccbff", "#ee86bd", "#f0e2cc", "#a3b0c0"),
)
_BAND = 0.13  # of a tile
_INK, _FLOOR = "#17202e", "#1d2a48"


@cache
def draw_numbers(size: int) -> bytes:
    """As a stored square."""
    image, side = Image.new("RGB", (SIDE, SIDE), _FLOOR), SIDE / size
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(side * 0.46)
    for index in range(size**2 - 1):
        row, column = divmod(index, size)
        is_of_a_column = column < row
        left, top = column * side, row * side
        colour = _COLOURS[2 * min(row, column) + is_of_a_column]
        pen.rectangle((left, top, left + side, top + side), colour)
        wide, tall = (side * _BAND, side) if is_of_a_column else (side, side * _BAND)
        darker = tuple(round(level * 0.72) for level in ImageColor.getrgb(colour))
        pen.rectangle((left, top, left + wide, top + tall), darker)
        middle = left + (side + wide % side / 2) / 2, top + (side + tall % side / 2) / 2
        pen.text(middle, str(index + 1), _INK, font, "mm", stroke_width=side / 90)
    out = BytesIO()
    image.save(out, "JPEG", quality=90, subsampling=0)
    return out.getvalue()
