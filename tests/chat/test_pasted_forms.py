"""Positions that are pasted after /newgame as other programs write them."""

import re

import pytest

from bot.puzzle.board import Board
from storage.schema import Game
from tests.support.pastes import FORMS, grid_of

NEAR_THE_END = Board.solved(3).play("DR")


@pytest.mark.parametrize("size", [3, 6])
@pytest.mark.parametrize("words", ["numbers\n{}", "{} reef, please", "{tiles}\n{}\n{size}x{size}"])
@pytest.mark.slow
async def test_every_form_starts_its_position(chat, size, words):
    for number, (name, form) in enumerate(FORMS.items()):
        board = Board.solved(size).play("DDR" if number % 2 else "DRD")
        await chat.world.skip_days(0.05)
        await chat.start_game(words.format(form(grid_of(board)), size=size, tiles=size**2 - 1))
        assert chat.position.with_pocket() == board, (name, chat.last.text)
        assert chat.position.has_pocket == ("reef" in words)


@pytest.mark.parametrize(
    "words", ["1 2 3 4 5 6 7 9 8", "3 by 3 123456798", "reef: 1,2,3,4,5,6,7,,8!", "3 123 456 7_8"]
)
async def test_the_words_beside_a_position_are_not_taken_for_its_cells(chat, words):
    await chat.start_game(words)
    assert chat.position == NEAR_THE_END


async def test_a_refusal_names_its_cause(world, chat):
    for words, cause in {
        "4x4:1,2,3,4,5,6,7,0,8": "is 3×3, not 4×4",
        "15 1 2 3 / 4 5 6 / 7 _ 8": "is 3×3, not 4×4",
        "4x3:1,2,3,4,5,6,7,8,9,10,0,11": "must be square",
        "1 2 3\n4 5 6\n7 8": "where the gap is",
        "1 2 3 / 4 5 6 / 7 9 8 / _": "only 9 can enter",
        "1 2 3 / 4 five 6 / 7 _ 8": "'five' is neither",
        "1 2 3 / 4 5 6 / 7 _ 8 " + "please " * 40: "too long",
    }.items():
        assert cause in await chat.send(f"/newgame {words}")
    assert not world.rows(Game)


@pytest.mark.parametrize("position", ["2 1 3 4 5 6 7 9 8", "3 1 2 / 5 4 6 / 7 8 9 / _"])
async def test_the_advised_swap_gives_a_game(world, chat, position):
    first, second = re.findall(r"\d+", await chat.send(f"/newgame {position}"))
    await chat.start_game(position.translate(str.maketrans(first + second, second + first)))
    assert world.rows(Game)
