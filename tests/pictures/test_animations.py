from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageSequence

from bot.pictures.animations import ANIMATION_MS, animate_flight, animate_path, animate_replay
from bot.pictures.boards import draw_board
from bot.pictures.intake import to_square
from bot.pictures.layout import ANIMATION_SCALE, Layout
from bot.pictures.motion import along
from bot.pictures.picture import Picture
from bot.puzzle.board import Board, reverse
from tests.support.photos import encode, square
from tests.support.pixels import difference, read_board

PICTURE = Picture("animations", square)
SOLVED = Board.solved(3)
SHUFFLE = "DRDLDRRULULU"
SHUFFLED = SOLVED.play(SHUFFLE)


def ends(gif):
    """The first and last frames, and how long each frame is shown."""
    film = Image.open(BytesIO(gif))
    first = film.convert("RGB")
    times = [frame.info["duration"] for frame in ImageSequence.Iterator(film)]
    film.seek(len(times) - 1)
    return first, film.convert("RGB"), times


def position(frame):
    return read_board(encode(frame.resize(Layout(3).canvas), "BMP"), square(), 3)


def is_whole(frame):
    return difference(encode(frame.crop(Layout(3, ANIMATION_SCALE).grid), "BMP"), square()) < 5


@pytest.mark.parametrize(
    "animate",
    [lambda: animate_path(PICTURE, SOLVED, SHUFFLE), lambda: animate_flight(PICTURE, SHUFFLED)],
)
def test_a_deal_goes_from_the_whole_picture_to_its_board_and_holds_it(animate):
    first, last, times = ends(animate())
    assert is_whole(first) and not is_whole(last)
    assert position(last) == SHUFFLED
    assert sum(times) == ANIMATION_MS and min(times) >= 20 and sum(times[-2:]) >= 500
    assert len(animate()) != len(animate())


def test_a_solution_ends_on_the_whole_picture():
    first, last, _ = ends(animate_path(PICTURE, SHUFFLED, reverse(SHUFFLE)))
    assert position(first) == SHUFFLED
    assert is_whole(last)


def test_an_animation_has_the_proportions_of_the_board():
    first, _, _ = ends(animate_path(PICTURE, SOLVED, ""))
    board = Image.open(BytesIO(draw_board(PICTURE, SOLVED)))
    assert first.width * board.height == first.height * board.width


def test_a_tile_glides():
    layout = Layout(3)
    tops = [scene[9][1] for scene in along(SOLVED, "D", layout).positions(4)]
    assert layout.cells[8].top < tops[0] < tops[1] < tops[2] < tops[3] == layout.cells[9].top


def test_two_thousand_moves_on_noise_stay_under_a_megabyte():
    noise = np.random.default_rng(0).integers(0, 256, (256, 256, 3), np.uint8)
    picture = Picture("noise", lambda: to_square(encode(Image.fromarray(noise), "BMP")))
    round_the_edge = "RRRRRDDDDDLLLLLUUUUU"
    gif = animate_path(picture, Board.solved(6), "D" + round_the_edge * 100)
    *_, times = ends(gif)
    assert len(gif) < 1_000_000
    assert len(times) > 10 and sum(times) == ANIMATION_MS


def test_a_replay_shows_every_move_at_a_pace_that_can_be_followed():
    path = "D" + ("RRDDLLUU" * 24)[:189]
    first, last, times = ends(animate_replay(PICTURE, SOLVED, path))
    assert is_whole(first) and position(last) == SOLVED.play(path)
    assert sum(time >= 300 for time in times[1:-2]) == len(path) == 190
