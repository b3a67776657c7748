"""Boards as other programs write them."""

import json
import time
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.puzzle import layout
from bot.puzzle.board import GAP, SIZES, Board
from bot.puzzle.notation import MOST_CHARACTERS, BadBoard, Unsolvable, parse_board, split_boards
from tests.support.pastes import FORMS, grid_of


def board_with_gap_at(size, gap):
    """Return a random solvable board that has its last tile in the pocket."""
    rng, tiles = Random(gap), list(range(1, size**2))
    while True:
        rng.shuffle(tiles)
        if (board := Board(size, (*tiles[:gap], GAP, *tiles[gap:], size**2))).is_solvable:
            return board


def classic(text):
    return parse_board(text).without_pocket()


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.slow
def test_every_form_is_read_alone_in_a_stream_and_among_words(form):
    for size in SIZES:
        boards = [board_with_gap_at(size, gap) for gap in range(size**2)]
        texts = [FORMS[form](grid_of(board)) for board in boards]
        expected = [board.without_pocket() for board in boards]
        assert list(map(classic, texts)) == expected
        for line_end in ("\n", "\r\n"):
            lines = "\n".join(texts).replace("\n", line_end).split("\n")
            assert list(map(classic, split_boards(lines))) == expected
        for text, board in zip(texts, expected, strict=True):
            message = layout.normalise(f"15-puzzle reef2,\n{text}\nplease!")
            assert classic(message[slice(*layout.find_board(message))]) == board


@pytest.mark.parametrize("form", FORMS)
def test_a_form_that_has_lost_its_spacing_is_read_rightly_or_refused(form):
    for size in SIZES:
        for gap in range(size**2):
            board = board_with_gap_at(size, gap)
            text = FORMS[form](grid_of(board))
            squeezed = "\n".join(" ".join(line.split()) for line in text.split("\n"))
            for damaged in (text.strip(), squeezed):
                try:
                    assert classic(damaged) == board.without_pocket()
                except BadBoard as refusal:
                    assert "Write the gap as _ or 0" in str(refusal)


@pytest.mark.parametrize(
    ("text", "board"),
    [
        ("1 2 3 4 5 6 7 9 8", "1 2 3 / 4 5 6 / 7 _ 8 / 9"),
        ("123456798", "1 2 3 / 4 5 6 / 7 _ 8 / 9"),
        ("1,2,3,4,5,6,7,9,8,", "1 2 3 / 4 5 6 / 7 _ 8 / 9"),
        ("1,2,3,4,5,6,7,,8,9", "1 2 3 / 4 5 6 / 7 _ 8 / 9"),
        ("1,2,3\n4,5,6\n7,,8\n,,9", "1 2 3 / 4 5 6 / 7 _ 8 / 9"),
        ("4 1 3 7 2 5 8 6 9", "4 1 3 / 7 2 5 / 8 6 9 / _"),
        ("1x2/453/786", "1 _ 2 / 4 5 3 / 7 8 6 / 9"),
        ("123/456/7х8", "1 2 3 / 4 5 6 / 7 _ 8 / 9"),
    ],
)
def test_the_highest_number_is_the_gap_only_where_it_cannot_be_a_tile(text, board):
    assert str(parse_board(text)) == board


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("4x4:1,2,3,4,5,6,7,0,8", "given as 4×4, but the cells make 3×3"),
        ("8x2:1,2,3,4,5,6,7,8,9,10,11,12,13,14,0,15", "given as 8×2; it must be square"),
        ("2x2:1,2,0,3", "from 3×3 to 6×6"),
        ("4x4#123456789012345", "random seed"),
        (json.dumps([[*range(1, 9)], [*range(9, 16), 0]], indent=1), "2 rows of 8 cells"),
        ("1 2 3\n4 5 6\n7 8", "its place is unclear"),
        ("1 2 3 4 5 6 7 8", "its place is unclear"),
        ("1,2,3,\n4,5,\n7,8,6,", "its place is unclear"),
        ("1 2 3 / 4 5 6 / 7 9 8 / _", "tile 9 must be in the corner"),
        ("1 2 3 4 5 6 7 _ 8" + " " * MOST_CHARACTERS, "longer than 4096"),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_unclear_or_contradictory_is_refused_with_its_cause(text, cause):
    (streamed,) = split_boards(text.split("\n"))
    for each in (text, streamed):
        with pytest.raises(BadBoard, match=cause):
            parse_board(each)


@given(st.data(), st.sampled_from(SIZES), st.sampled_from(sorted(FORMS)))
def test_the_advised_swap_makes_a_board_solvable(data, size, form):
    cells = data.draw(st.permutations(range(size**2)))
    try:
        parse_board(FORMS[form](grid_of(Board(size, tuple(cells)))))
    except Unsolvable as refusal:
        first, second = refusal.swap
        swapped = tuple({first: second, second: first}.get(tile, tile) for tile in cells)
        assert classic(FORMS[form](grid_of(Board(size, swapped)))).cells == swapped


@pytest.mark.parametrize("unit", [*'1 \n[|-_,x"', "1 ", "1-", "a-", "[ ", "1,\n", '"a":', "-+ "])
def test_a_long_text_takes_no_longer_than_its_length_warrants(unit):
    # The text is long enough that a parser which rescanned it at each character would time out.
    text = unit * (30_000 // len(unit)) + "?"
    started = time.process_time()
    layout.find_board(text)
    layout.rows_of(layout.split_size(text)[1])
    list(split_boards(text.split("\n")))
    assert time.process_time() - started < 5
