"""The host's clock steps back."""

import asyncio

import pytest

from storage.schema import Record
from tests.support.boards import assert_at_rest, deal, shuttle
from tests.support.world import NEAR_THE_END

pytestmark = pytest.mark.slow

HOUR = 3600


@pytest.fixture(params=["running", "down"])
def step_back(request, world):
    async def step():
        if request.param == "down":
            await world.stop()
        world.step_clock_back(HOUR)
        if request.param == "down":
            await world.start()

    return step


async def test_boards_and_replies_go_on(world, group, step_back):
    await deal(group)
    await shuttle(group, 2, every=0.1)  # the second waits to be drawn
    await step_back()
    await asyncio.sleep(20)
    assert_at_rest(group, moves=2)
    assert "Leaders" in await group.send("/top")
    assert [await group.tap(9) for _ in range(2)] == ["9 ↓ · 3 moves", "9 ↑ · 4 moves"]
    assert_at_rest(group, moves=4)
    assert not world.telegram.throttled


async def test_a_race_keeps_its_length_and_ranks_only_known_times(world, group, step_back):
    await group.send("/race easy 1m")
    scoreboard, owl = group.last, await group.follow_link(by=world.owl)
    await asyncio.sleep(20)
    await step_back()
    await asyncio.sleep(10)
    assert "ends at 11:01" in scoreboard.text
    await owl.solve()
    assert "No time" in owl.board.text and "Unranked: races rank by time" in owl.board.text
    await (await group.follow_link(by=world.bear)).solve()
    await asyncio.sleep(40)
    assert "The race is over" in group.last.text
    assert "🥇 Bear" in group.last.text and "Owl" not in group.last.text


@pytest.mark.parametrize("seconds", [0.5, 30, HOUR])
async def test_a_win_right_after_a_step_has_no_time_and_the_next_has(world, chat, seconds):
    await chat.start_game(position=NEAR_THE_END)
    await chat.tap(8)
    await asyncio.sleep(60)
    world.step_clock_back(seconds)
    await chat.tap(9)
    await chat.wait(10)
    assert chat.board.text.startswith("🎉 Solved in 2 moves\n") and "No time" in chat.board.text
    assert [(each.solves, each.best_time) for each in world.rows(Record)] == [(1, None)]
    await chat.start_game(position=NEAR_THE_END)
    await chat.solve(pause=2)
    assert world.rows(Record)[0].best_time == 2000


async def test_a_step_shorter_than_the_game_is_noticed_across_a_restart(world, chat):
    await chat.start_game(position=NEAR_THE_END)
    await chat.tap(7)
    await asyncio.sleep(63)
    await chat.tap(7)
    await world.stop()
    world.step_clock_back(4)
    await world.start()
    await chat.solve()
    await chat.wait(5)
    assert "No time" in chat.board.text and world.rows(Record)[0].best_time is None


async def test_a_restart_alone_leaves_a_game_its_time(world, chat):
    await chat.start_game(position=NEAR_THE_END)
    await chat.tap(8)
    await world.restart(down_for=10)
    await chat.tap(9)
    assert world.rows(Record)[0].best_time == 11_100


async def test_the_daily_still_ranks_by_moves_but_an_unknown_time_wins_no_tie(world, group):
    await group.send("/daily")
    scoreboard, owl = group.last, await group.follow_link(by=world.owl)
    await asyncio.sleep(5)
    world.step_clock_back(5)
    await owl.solve()
    await (await group.follow_link(by=world.bear)).solve(pause=1)
    await group.wait(3)
    assert (
        "🥇 Bear" in scoreboard.text
        and f"🥈 Owl · {owl.game.moves} moves\n" in scoreboard.text + "\n"
    )


async def test_a_turn_still_runs_out(world, group, step_back):
    await group.start_game("turns")
    await group.tap("🙋", by=world.owl)
    assert "👉 Fox" in group.board.text
    await step_back()
    await asyncio.sleep(85)
    assert "👉 Owl" in group.board.text


async def test_a_budget_still_comes_back(world, chat):
    await deal(chat)
    await shuttle(chat, 101, every=0)
    await chat.wait()
    world.step_clock_back(HOUR)
    await asyncio.sleep(11)
    assert "Too fast" not in await chat.tap("💡")
