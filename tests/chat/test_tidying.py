import asyncio

import pytest

from storage.schema import Chat, Slide
from tests.support.boards import deal, shuttle, worst_lag


def removals(room):
    return [call for call in room.telegram.writes(room.chat) if call.method == "deleteMessages"]


async def test_replies_go_in_one_batch_and_boards_scoreboards_and_results_stay(world, group):
    await group.start_game("easy")
    await group.solve()
    for command in ("/race", "/stop race", "/daily"):
        await group.send(command)
    lasting = group.messages
    world.telegram.calls.clear()
    for command in ("/help", "/top", "/stats", "/settings", "/pictures", "/stop", "/race 99"):
        await group.send(command)
    assert len(group.messages) == len(lasting) + 7
    await world.restart(down_for=200)
    assert len(group.messages) == len(lasting) + 7
    await asyncio.sleep(70)
    assert group.messages == lasting and len(removals(group)) == 1


async def test_a_table_that_is_being_read_stays_longer(group):
    await group.send("/top")
    await asyncio.sleep(240)
    await group.tap("Month")
    await asyncio.sleep(240)
    assert "Leaders" in group.last.text


async def test_it_can_be_turned_off_and_is_off_in_private(group, chat):
    await group.send("/help")
    await group.send("/settings")
    await group.tap("Tidy: on")
    await chat.send("/help")
    await asyncio.sleep(400)
    assert not removals(group) and not removals(chat)


@pytest.mark.slow
async def test_it_takes_no_call_from_a_busy_board(world, group):
    await group.send("/help")
    await deal(group)
    await asyncio.sleep(270)
    await shuttle(group, 40, every=1)
    await group.wait()
    assert not [message for message in group.messages if "How to play" in message.text]
    assert worst_lag(group, world.rows(Slide)) <= 4 and not world.telegram.throttled


async def test_a_skip_is_announced_though_its_mention_was_tidied_long_before(world, group):
    with world.database.transaction(writes=True) as tx:
        tx.change(tx.find(Chat), turn_seconds=3600)
    await group.start_game("turns")
    await group.tap("🙋", by=world.owl)
    await world.skip_to("06-15 12:31")
    assert "your turn" in group.last.text
    await world.skip_to("06-15 12:40")
    assert group.last is group.board
    await world.skip_to("06-15 13:01")
    assert "was skipped" in group.last.text
