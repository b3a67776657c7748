"""Drawing the gallery's contact sheet: one image with a numbered thumbnail of each picture."""

from collections.abc import Sequence
from io import BytesIO
from math import ceil

from PIL import Image, ImageDraw

from bot.pictures.artwork import badge, star_plate
from bot.pictures.encode import pad_jpeg
from bot.pictures.picture import open_square

_ACROSS = 3
_SIDE, _GUTTER, _RADIUS = 288, 14, 16
_BADGE_HEIGHT, _BADGE_INSET = 60, 10
_BACKGROUND = (29, 42, 72)


def draw_sheet(squares: Sequence[bytes | None], ratings: Sequence[tuple[int, int] | None]) -> bytes:
    """Draw square pictures as one JPEG of thumbnails, three across and numbered from 1.

    A None in `squares` leaves its place empty. Each picture has an item in `ratings`, which is
    its stars and the size that they were won at, or None if it has none.
    """
    step, rows = _SIDE + _GUTTER, max(ceil(len(squares) / _ACROSS), 1)
    sheet = Image.new("RGB", (_ACROSS * step + _GUTTER, rows * step + _GUTTER), _BACKGROUND)
    corners = _round_corners()
    for index, square in enumerate(squares):
        if square is None:
            continue
        thumbnail, number = open_square(square, _SIDE), badge(index + 1, _BADGE_HEIGHT)
        thumbnail.paste(number, (_BADGE_INSET, _BADGE_INSET), number)
        if rating := ratings[index]:
            plate = star_plate(*rating, _BADGE_HEIGHT)
            thumbnail.paste(plate, (_BADGE_INSET, _SIDE - _BADGE_INSET - plate.height), plate)
        row, column = divmod(index, _ACROSS)
        sheet.paste(thumbnail, (_GUTTER + column * step, _GUTTER + row * step), corners)
    jpeg = BytesIO()
    sheet.save(jpeg, "JPEG", quality=90)
    return pad_jpeg(jpeg.getvalue())


def _round_corners() -> Image.Image:
    """Return the mask that rounds a thumbnail's corners."""
    fine = 3
    mask = Image.new("L", (_SIDE * fine,) * 2)
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, *mask.size), _RADIUS * fine, 255)
    return mask.reduce(fine)
