import random
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from bot.pictures.boards import Marks, draw_board, draw_whole
from bot.pictures.intake import to_square
from bot.pictures.layout import Layout
from bot.pictures.picture import Picture
from bot.pictures.sheet import draw_sheet
from bot.pictures.tiles import lookalikes
from bot.puzzle.board import SIZES, Board
from tests.support.photos import PHOTOS, encode, square
from tests.support.pixels import difference, read_board

PICTURE = Picture("boards", square)


def scrambled(size):
    cells = Board.solved(size).cells
    return Board(size, tuple(random.Random(size).sample(cells, len(cells))))


def pixels(data):
    return np.asarray(Image.open(BytesIO(data)).convert("RGB"), float)


def test_boards_of_every_size_have_one_shape_that_fits_a_phone():
    [(height, width, _)] = {pixels(draw_board(PICTURE, scrambled(n))).shape for n in SIZES}
    assert width >= 600 and height <= 0.92 * width


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("numbers", [True, False])
def test_the_pixels_show_the_position(size, numbers):
    board = scrambled(size)
    arrow = next(filter(board.tile_for, "DU"))
    png = draw_board(PICTURE, board, numbers=numbers, marks=Marks(arrow, board.tile_for(arrow)))
    assert read_board(png, square(), size) == board


def test_a_board_of_another_picture_is_not_read():
    with pytest.raises(AssertionError, match="nowhere"):
        read_board(draw_board(PICTURE, scrambled(3)), square(1), 3)


@pytest.mark.parametrize("size", SIZES)
def test_a_blank_photo_keeps_its_numbers(size):
    blank = to_square(PHOTOS["blank"]().data)
    png = draw_board(Picture("blank", lambda: blank), scrambled(size), numbers=False)
    assert read_board(png, blank, size) == scrambled(size)


def test_only_the_sky_of_a_half_sky_photo_keeps_its_numbers():
    assert lookalikes(to_square(PHOTOS["half sky"]().data), 4) == [1, 2, 3, 4, 5, 6, 7, 8]


def test_the_goal_is_beside_the_board():
    goal = Image.open(BytesIO(draw_board(PICTURE, scrambled(4)))).crop(Layout(4).goal)
    assert difference(encode(goal, "PNG"), square()) < 8


@pytest.mark.parametrize("tile", [2, 4, 6, 8])
def test_a_hint_rings_its_tile_and_points_at_the_gap(tile):
    board = Board(3, (1, 2, 3, 4, 0, 6, 7, 8, 9, 5))
    marked = draw_board(PICTURE, board, marks=Marks(board.path_of(tile), tile))
    changed = pixels(marked) != pixels(draw_board(PICTURE, board))
    marks = Image.fromarray(changed.any(axis=2))
    cells = Layout(3).cells
    assert marks.crop(cells[tile - 1]).getbbox() == (0, 0, cells[0].width, cells[0].width)
    assert {n for n, cell in enumerate(cells) if marks.crop(cell.grown(-12)).getbbox()} == {
        tile - 1,
        4,
    }


@pytest.mark.parametrize(("numbered", "cells"), [((), [1, 2, 4]), ((7,), [1, 2, 4, 6])])
def test_a_step_marks_its_target_and_numbers_the_tiles_that_it_names(numbered, cells):
    board = Board(3, (1, 2, 3, 4, 0, 6, 7, 8, 9, 5))
    marked = draw_board(PICTURE, board, numbers=False, marks=Marks("D", 9, 2, numbered))
    changed = pixels(marked) != pixels(draw_board(PICTURE, board, numbers=False))
    marks = Image.fromarray(changed.any(axis=2))
    inner = [cell.grown(-20) for cell in Layout(3).cells]
    assert [n for n, cell in enumerate(inner) if marks.crop(cell).getbbox()] == cells


@pytest.mark.parametrize("draw", [draw_whole, lambda picture: draw_board(picture, scrambled(3))])
def test_repeats_differ_in_length_alone(draw):
    first, second = draw(PICTURE), draw(PICTURE)
    assert len(first) != len(second)
    assert np.array_equal(pixels(first), pixels(second))
    Image.open(BytesIO(second)).verify()


def test_two_hundred_racers_get_two_hundred_lengths():
    assert len({len(draw_whole(PICTURE)) for _ in range(200)}) == 200


def test_a_picture_is_fetched_once():
    fetches = []
    for size in (3, 3, 4):
        picture = Picture("fetched once", lambda: fetches.append(1) or square())
        draw_board(picture, scrambled(size))
        draw_whole(picture)
    assert len(fetches) == 1


def test_a_sheet_runs_three_across_in_order():
    squares = [square(seed) for seed in range(5)]
    sheet = Image.open(BytesIO(draw_sheet(squares, [None] * 5)))
    side = sheet.width // 3
    for index in range(5):
        left, top = index % 3 * side, index // 3 * side
        shown = encode(sheet.crop((left, top, left + side, top + side)), "BMP")
        assert min(squares, key=lambda each: difference(shown, each)) is squares[index]
