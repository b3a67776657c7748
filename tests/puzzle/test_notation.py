import random

import pytest

from bot.puzzle.board import SIZES, Board
from bot.puzzle.notation import BadBoard, parse_board, read_board, split_boards, tiles_of
from tests.puzzle.oracles import has_solvable_parity, wander


@pytest.mark.parametrize("size", SIZES)
def test_a_written_board_reads_back(size):
    for moves in range(20):
        board, _ = wander(size, moves, random.Random(moves), turns_back=False)
        assert read_board(str(board)) == parse_board(str(board)) == board
        assert parse_board(",".join(map(str, board.cells[:-1]))) == board


@pytest.mark.parametrize(
    "text",
    [
        "1 2 3 / 4 5 6 / 7 _ 8 / 9",
        "1 2 3/4 5 6/7 0 8",
        "1,2,3,4,5,6,7,0,8",
        "1, 2, 3, 4, 5, 6, 7, 0, 8, 9",
        "1 2 3 4 5 6 7 0 8 / 9",
        "1;2;3;4;5;6;7;0;8",
        "1 2 3; 4 5 6; 7 x 8",
        "1;2;3 / 4;5;6 / 7;.;8",
        "[[1, 2, 3], [4, 5, 6], [7, 0, 8]]",
        "(1, 2, 3, 4, 5, 6, 7, 0, 8)",
        "| 1 | 2 | 3 |\r\n| 4 | 5 | 6 |\r\n| 7 | - | 8 |\r\n",
        "1\t2\t3\n4\t5\t6\n7\t_\t8\n\t\t9",
        "01 02 03 / 04 05 06 / 07 __ 08 /",
        "1.0,2.0,3.0,4.0,5.0,6.0,7.0,0.0,8.0",
        "[[1. 2. 3.]\n [4. 5. 6.]\n [7. 0. 8.]]",
        "123/456/7_8",
        "123 456 708 9",
        "123456708",
        "１，２，３／４，５，６／７，＿，８",
        '\ufeff"1\u00a02 3 / 4 5 6 / 7 _ 8"\u200b ',
    ],
)
def test_a_board_may_be_typed_in_many_ways(text):
    assert str(parse_board(text)) == "1 2 3 / 4 5 6 / 7 _ 8 / 9"


def test_with_every_tile_in_the_grid_the_gap_is_in_the_pocket():
    assert parse_board("1 2 3 / 4 5 6 / 7 8 9").is_solved


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (" ", "The board is empty."),
        ("1 2 3 4 5", "The board has 5 cells; it needs 9, 16, 25 or 36"),
        ("hello", "'hello' is neither a tile's number nor the gap"),
        ("1 2 3 / 4 five 6 / 7 _ 8", "'five' is neither"),
        ("1,2,3,4,N/A,6,7,0,8", "'N' is neither"),
        ("1 2 3 / 4 -5 6 / 7 _ 8", "'-5' is neither"),
        ("1 2 3 / 4 5 / 6 7 _ 8", "Row 2 has 2 cells, not 3."),
        ("1 2 / 3 _", "2 rows of 2 cells; it must be square, from 3×3 to 6×6."),
        ("1 2 3 4 / 5 6 7 8 / 9 10 11 _", "3 rows of 4 cells"),
        ("1 2 3 / 4 5 6 / 7 _ 12", "There is no tile 12 on a 3×3 board."),
        ("1 2 3 / 4 5 6 / 7 _ " + "8" * 3000, "There is no tile 88888888888… on"),
        ("1 2 3 / 4 5 5 / 7 _ 8", "Tile 5 appears 2 times, tile 6 is missing."),
        ("1 2 3 / 4 5 _ / 7 _ 8", "The gap appears 2 times, tile 6 is missing."),
        ("1 2 3 / 4 5 6 / 7 _ 9", "Tile 8 is missing."),
        ("1 2 3 / 4 5 6 / 7 8 9 / 9", "The board has no gap"),
        ("1 2 3 / 4 5 6 / 7 _ 9 / 8", "tile 8 is in the pocket, and only tile 9 can be there"),
        ("1 2 3 / 4 5 6 / 9 7 8 / _", "tile 9 must be in the corner"),
        ("1 2 3 4 / 5 6 7 8 / 9 10 11 12 / 13 15 14 _", "swap tiles 14 and 15."),
    ],
    ids=lambda text: text[:30],
)
def test_a_refusal_says_what_is_wrong(text, complaint):
    with pytest.raises(BadBoard) as refusal:
        parse_board(text)
    assert complaint in str(refusal.value)


def test_fuzzed_text_gives_a_solvable_board_or_a_short_refusal():
    rng, boards = random.Random(0), 0
    scraps = [*"0123456789 /,;|_[]\n-.x²½٣９\0\ud800\u200b🙂", "", "99", "1e3", "9" * 5000]
    samples = [str(wander(size, 30, rng)[0]) for size in SIZES] + ["123456708", "[1,2,3]", ""]
    for _ in range(4000):
        text = list(rng.choice(samples))
        for _ in range(rng.randint(1, 4)):
            start = rng.randint(0, len(text))
            text[start : start + rng.randint(0, 2)] = [rng.choice(scraps)]
        try:
            board = parse_board("".join(text))
        except BadBoard as refusal:
            assert str(refusal).isprintable()
            assert 10 < len(str(refusal)) < 300
        else:
            boards += 1
            assert sorted(board.cells) == list(range(board.size**2 + 1))
            assert has_solvable_parity(board)
    assert boards > 50


def boards_in(text):
    def read(board):
        try:
            return str(parse_board(board))
        except BadBoard as refusal:
            return str(refusal)

    return list(map(read, split_boards(text.split("\n"))))


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\n\n"])
@pytest.mark.parametrize(
    "text",
    [
        "1 2 3 / 4 5 6 / 7 _ 8",
        "123 456 708",
        "1 2 3\n4 5 6\n7 _ 8",
        "1,2,3\n4,5,6\n7,0,8\n,,9",
        "1.0,2.0,3.0\n4.0,5.0,6.0\n,,\n7.0,0.0,8.0",
        "123\n456\n7_8",
        "[[1 2 3]\n [4 5 6]\n [7 0 8]]",
    ],
)
def test_boards_follow_each_other_on_lines_or_as_grids(text, line_end):
    solved = str(Board.solved(4))
    lines = [text, solved.replace(" / ", "\n"), text, solved]
    found = boards_in("\n".join(lines).replace("\n", line_end))
    assert found == ["1 2 3 / 4 5 6 / 7 _ 8 / 9", solved] * 2


def test_a_lone_cr_may_part_the_rows_of_a_board_on_one_line():
    assert boards_in("1 2 3 / 4 5 6\r/ 7 _ 8") == ["1 2 3 / 4 5 6 / 7 _ 8 / 9"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("my three boards", "'my' is neither"),
        ("1 2 3\n4 5\n6 7 _ 8", "Row 2 has 2 cells"),
        ("1 2 3\n4 five 6\n7 _ 8", "'five' is neither"),
        ("1 two 3\n4 5 6\n7 _ 8", "'two' is neither"),
        ("1 2 3\n4 5 6", "2 rows of 3 cells"),
    ],
)
def test_a_bad_grid_is_one_refusal_and_spoils_no_other_board(text, complaint):
    solved = str(Board.solved(3))
    refusal, board = boards_in(f"{text}\n{solved}")
    assert complaint in refusal and board == solved


def test_a_path_is_told_as_one_tile_a_move():
    assert tiles_of(Board.solved(3), "DRRD") == [9, 8, 7, 4]
