"""Drawing the picture for the classic puzzle, whose tiles show only numbers."""

from functools import cache
from io import BytesIO

from PIL import Image, ImageColor, ImageDraw, ImageFont

from bot.pictures.intake import SIDE

# No gallery picture can have this name, because the gallery skips hidden files.
NUMBERS = ".numbers"
USUAL_SIZE = 4

# The colours follow the order of solving: the top row, the left column, the next row, and so on.
# Each row is lighter than the columns beside it.
_COLOURS = (
    *("#ffb3ab", "#f2a03d", "#ffe98a", "#7cc56e", "#b5f0e6"),
    *("#6fb1f5", "#dccbff", "#ee86bd", "#f0e2cc", "#a3b0c0"),
)
# Each tile has a short bar, for people who can't tell the colours apart. It lies along the top of a
# tile that is solved as part of a row, and along the left of one in a column. These pairs are the
# bar's distances from the tile's corner, as fractions of the tile's side.
_BAR_ALONG, _BAR_ACROSS = (0.3, 0.7), (0.08, 0.14)
_INK, _FLOOR = "#17202e", "#1d2a48"


@cache
def draw_numbers(size: int) -> bytes:
    """Draw the classic puzzle's numbered tiles for a board size, as a square JPEG."""
    image, side = Image.new("RGB", (SIDE, SIDE), _FLOOR), SIDE / size
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(side * 0.46)
    for index in range(size**2 - 1):
        row, column = divmod(index, size)
        left, top = column * side, row * side
        if column < row:
            colour, xs, ys = _COLOURS[2 * column + 1], _BAR_ACROSS, _BAR_ALONG
        else:
            colour, xs, ys = _COLOURS[2 * row], _BAR_ALONG, _BAR_ACROSS
        bar = [(left + x * side, top + y * side) for x, y in zip(xs, ys, strict=True)]
        darker = tuple(round(level * 0.62) for level in ImageColor.getrgb(colour))
        pen.rectangle((left, top, left + side, top + side), colour)
        pen.rounded_rectangle(bar, side * 0.03, darker)
        middle = left + side / 2, top + side / 2
        pen.text(middle, str(index + 1), _INK, font, "mm", stroke_width=side / 90)
    out = BytesIO()
    image.save(out, "JPEG", quality=90, subsampling=0)
    return out.getvalue()
