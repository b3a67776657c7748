import asyncio
import math

import pytest

from storage.schema import Seat
from tests.support.telegram import faults
from tests.support.world import Room


@pytest.fixture
async def group(world, group):
    """Fox is up, with the pocket filled and a turn's clock just started; Owl and Bear follow."""
    await group.start_game("turns")
    await group.tap("⬇️")
    for player in (world.owl, world.bear):
        assert "You’re in" in await group.tap("🙋", by=player)
    return group


def status(group):
    return group.board.text.splitlines()[1]


def nudges(group):
    return [message for message in group.messages if "your turn" in message.text]


async def play_turn(group, player):
    """Returns the last toast."""
    for _ in range(3):
        toast = await group.tap("⬅️" if group.position.tile_for("L") else "➡️", by=player)
    return toast


async def test_each_gets_three_slides_in_order(world, group):
    assert status(group) == "👉 Fox is up · 2 waiting"
    assert await group.tap("➡️", by=world.bear) == "It’s Fox’s go. You’re number 2 in the queue."
    assert (await play_turn(group, world.fox)).endswith("next player’s go")
    assert status(group) == "👉 Owl is up · 2 waiting"
    assert await group.tap("➡️", by=world.fox) == "It’s Owl’s go. You’re number 2 in the queue."
    assert (await group.tap("➡️", by=world.owl)).endswith("2 slides left")


async def test_players_leave_by_button_or_by_leaving_the_group(world, group):
    assert "Turn order: Fox, Owl, Bear" in await group.tap("⋯", by=world.hare)
    await group.tap("✖️")
    assert "You’ve left" in await group.tap("🙋")
    assert status(group) == "👉 Owl is up · 1 waiting"
    world.telegram.leave(world.owl, group.chat)
    await asyncio.sleep(600)
    assert status(group) == "👉 Bear is up · 🙋 to join"
    assert "You’re in" in await group.tap("🙋", by=world.bear)
    await group.tap("🙋", by=world.bear)
    assert status(group) == "Tap 🙋 to join"


async def test_an_idle_player_is_mentioned_once_then_skipped_then_dropped(world, group):
    await group.tap("🙋", by=world.bear)
    for after, note in (("1 waiting", "was skipped"), ("🙋 to join", "is out")):
        await play_turn(group, world.fox)
        await asyncio.sleep(55)
        assert status(group) == "👉 Owl is up · 1 waiting"
        (nudge,) = nudges(group)
        assert str(world.owl.id) in str(nudge.content.entities)
        await asyncio.sleep(10)
        assert status(group) == f"👉 Fox is up · {after}"
        assert note in nudge.text and group.messages[-2:] == [group.board, nudge]


async def test_a_turn_can_be_passed_and_its_mention_goes(world, group):
    await asyncio.sleep(35)
    assert nudges(group) and await group.tap("⏭", by=world.owl) == "It isn’t your go."
    assert await group.tap("⏭") == "Turn order: Owl, Bear, Fox"
    await group.wait(2)
    assert status(group) == "👉 Owl is up · 2 waiting" and not nudges(group)


async def test_an_outsider_cannot_end_a_game_in_the_middle_of_a_long_turn(world, group):
    await group.send("/settings")
    for _ in range(2):
        await group.tap("Time for a turn")
    await world.skip_days(1 / 30)
    assert "After 3h without a move" in await group.send("/newgame", by=world.hare)


async def test_when_all_are_idle_the_bot_goes_quiet_until_someone_taps(world, group):
    await asyncio.sleep(200)
    assert status(group).startswith("💤")
    assert group.last.text == "⏭ Bear ran out of time, and was skipped." and not nudges(group)
    calls = len(world.telegram.writes())
    await asyncio.sleep(900)
    assert [call.method for call in world.telegram.writes()[calls:]] == ["deleteMessages"]
    assert "2 moves" in await group.tap("➡️", by=world.bear)
    assert status(group) == "👉 Bear is up · 2 waiting"


async def test_the_limit_can_be_changed_or_switched_off(world, group):
    await group.send("/settings")
    await group.tap("Time for a turn: 1m")
    await asyncio.sleep(290)
    assert "Fox is up" in status(group)
    await asyncio.sleep(20)
    assert "Owl is up" in status(group)
    await group.tap("Time for a turn: 5m")
    await group.tap("Time for a turn: 1h")
    await world.skip_days(2)
    assert "Owl is up" in status(group)
    assert [nudge.text for nudge in nudges(group)] == ["Owl, it’s your turn!"]
    await group.tap("⏭", by=world.bear)
    assert "Bear is up" in status(group) and "Owl ran out" in group.last.text
    assert "once their go has lasted 10m" in await group.tap("⏭")
    await group.tap("➡️", by=world.bear)
    await asyncio.sleep(310)
    assert "Fox is up" in status(group)


@pytest.mark.parametrize("outage", ["ours", "Telegram's"])
async def test_nobody_loses_a_turn_to_downtime(world, group, outage):
    if outage == "ours":
        await world.restart(down_for=300)
    else:
        async with world.telegram.unreachable():
            await asyncio.sleep(300)
    await asyncio.sleep(50)
    assert "Fox is up" in status(group)
    await asyncio.sleep(60)
    assert "Owl is up" in status(group)


async def test_a_turn_is_not_timed_until_it_is_drawn(world, group):
    await group.tap("➡️")
    await group.tap("⬅️")
    broken = world.telegram.inject(faults.BAD_GATEWAY, on=faults.EDITS, times=math.inf)
    await group.tap("➡️")
    await asyncio.sleep(300)
    broken.stop()
    await asyncio.sleep(25)
    assert "Owl is up" in status(group)
    assert not any(seat.skips for seat in world.rows(Seat))


async def test_turns_go_on_in_a_topic_and_after_an_upgrade(world):
    small, forum = await world.group("group"), await world.group("forum")
    topic = Room(
        world, forum.chat, world.fox, world.telegram.open_topic(world.fox, forum.chat, "T")
    )
    for room in (small, topic):
        await room.start_game("turns")
        await room.tap("🙋", by=world.owl)
    upgraded = Room(world, world.telegram.upgrade(world.fox, small.chat), world.fox)
    await asyncio.sleep(62)
    for room in (upgraded, topic):
        assert status(room).startswith("👉 Owl")
        assert "Fox ran out of time" in room.last.text
