"""Boards, replies and scoreboards share a chat's calls, and all chats share the bot's."""

import asyncio

import pytest

from storage.schema import Chat, Slide
from tests.support.boards import assert_at_rest, deal, open_topic, shuttle, worst_lag
from tests.support.telegram import faults
from tests.support.telegram.flood import Window

pytestmark = pytest.mark.slow


async def answered(room, command, words, by):
    """In seconds."""
    asked = room.write(command, by)

    def answer():
        return next((m for m in room.messages if m.id > asked.id and words in m.text), None)

    return ((await room.telegram.until(answer)).at - asked.at) / 1000


async def test_every_command_is_answered_beside_a_busy_board(world, group):
    await deal(group)
    await group.send("/settings")
    panel = group.last
    playing = asyncio.create_task(shuttle(group, 45, every=2, by=world.bear))
    for _ in range(5):
        assert await answered(group, "/top", "Leaders", world.owl) <= 10.7
    for size in ("4×4", "5×5"):
        press = group.press(size, on=panel)
        await asyncio.sleep(10.7)
        assert press.answer.text == "Saved" and group.button(f"✓ {size}", panel)
    assert not playing.done()
    await playing
    await group.wait(2)
    assert worst_lag(group, world.rows(Slide)) <= 7.5
    assert not world.telegram.throttled
    assert_at_rest(group, moves=45)


async def test_a_command_that_comes_while_its_like_is_being_answered_is_answered_too(world, chat):
    world.telegram.inject(faults.held(1))
    for _ in range(2):
        chat.write("/top")
        await asyncio.sleep(0.5)
    await chat.wait(2)
    assert len(chat.messages) == 2


@pytest.mark.parametrize("last", ["/start", "/daily"])
async def test_one_persons_many_commands_give_way_to_anothers_and_are_all_answered(
    world, group, last
):
    await deal(group)
    playing = asyncio.create_task(shuttle(group, 40, every=2))
    before = len(group.messages)
    commands = ("/help", "/stats", "/privacy", "/forgetme", "/settings", "/stop", last)
    for command in commands:
        group.write(command, world.bear)
    await asyncio.sleep(1)
    assert await answered(group, "/top", "Leaders", world.owl) <= 10.7
    await playing
    assert len(group.messages) == before + len(commands) + 1


async def test_thirty_races_leave_a_board_its_calls_and_then_cost_none(world):
    forum = await world.group("forum")
    played = await deal(open_topic(forum, "Board"))
    rooms = [open_topic(forum, f"Race {number}") for number in range(30)]
    for room in rooms:
        room.write("/race harbour 60m", world.owl)
    playing = asyncio.create_task(shuttle(played, 20, every=2))
    await asyncio.sleep(5)
    assert await answered(played, "/top", "Leaders", world.bear) <= 10.7
    await playing
    await asyncio.sleep(120)
    assert worst_lag(played, world.rows(Slide)) <= 7.5
    assert all(room.messages for room in rooms)
    calls = len(world.telegram.writes())
    await asyncio.sleep(180)
    assert [call.method for call in world.telegram.writes()[calls:]] == ["deleteMessages"]  # /top


async def crowd(world, count):
    rooms = [world.private(world.telegram.add_user("Mole")) for _ in range(count)]
    await asyncio.gather(*map(deal, rooms))
    await asyncio.sleep(10)
    return rooms


async def test_sixty_players_stay_within_thirty_calls_a_second(world):
    world.telegram.limit = Window(30, 1)
    rooms = await crowd(world, 60)
    await asyncio.gather(*(shuttle(room, 10, every=1) for room in rooms))
    await asyncio.sleep(3)
    assert not world.telegram.throttled
    for room in rooms:
        assert worst_lag(room, world.rows(Slide, game_id=room.game.id)) <= 2.5
        assert_at_rest(room, moves=10)


async def test_no_chat_is_slowed_for_a_limit_on_the_whole_bot(world):
    await world.restart(calls_per_second=8)
    rooms = await crowd(world, 12)
    world.telegram.limit = Window(6, 1)
    await asyncio.gather(*(shuttle(room, 10, every=1) for room in rooms))
    await asyncio.sleep(8)
    assert 0 < len(world.telegram.throttled) <= 15
    assert not any(chat.slowdown for chat in world.rows(Chat))
    for room in rooms:
        assert_at_rest(room, moves=10)


async def test_a_button_that_posts_does_so_once_a_minute(world, group):
    label = "📅"
    await asyncio.sleep(60)
    pressed, _ = group.button(label)
    world.telegram.calls.clear()

    def posts():
        return sum(call.method.startswith("send") for call in world.telegram.writes())

    toasts = [await group.tap(label, by, pressed) for by in (world.fox, world.owl) * 5]
    assert ["just posted" in toast for toast in toasts] == [False] + [True] * 9
    assert posts() == 1
    await asyncio.sleep(30)
    await group.tap(label, on=pressed)
    assert posts() == 2
