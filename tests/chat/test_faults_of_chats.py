"""Messages vanish, rights are taken away, and buttons lie."""

import asyncio
import math

import pytest

from storage.schema import Chat, Game, OutboxMessage, Seat, Slide
from tests.support.boards import assert_at_rest, deal, open_topic, shuttle, worst_lag
from tests.support.telegram import faults
from tests.support.world import NEAR_THE_END

pytestmark = pytest.mark.slow


def count_saying(room, words):
    return sum(words in message.text for message in room.messages)


async def test_a_deleted_board_is_posted_anew(world, group):
    await deal(group)
    key = group.button("⬇️")
    world.telegram.tap(world.fox, *key)
    world.telegram.delete(group.board)
    await group.wait(2)
    assert len(group.boards) == 1
    assert_at_rest(group, moves=1)


@pytest.mark.parametrize("reason", ["MESSAGE_ID_INVALID", "message media can't be edited"])
async def test_a_board_that_cannot_be_edited_is_replaced(world, chat, reason):
    old = (await deal(chat)).board
    world.telegram.inject(faults.refused(reason), on="editMessageMedia")
    await shuttle(chat, 1, every=4)
    assert chat.board is not old
    assert_at_rest(chat, moves=1)


async def test_not_modified_is_success(world, chat):
    await deal(chat)
    world.telegram.calls.clear()
    world.telegram.press(world.fox, chat.board, f"game:{chat.game.id}:back")
    await chat.wait(10)
    (call,) = world.telegram.writes()
    assert "not modified" in call.error
    assert_at_rest(chat, moves=0)


async def test_a_copy_too_old_to_delete_does_not_shelter_a_newer_one(world, chat):
    ancient = (await deal(chat)).board
    await world.skip_days(3)
    world.telegram.inject(faults.held(1), on="sendPhoto", times=2)
    chat.write("/board")
    await asyncio.sleep(1.5)
    world.telegram.inject(faults.flooded(10), on="deleteMessages")
    await chat.tap("⬇️", on=ancient)
    await chat.send("/stop")
    await asyncio.sleep(30)
    assert chat.boards == [ancient]
    assert not world.rows(OutboxMessage)


@pytest.mark.parametrize("is_group", [False, True], ids=["blocked", "kicked"])
async def test_a_bot_that_is_shut_out_falls_silent_and_resumes_when_let_in(world, chat, is_group):
    telegram, room = world.telegram, await deal(await world.group() if is_group else chat)
    await shuttle(room, 2, every=0.1)  # the second is still to be drawn
    telegram.calls.clear()
    telegram.remove_bot(world.fox, room.chat) if is_group else telegram.block(world.fox)
    await asyncio.sleep(60)
    assert [call.status for call in telegram.writes()] == [403]
    assert world.rows(Chat)[0].removed_at
    telegram.add_bot(world.fox, room.chat) if is_group else telegram.unblock(world.fox)
    await room.wait(2)
    assert not world.rows(Chat)[0].removed_at
    assert_at_rest(room, moves=2)


async def test_without_animations_the_bot_says_so_once_and_plays_on(world, group):
    world.telegram.deny(group.chat, "animations")
    for _ in range(2):
        await group.start_game("easy")
    await shuttle(group, 1, every=4)
    assert count_saying(group, "GIFs") == 1
    assert_at_rest(group, moves=1)


@pytest.mark.parametrize("reason", ["message was deleted", "SOMETHING_NEW"])
async def test_one_refused_animation_does_not_turn_off_the_next(world, chat, reason):
    await deal(chat)
    await chat.tap("⋯")
    world.telegram.inject(faults.refused(reason), on="editMessageMedia")
    await chat.tap("Watch")
    await chat.watch_shuffle()
    assert_at_rest(chat, moves=0)
    await chat.solve()
    await chat.tap("Replay")
    assert chat.last.file.kind == "animation"


async def test_a_game_starts_and_a_replay_is_still_when_every_animation_is_refused(world, chat):
    world.telegram.inject(faults.refused("SOMETHING_NEW"), on="sendAnimation", times=math.inf)
    await chat.start_game("easy")
    assert_at_rest(chat, moves=0)
    await chat.solve()
    await chat.tap("Replay")
    await chat.wait()
    assert "Moves: 9" in chat.last.text and chat.last.file.kind == "photo"


async def test_without_photos_the_bot_says_so_once_and_catches_up_later(world, group):
    await deal(group)
    world.telegram.deny(group.chat, "photos", by=world.fox)
    await shuttle(group, 5, every=8)
    assert count_saying(group, "permission to send photos") == 1
    world.telegram.deny(group.chat, by=world.fox)
    await group.wait(2)
    assert_at_rest(group, moves=5)


