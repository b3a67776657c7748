"""These tests check the preview picture on a card, which is a puzzle that someone has sent.

Anyone may see the preview, so it must reveal neither the puzzle's starting board nor the detail of
a photo that is meant to be a surprise.
"""

import io

import numpy as np
import pytest
from PIL import Image

from bot.pictures import covers
from bot.pictures.intake import SIDE
from bot.puzzle.board import SIZES
from tests.support import photos
from tests.support.pixels import difference


def stripes(width, is_upright):
    """Return a square JPEG of black and white stripes, which stand for a photo's detail."""
    levels = np.tile(np.arange(SIDE) // width % 2 * 255, (SIDE, 1)).astype(np.uint8)
    return photos.encode(Image.fromarray(levels if is_upright else levels.T).convert("RGB"), "JPEG")


@pytest.mark.parametrize("size", SIZES)
def test_a_surprise_keeps_no_detail_as_small_as_a_quarter_of_a_tile(size):
    one, other = (stripes(SIDE // size // 4, is_upright) for is_upright in (True, False))
    assert difference(*(covers.draw_surprise(each, size, "") for each in (one, other))) < 6
    assert difference(*(covers.draw_scramble(each, size, "") for each in (one, other))) > 20


def test_a_scramble_is_a_jpeg_whose_order_depends_only_on_its_seed():
    drawn = [covers.draw_scramble(photos.square(), 4, seed) for seed in "aab"]
    assert drawn[0] == drawn[1] != drawn[2] and Image.open(io.BytesIO(drawn[0])).format == "JPEG"
