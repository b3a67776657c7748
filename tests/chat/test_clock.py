"""The host's clock steps back an hour."""

import asyncio

import pytest

from bot.play import state
from tests.support.boards import assert_at_rest, deal, shuttle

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


async def test_a_race_and_its_racers_keep_their_time(world, group, step_back):
    await group.send("/race easy 1m")
    card, owl = group.last, await group.follow_link(by=world.owl)
    await asyncio.sleep(20)
    await step_back()
    await asyncio.sleep(10)
    assert "ends at 11:01" in card.text
    await owl.solve()
    assert 20_000 < state.time_taken(owl.game) < 35_000
    await asyncio.sleep(40)
    assert "The race is over" in group.last.text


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