@pytest.mark.parametrize(
    ("code", "method", "words"),
    [
        ("CHAT_SEND_PHOTOS_FORBIDDEN", "editMessageMedia", "permission to send photos"),
        ("CHAT_SEND_MEDIA_FORBIDDEN", "editMessageMedia", "permission to send photos"),
        ("CHAT_SEND_GIFS_FORBIDDEN", "sendAnimation", "GIFs"),
    ],
)
async def test_a_raw_code_for_a_missing_right_is_explained(world, group, code, method, words):
    world.telegram.inject(faults.refused(code), on=method, times=math.inf)
    await group.start_game("easy")
    assert count_saying(group, words) == 1 and len(group.boards) == 1


async def test_a_muted_bot_stops_trying_and_catches_up_at_the_next_press(world, group):
    await deal(group)
    world.telegram.calls.clear()
    world.telegram.deny(group.chat, "everything")
    await shuttle(group, 1, every=60)
    assert len(world.telegram.writes()) == 1
    world.telegram.deny(group.chat)
    await group.tap("·")
    assert_at_rest(group, moves=1)


async def test_a_board_waits_for_its_closed_topic(world):
    room = await deal(open_topic(await world.group("forum"), "A"))
    old = room.board
    room.write("/board")
    world.telegram.close_topic(world.fox, room.chat, room.topic)
    await asyncio.sleep(60)
    assert [call.error for call in world.telegram.writes() if call.error] == [
        "Bad Request: TOPIC_CLOSED"
    ]
    world.telegram.reopen_topic(world.fox, room.chat, room.topic)
    await shuttle(room, 1, every=8)
    assert len(room.boards) == 1 and room.board is not old
    assert_at_rest(room, moves=1)


async def test_a_deleted_topic_costs_the_others_nothing(world):
    forum = await world.group("forum")
    doomed, played = await deal(open_topic(forum, "A")), await deal(open_topic(forum, "B"))
    await shuttle(doomed, 2, every=0.1)
    world.telegram.delete_topic(forum.chat, doomed.topic)
    await forum.wait(3)
    world.telegram.calls.clear()
    await shuttle(played, 12, every=1)
    await forum.wait()
    assert not [call for call in world.telegram.writes() if call.error]
    assert worst_lag(played, world.rows(Slide, game_id=played.game.id)) <= 4
    assert_at_rest(played, moves=12)


async def test_forged_buttons_change_nothing(world, chat):
    forum = await world.group("forum")
    room, neighbour = await deal(forum), await deal(open_topic(forum, "B"))
    await deal(chat)
    await shuttle(room, 1, every=8)
    game, others = room.game.id, [neighbour.game.id, chat.game.id]
    forgeries = [
        *("", ":", "game", "game:", "nonsense", "game:x:undo:1", "\ud800", "game:１:undo:1"),
        *(f"game:{game}{rest}" for rest in ("", ":", ":tile", ":tile:1", ":tile:1:9:9", ":win")),
        *(f"game:{game}:tile:{rest}" for rest in ("0:0", "0:10", "2:9", "-1:9", "1:" + "9" * 30)),
        *(f"game:{game}:{rest}" for rest in ("arrow:1:X", "arrow:1:UU", "again", "replay", "seat")),
        *(f"game:{other}:arrow:0:D" for other in (*others, 10**17, 10**30)),
        *("play:usual", "run:stop", "set:size:6"),
    ]
    before = (world.rows(Game), len(world.telegram.writes()))
    presses = [world.telegram.press(world.owl, room.board, data) for data in forgeries]
    from_afar = f"game:{chat.game.id}:arrow:0:D"
    presses.append(world.telegram.press(world.fox, room.board, from_afar, inaccessible=True))
    await room.wait(2)
    assert all(press.answer.text for press in presses)
    assert (world.rows(Game), len(world.telegram.writes())) == before
    assert not world.rows(Seat)


async def test_a_press_counts_when_telegram_no_longer_shows_its_message(world):
    room = await deal(open_topic(await world.group("forum"), "A"))
    await room.arrange(NEAR_THE_END)
    data = room.button(8)[1]["callback_data"]
    world.telegram.press(world.owl, room.board, data, inaccessible=True)
    await room.wait(2)
    assert_at_rest(room, moves=1)


async def test_a_board_comes_as_soon_as_its_topic_is_reopened(world):
    room = await deal(open_topic(await world.group("forum"), "A"))
    old = room.board
    room.write("/board")
    world.telegram.close_topic(world.fox, room.chat, room.topic)
    await room.wait(2)
    world.telegram.reopen_topic(world.fox, room.chat, room.topic)
    await room.wait(3)
    assert room.board is not old
    assert_at_rest(room, moves=0)
