import asyncio
from itertools import pairwise
from random import Random

import pytest

from storage.schema import Slide
from tests.support.boards import (
    assert_at_rest,
    busiest_minute,
    deal,
    drawings,
    open_topic,
    shuttle,
    worst_lag,
)
from tests.support.telegram import faults
from tests.support.telegram.flood import Bucket, Window
from tests.support.world import NEAR_THE_END


def gaps(room, since=0, until=float("inf")):
    times = [at for at, _ in drawings(room) if since <= at <= until]
    return [later - earlier for earlier, later in pairwise(times)]


async def repeat(room, text, times, every, by=None):
    for _ in range(times):
        room.write(text, by)
        await asyncio.sleep(every)


@pytest.mark.slow
async def test_four_players_tap_120_times_a_minute_for_five_minutes(world, group):
    await deal(group)
    world.telegram.latency = 0.2
    rng, presses = Random(1), []
    for _ in range(600):
        player = rng.choice([world.fox, world.owl, world.bear, world.hare])
        presses.append(group.press(rng.choice(["⬅️", "⬆️", "⬇️", "➡️"]), player))
        await asyncio.sleep(0.5)
    await asyncio.sleep(60)
    slides = world.rows(Slide)
    assert all(press.answer.text and press.answer.at == press.at for press in presses)
    assert len(slides) > 30
    assert len({slide.player_id for slide in slides}) == 4
    assert not world.telegram.throttled
    assert worst_lag(group, slides) <= 4
    assert_at_rest(group, moves=len(slides))


@pytest.mark.slow
async def test_100_quick_taps_in_a_group_stay_within_20_calls_a_minute(world, group):
    await deal(group)
    await shuttle(group, 100, every=0.7)
    await group.wait()
    assert busiest_minute(world.telegram.writes(group.chat)) <= 20
    assert_at_rest(group, moves=100)


async def test_a_private_board_is_never_more_than_a_second_and_a_half_behind(world, chat):
    await deal(chat)
    world.telegram.latency = 0.2
    await shuttle(chat, 60, every=0.3)
    await chat.wait(2)
    assert worst_lag(chat, world.rows(Slide)) <= 1.5
    assert not world.telegram.throttled
    assert_at_rest(chat, moves=60)


async def test_a_tap_in_a_quiet_chat_is_drawn_at_once(chat, group):
    for room in (chat, group):
        await deal(room)
        (press,) = await shuttle(room, 1, every=0.01)
        assert drawings(room)[-1] == (press.at, 1)


