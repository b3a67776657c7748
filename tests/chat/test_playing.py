import asyncio
import re

import pytest

from bot.puzzle.board import SIZES
from storage.schema import Slide
from tests.support.pixels import difference
from tests.support.world import NEAR_THE_END

DEALT = "4 1 3 / 7 2 5 / 8 6 9 / _"


@pytest.fixture
async def chat(chat):
    await chat.start_game("reef", position=DEALT)
    return chat


async def test_a_tile_pushes_those_between_and_undo_takes_the_whole_slide_back(world, chat):
    assert await chat.tap(3) == "9 5 3 ↓ · 3 moves"
    assert str(chat.pictured) == "4 1 _ / 7 2 3 / 8 6 5 / 9"
    assert await chat.tap("↩️") == "↩️ 3 5 9 ↑ · 0 moves"
    assert str(chat.pictured) == DEALT
    assert await chat.tap("↩️") == "Nothing to undo."
    assert [slide.path for slide in world.rows(Slide)] == ["DDD", "UUU"]


async def test_an_impossible_move_says_why_and_costs_nothing(chat):
    game, calls = chat.game, len(chat.telegram.writes())
    assert await chat.tap(4) == "4 isn’t in the gap’s row or column."
    assert await chat.tap("⬆️") == "No tile can slide ↑ into the gap."
    assert "No tile here" in await chat.tap("·")
    assert (chat.game, len(chat.telegram.writes())) == (game, calls)


async def test_only_the_same_tile_within_half_a_second_is_a_double_tap(chat):
    nine = chat.button(9)
    presses = []
    for pause in (0.4, 0.2, 0):
        presses.append(chat.telegram.tap(chat.user, *nine))
        await asyncio.sleep(pause)
    presses += [chat.press(label) for label in ("⬇️", "⬇️", "↩️", "↩️")]
    await chat.wait()
    assert [press.answer.text for press in presses] == [
        "9 ↓ · 1 move",
        "Double tap: 9 moved once.",
        "9 ↑ · 2 moves",
        "9 ↓ · 3 moves",
        "5 ↓ · 4 moves",
        "↩️ 5 ↑ · 3 moves",
        "↩️ 9 ↑ · 2 moves",
    ]


async def test_the_keyboard_mirrors_the_grid_and_marks_what_can_slide(chat):
    assert chat.board.labels == [
        ["4", "1", "3↓"],
        ["7", "2", "5↓"],
        ["8", "6", "9↓"],
        ["↩️", "💡", "·"],
        ["⬅️", "⬆️", "⬇️", "➡️", "⋯"],
    ]
    coloured = [key["text"] for row in chat.board.content.keyboard for key in row if "style" in key]
    assert coloured == ["3↓", "5↓", "9↓"]


@pytest.mark.parametrize("size", SIZES)
async def test_rows_keep_their_shape_and_show_every_tile_that_can_slide(world, size):
    chat = world.private(world.owl)
    await chat.start_game(f"{size} hard")
    shape = list(map(len, chat.board.labels))
    for arrow in ("⬇️", "⬇️", "➡️"):
        await chat.tap(arrow)
        board = chat.position
        shown = {int(digits) for digits in re.findall(r"\d+", str(chat.board.labels))}
        tiles = set(range(1, size**2 + 1))
        assert shown == (tiles if size <= 4 else {tile for tile in tiles if board.path_of(tile)})
        assert list(map(len, chat.board.labels)) == shape
    if size > 4:
        await chat.tap("🔢")
        assert len(chat.board.labels) == size + 2
        await chat.tap("🔢")
        assert list(map(len, chat.board.labels)) == shape


async def test_the_caption_explains_the_pocket_before_the_first_move_and_the_last(chat):
    assert chat.board.text == "Reef · 3×3 · 0 moves\nSlide 9 down into the pocket"
    await chat.arrange(NEAR_THE_END)
    assert "pocket" not in chat.board.text
    await chat.tap(8)
    assert chat.board.text == "Reef · 3×3 · 1 move\nSlide 9 up out of the pocket"


@pytest.mark.parametrize("typed", ["9 8 7", "DRRD", "d r2 d", "⬇️➡️➡️⬇️", "９，８，７"])
async def test_moves_can_be_typed(chat, typed):
    await chat.send(typed)
    assert chat.boards == [chat.last]
    assert (str(chat.pictured), chat.game.moves) == ("4 1 3 / _ 2 5 / 7 8 6 / 9", 4)


async def test_typed_moves_apply_whole_or_not_at_all(chat):
    assert await chat.send("9 6 4 77") == (
        "Move 3, “4”, fails.\n4 isn’t in the gap’s row or column.\nNothing was moved."
    )
    assert "There is no tile 10" in await chat.send("9 10")
    assert "too many moves" in await chat.send("DU" * 600)
    assert chat.game.revision == 0
    await chat.send("/stop")
    assert await chat.send("DRU") == "No game is going here."


async def test_the_goal_comes_as_its_own_message(chat):
    rows = chat.board.labels
    await chat.tap("⋯")
    assert len(chat.board.labels) == len(rows)
    await chat.tap("Goal")
    await chat.wait()
    assert chat.last is not chat.board
    assert difference(chat.last.file.data, chat.square) < 2
    assert chat.board.labels == rows


async def test_the_shuffle_can_be_watched_again_without_losing_moves(chat):
    await chat.tap(9)
    await chat.tap("⋯")
    await chat.tap("Watch")
    assert chat.board.file.kind == "animation"
    await chat.watch_shuffle()
    assert chat.pictured == chat.position
    assert chat.game.moves == 1


async def test_a_deal_can_be_started_over(chat):
    await chat.tap("⋯")
    assert await chat.tap("Restart") == "This is the starting position."
    deal, old_board, old_button = chat.deal.id, chat.board, chat.board.button("9↓")
    await chat.tap(9)
    await chat.tap("⋯")
    await chat.tap("Restart")
    assert chat.game.moves == 1
    await chat.tap("Start over")
    late = chat.telegram.tap(chat.user, old_board, old_button)
    await chat.wait(2)
    assert late.answer.text == "That game is over."
    assert (chat.deal.id, str(chat.pictured), chat.game.moves) == (deal, DEALT, 0)
    assert len(chat.boards) == 1


async def test_a_menu_in_a_group_leaves_the_arrows_and_closes_by_itself(world, group):
    await group.start_game()
    rows = len(group.board.labels)
    assert "🔄 Restart" in await group.tap("⋯", by=world.owl)
    assert "Its starter or an admin" in await group.tap("🔄", by=world.owl)
    assert "1 move" in await group.tap("⬇️", by=world.bear)
    await group.tap("⋯")
    await group.tap("🔄")
    assert "⬇️" in group.board.labels[-1] and len(group.board.labels) == rows
    await asyncio.sleep(15)
    assert "↩️" in group.board.labels[-2]
