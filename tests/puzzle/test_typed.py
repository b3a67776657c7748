import random
from collections import Counter

import pytest

from bot.puzzle.board import SIZES, Arrow, Board, NoSuchTile, NothingToSlide, NotInLine
from bot.puzzle.notation import read_board, tiles_of
from bot.puzzle.typed import MOST_TYPED, BadMove, NotMoves, TooManyMoves, parse_moves
from tests.puzzle.oracles import wander

BOARD = read_board("2 3 1 / 4 5 6 / 7 8 9 / _")


@pytest.mark.parametrize(
    "text",
    [
        "9 7 4",
        "9,7,4",
        " 9, 7;\n4. ",
        "9-7-4",
        "974",
        "9↓ 7→ 4↓",
        "💡9⬇️7➡️4⬇️!",
        "９，７、４",
        "9️⃣7️⃣4️⃣",
        "٩ ٧ ٤",
        "d r2 d",
        "DR2D",
        "ｄ　Ｒ２　ｄ",
        "⬇️➡️2⬇️",
        "↓ →2 ↓",
        "👇🏽👉2️⃣👇",
        "\u200ed 7 ⬇",
    ],
)
def test_slides_may_be_typed_in_many_ways(text):
    assert parse_moves(text, BOARD) == ["D", "RR", "D"]


def test_each_arrow_is_a_slide_of_its_own():
    assert parse_moves("DRR", BOARD) == ["D", "R", "R"]


def test_a_letter_after_a_tile_is_a_slide_of_its_own():
    assert parse_moves("9R2", BOARD) == ["D", "RR"]
    assert parse_moves("98d", BOARD) == ["D", "R", "D"]


def test_on_larger_boards_digits_belong_together():
    assert parse_moves("16 13", Board.solved(4).play("DRDLUU")) == ["D", "RRR"]


@pytest.mark.parametrize(
    "text", ["", " ", "hello", "good luck", "...", "9 then 8", "r0", "-5", "🙂", "/board", "d?"]
)
def test_chatter_is_not_moves(text):
    with pytest.raises(NotMoves):
        parse_moves(text, BOARD)


@pytest.mark.parametrize(
    ("text", "number", "word", "reason"),
    [
        ("9 8 1 77", 3, "1", NotInLine(1)),
        ("98１", 3, "１", NotInLine(1)),
        ("9 10", 2, "10", NoSuchTile(10)),
        ("0", 1, "0", NoSuchTile(0)),
        ("d r3", 2, "r3", NothingToSlide(Arrow.RIGHT)),
        ("⬇️⬅️", 2, "⬅️", NothingToSlide(Arrow.LEFT)),
        pytest.param("d" + "9" * 5000, 1, "d9999999999…", NothingToSlide(Arrow.DOWN), id="long"),
    ],
)
def test_the_first_move_that_fails_is_named_as_typed(text, number, word, reason):
    with pytest.raises(BadMove) as refusal:
        parse_moves(text, BOARD)
    assert refusal.value == BadMove(number, word, reason)


def test_no_move_may_follow_the_win():
    board = Board.solved(3).play("DR")
    assert parse_moves("8 9", board) == ["L", "U"]
    with pytest.raises(BadMove) as refusal:
        parse_moves("8 9 9", board)
    assert refusal.value == BadMove(3, "9", None)


def test_there_is_a_limit():
    assert len(parse_moves("9" * MOST_TYPED, BOARD)) == MOST_TYPED
    with pytest.raises(TooManyMoves):
        parse_moves("9" * (MOST_TYPED + 1), BOARD)


@pytest.mark.parametrize("size", SIZES)
def test_a_path_typed_as_tiles_or_arrows_is_that_path(size):
    start = Board.solved(size).play("DRDLUU")
    _, path = wander(size, 60, random.Random(size), turns_back=False)
    assert parse_moves(" ".join(map(str, tiles_of(start, path))), start) == list(path)
    assert parse_moves(path.lower(), start) == list(path)


def test_fuzzed_text_gives_legal_slides_or_a_refusal():
    rng, outcomes = random.Random(0), Counter()
    scraps = [*"0123456789LUDRludr   ,.-↓➡\ufe0f\u20e3🏽²½⑩٣９０ß\0\ud800\u200b", "10" * 2500]
    boards = [wander(size, 30, rng)[0] for size in SIZES]
    for _ in range(5000):
        text, board = "".join(rng.choices(scraps, k=rng.randint(0, 5))), rng.choice(boards)
        try:
            paths = parse_moves(text, board)
        except BadMove as refusal:
            outcomes["refused"] += 1
            assert 0 < len(refusal.word) <= 12
            assert refusal.word.removesuffix("…") in text
        except (NotMoves, TooManyMoves):
            outcomes["chatter"] += 1
        else:
            outcomes["played"] += 1
            assert all(len(set(path)) == 1 for path in paths)
            assert board.play("".join(paths)).is_solvable
    assert min(outcomes[kind] for kind in ("refused", "chatter", "played")) > 100
