import asyncio
import re

import pytest

from bot.puzzle import exact
from bot.puzzle.board import SIZES, cancel
from bot.puzzle.notation import read_board
from storage.schema import Deal, Record, Total
from tests.support.boards import slow_solver
from tests.support.pixels import difference
from tests.support.virtual_time import until_quiet
from tests.support.world import NEAR_THE_END


async def hint(room, by=None):
    """Take a hint on the shortest path, and return its tile and the moves that are left."""
    tile, left = re.match(
        r"💡 Move (\d+) . · (\d+) moves? to go", await room.confirm("💡", by)
    ).groups()
    return int(tile), int(left)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.slow
async def test_following_hints_wins_in_as_many_moves_as_the_first_said(chat, size):
    await chat.use_shortest_hints()
    await chat.start_game(f"{size} {'hard' if size == 3 else 'easy'}")
    _, promised = await hint(chat)
    board, light = chat.board, chat.board.button("💡")
    for left in range(promised, 0, -1):
        press = chat.telegram.tap(chat.user, board, light)
        await asyncio.sleep(0.3)
        tile = re.match(rf"💡 Move (\d+) . · {left} move", press.answer.text)[1]
        chat.telegram.press(chat.user, board, f"game:{chat.game.id}:tile:0:{tile}")
    await chat.wait(2)
    assert f"Solved in {promised} moves" in board.text
    assert "💡 Assisted" in board.text


async def test_a_private_hint_marks_the_button_and_the_tile_until_the_next_move(chat):
    await chat.use_shortest_hints()
    await chat.start_game(position=NEAR_THE_END)
    unmarked = chat.board.file.data
    assert await hint(chat) == (8, 2)
    assert chat.board.button("💡8")["style"] == "success"
    assert difference(chat.board.file.data, unmarked) > 0.2
    await chat.tap(8)
    assert "💡9" not in str(chat.board.labels)


async def test_a_slow_hint_says_to_ask_again_and_fits_the_board_as_it_then_stands(chat):
    await chat.use_shortest_hints()
    await chat.start_game("4")
    await chat.tap("💡")
    with slow_solver(6):
        press = chat.press("💡")
        await asyncio.sleep(2.3)
        assert "Ask again" in press.answer.text
        assert press.answer.at - press.at <= 2200
        await chat.tap("⬇️")
        await chat.tap("➡️")
        await asyncio.sleep(2)
        tile, left = await hint(chat)
    assert chat.position.path_of(tile) == chat.game.plan[0]
    assert len(chat.game.plan) == left
    assert chat.position.play(chat.game.plan).is_solved


@pytest.mark.slow
async def test_twenty_large_hints_delay_no_other_toast(world, chat):
    await chat.start_game()
    rooms = [world.private(world.telegram.add_user("Mole")) for _ in range(20)]
    for room in rooms:
        await room.send("/settings")
        await room.tap("Shuffle animation")
        await room.tap("Hints")
        await room.send("/newgame 6 easy reef")
    with slow_solver(3):
        asked = [room.press("💡") for room in rooms]
        await asyncio.sleep(0.5)
        press = chat.press("⬇️")
        await until_quiet()
        assert press.answer
        assert not any(each.answer for each in asked)
        await asyncio.sleep(70)
    assert all(room.position.play(room.game.plan).is_solved for room in rooms)


async def test_par_comes_after_the_first_move_and_a_win_does_not_wait_for_it(world, chat):
    await chat.start_game("4 easy")
    assert chat.deal.par is None
    with slow_solver(60):
        moves = await chat.solve()
        assert "Solved" in chat.board.text
        assert "Par" not in chat.board.text
        await asyncio.sleep(60)
    assert chat.deal.par == moves <= len(cancel(chat.deal.path))
    assert f"⭐⭐⭐ Par {moves}" in chat.board.text
    assert world.rows(Record)[0].best_moves_par == moves


@pytest.mark.parametrize(
    ("typed", "verdict"),
    [
        ("8 9", "⭐⭐⭐ Par 2: the fewest possible!"),
        ("8 8 8 9", "⭐⭐ Par 2"),
        ("8 8 8 8 8 8 8 9", "⭐ Par 2"),
    ],
)
async def test_a_win_is_measured_against_par(chat, typed, verdict):
    await chat.start_game(position=NEAR_THE_END)
    assert (await chat.send(typed)).splitlines()[1] == verdict


async def test_fewest_is_claimed_only_where_it_is_proven(chat):
    await chat.start_game("5 hard")
    moves = len(chat.solution)
    await chat.send(chat.solution)
    await chat.wait()
    assert chat.board.text.splitlines()[1] == f"⭐⭐⭐ Par {moves}"


async def test_giving_up_is_confirmed_and_shows_the_way(world, group):
    await group.start_game()
    await group.tap("⋯")
    assert "Its starter or an admin" in await group.tap("🏳", by=world.owl)
    await group.tap("🏳")
    assert group.game.status == "playing"
    assert "Its starter or an admin" in await group.tap("see the solution", by=world.owl)
    await group.tap("see the solution")
    await group.wait()
    assert group.board.file.kind == "animation"
    assert f"{exact.distance(read_board(group.deal.board))} moves" in group.board.text
    await group.tap("Play again")
    assert group.game.status == "playing"


async def test_a_solve_of_two_thousand_moves_has_a_small_replay(chat):
    await chat.start_game(position=NEAR_THE_END)
    for typed in ("7 7 " * 250, "7 7 " * 250, "7 7 " * 500, "8 9"):
        await chat.send(typed)
    await chat.tap("Replay")
    assert chat.last.text == f"🎞 Replay · 2002 moves\nStart: {NEAR_THE_END}"
    assert chat.last.file.kind == "animation"
    assert chat.last.file.size < 5_000_000


async def test_a_hint_marks_its_taker_for_good_and_costs_the_others_nothing(world, group):
    await group.start_game(position="1 2 3 / 4 5 6 / _ 7 8 / 9")
    await group.tap("💡", by=world.owl)
    assert (await group.tap("💡", by=world.owl)).startswith("💡 Move 7 ←")
    await group.tap(7, by=world.owl)
    await group.tap("↩️", by=world.owl)
    await group.tap(7, by=world.owl)
    await group.solve(by=world.fox)
    assert "Fox: 2 (+7) · Owl: 1 💡" in group.board.text
    assert [total.points for total in world.rows(Total, period="all")] == [7]


async def test_starting_over_does_not_wash_a_hint_off(world, chat):
    await chat.start_game(position=NEAR_THE_END)
    await chat.confirm("💡")
    await chat.tap(7)
    await chat.tap("⋯")
    await chat.tap("Restart")
    await chat.tap("Start over")
    await chat.solve()
    assert "💡 Assisted" in chat.board.text
    assert len(world.rows(Deal)) == 1
