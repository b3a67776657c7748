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
# A darker band covers this share of a tile: along the top in a row, and the left in a column.
_BAND = 0.13
_INK, _FLOOR = "#17202e", "#1d2a48"


@cache
def draw_numbers(size: int) -> bytes:
    """Draw the classic puzzle's numbered tiles for a board size, as a square JPEG."""
    image, side = Image.new("RGB", (SIDE, SIDE), _FLOOR), SIDE / size
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(side * 0.46)
    for index in range(size**2 - 1):
        row, column = divmod(index, size)
        left, top, band = column * side, row * side, side * _BAND
        # The number is moved a little off centre, away from the band.
        centre, off_centre = side / 2, (side + band / 2) / 2
        if column < row:
            colour = _COLOURS[2 * column + 1]
            band_box = left, top, left + band, top + side
            middle = left + off_centre, top + centre
        else:
            colour = _COLOURS[2 * row]
            band_box = left, top, left + side, top + band
            middle = left + centre, top + off_centre
        darker = tuple(round(level * 0.72) for level in ImageColor.getrgb(colour))
        pen.rectangle((left, top, left + side, top + side), colour)
        pen.rectangle(band_box, darker)
        pen.text(middle, str(index + 1), _INK, font, "mm", stroke_width=side / 90)
    out = BytesIO()
    image.save(out, "JPEG", quality=90, subsampling=0)
    return out.getvalue()