async def test_several_boards_share_a_chats_turns_evenly(world):
    forum = await world.group("forum")
    rooms = [await deal(open_topic(forum, name)) for name in "ABC"]
    began = world.clock()
    await asyncio.gather(
        *(shuttle(room, 45 // pace, pace) for room, pace in zip(rooms, (1, 3, 5), strict=True))
    )
    turns = [len(gaps(room, began)) for room in rooms]
    assert min(turns) >= 3 and max(turns) - min(turns) <= 1
    assert not world.telegram.throttled


async def test_a_tighter_limit_is_waited_out_slows_only_that_chat_and_is_forgotten(world, chat):
    other = await deal(world.private(world.owl))
    await deal(chat)
    chat.chat.limit = Window(6, 30)
    await asyncio.gather(shuttle(chat, 44, every=1), shuttle(other, 20, every=1.1))
    (refused,) = world.telegram.throttled
    resumed = next(call for call in world.telegram.writes(chat.chat) if call.at > refused.at)
    assert resumed.at - refused.at == 1000 * int(refused.error.rpartition(" ")[2])
    assert set(gaps(chat, since=resumed.at)) == {3550}
    assert worst_lag(other, world.rows(Slide, game_id=other.game.id)) == 0

    chat.chat.limit = Bucket(per_second=1, burst=5)
    await asyncio.sleep(300)
    recovered = world.clock()
    await shuttle(chat, 8, every=0.5)
    await chat.wait()
    assert set(gaps(chat, since=recovered)) == {1050}
    assert_at_rest(chat, moves=52)


async def test_a_limit_that_only_holds_calls_sets_the_pace_by_itself(world, chat):
    await deal(chat)
    chat.chat.limit, began = Bucket(per_second=1 / 3, burst=1), world.clock()
    await shuttle(chat, 20, every=1)
    await asyncio.sleep(6)
    assert {call.status for call in world.telegram.throttled} == {200}
    assert set(gaps(chat, since=began)) == {3000}
    assert_at_rest(chat, moves=20)


async def test_a_slow_link_is_not_taken_for_a_flood(world, chat):
    await deal(chat)
    world.telegram.latency, began = 2.1, world.clock()
    await shuttle(chat, 20, every=1)
    await asyncio.sleep(5)
    assert set(gaps(chat, since=began)) == {2100}
    assert_at_rest(chat, moves=20)


async def test_an_animation_that_is_slow_to_upload_does_not_slow_the_game(world, chat):
    world.telegram.inject(faults.held(3), on="sendAnimation")
    await chat.start_game("easy")
    await chat.wait(3)
    began = world.clock()
    await shuttle(chat, 8, every=0.5)
    assert set(gaps(chat, since=began)) == {1050}


async def test_a_flood_wait_outlasts_a_restart(world, chat):
    await deal(chat)
    world.telegram.inject(faults.flooded(40))
    (press,) = await shuttle(chat, 1, every=1)
    await world.restart()
    await asyncio.sleep(45)
    assert drawings(chat)[-1] == (press.at + 40_000, 1)


@pytest.mark.parametrize("every", [0, 0.5])
@pytest.mark.parametrize("command", ["/help", "/newgame"])
@pytest.mark.slow
async def test_fifty_commands_neither_starve_the_board_nor_pile_up(world, group, command, every):
    await deal(group)
    await asyncio.gather(shuttle(group, 26, every=1), repeat(group, command, 50, every, world.owl))
    await group.wait(2)
    assert worst_lag(group, world.rows(Slide)) <= 7.5
    assert 1 <= len(group.messages) - 2 <= 6  # beside the hello and the board
    assert not world.telegram.throttled
    assert_at_rest(group, moves=26)


@pytest.mark.parametrize(
    ("command", "least", "lag"), [("/newgame harbour", 1, 11), ("/board", 4, 8)]
)
@pytest.mark.slow
async def test_fifty_new_boards_in_one_topic_leave_another_its_share(world, command, least, lag):
    """The new games run out of budget, and saying so takes a call too."""
    forum = await world.group("forum")
    played, noisy = await deal(open_topic(forum, "A")), await deal(open_topic(forum, "B"))
    world.telegram.calls.clear()
    await asyncio.gather(shuttle(played, 25, every=1), repeat(noisy, command, 50, every=0.5))
    await played.wait(3)
    assert worst_lag(played, world.rows(Slide)) <= lag
    assert len(drawings(noisy)) >= least and len(noisy.boards) == 1
    assert not world.telegram.throttled
    assert_at_rest(played, moves=25)


async def test_presses_on_old_and_finished_boards_get_a_toast_and_post_nothing(world, group):
    await deal(group)
    replaced = group.button("⬇️")
    await deal(group)
    await group.arrange(NEAR_THE_END)
    finished = group.button("⬇️")
    await group.solve()
    await asyncio.sleep(10)
    calls = len(world.telegram.writes())
    presses = [world.telegram.tap(world.owl, *old) for old in (replaced, finished) * 10]
    await group.wait(2)
    assert {press.answer.text for press in presses} == {"That game is over."}
    assert len(world.telegram.writes()) == calls


async def test_a_script_meets_the_tap_limit_and_is_told_so(chat):
    await deal(chat)
    await asyncio.sleep(10)
    presses = await shuttle(chat, 104, every=0)
    await asyncio.sleep(10)
    assert ["Too fast" in press.answer.text for press in presses] == [False] * 100 + [True] * 4
    await chat.tap("⬇️")
    assert_at_rest(chat, moves=101)
