"""Telegram and the network misbehave."""

import asyncio
import math

import pytest

from bot.base.setup import SetupError
from storage.schema import OutboxMessage
from tests.support.boards import assert_at_rest, deal, shuttle
from tests.support.telegram import faults
from tests.support.telegram.faults import SENDS

pytestmark = pytest.mark.slow

HOUR = 3600
HICCUPS = (
    *(faults.BAD_GATEWAY, faults.SERVER_RESTART, faults.DROPPED, faults.SILENT),
    *(faults.LANDS_THEN_BAD_GATEWAY, faults.LANDS_THEN_DROPPED, faults.LANDS_THEN_SILENT),
    *(faults.held(17), faults.flooded(5)),
)


def sends(room):
    return [call for call in room.telegram.writes(room.chat) if call.method == "sendPhoto"]


@pytest.fixture
async def board(chat):
    """A private chat with a game in it, and no record of how it got there."""
    await deal(chat)
    chat.telegram.calls.clear()
    return chat


@pytest.mark.parametrize("method", ["editMessageMedia", "answerCallbackQuery", "getUpdates"])
async def test_no_hiccup_loses_a_move_or_doubles_one(world, board, method):
    for count, fault in enumerate(HICCUPS, 1):
        injection = world.telegram.inject(fault, on=method)
        await shuttle(board, 2, every=0.1)
        await asyncio.sleep(45)
        assert injection.hits == 1
        assert_at_rest(board, moves=2 * count)
    assert len(board.boards) == 1


@pytest.mark.parametrize("method", ["editMessageMedia", "getUpdates"])
@pytest.mark.parametrize(
    "page",
    [(400,), (401,), (403,), (404,), (200,), (200, "{}"), (403, '{"message": "denied"}')],
    ids=str,
)
async def test_a_proxys_answer_is_not_taken_for_telegrams(world, board, method, page):
    shown = board.board
    injection = world.telegram.inject(faults.from_a_proxy(*page), on=method)
    await shuttle(board, 1, every=30)
    assert injection.hits == 1 and not world.task.done()
    assert board.boards == [shown]
    assert_at_rest(board, moves=1)


@pytest.mark.parametrize("result", ["true", "[1]", "[{}]"])
async def test_a_poll_that_brings_no_list_of_updates_is_tried_again(world, board, result):
    answer = faults.from_a_proxy(200, f'{{"ok": true, "result": {result}}}')
    world.telegram.inject(answer, on="getUpdates")
    await shuttle(board, 2, every=3)
    assert_at_rest(board, moves=2)


@pytest.mark.parametrize("seconds", [10**9, 10**18])
async def test_no_flood_wait_is_longer_than_an_hour(world, board, seconds):
    world.telegram.inject(faults.flooded(seconds))
    await shuttle(board, 1, every=1)
    board.chat.told_to_wait_until = world.clock() + (HOUR - 1) * 1000 - 100
    await world.skip_days(1 / 24)
    assert_at_rest(board, moves=1)


async def test_a_toast_that_fails_is_sent_again(world, board):
    world.telegram.inject(faults.BAD_GATEWAY, on="answerCallbackQuery", times=2)
    (press,) = await shuttle(board, 1, every=5)
    assert "1 move" in press.answer.text


async def test_an_update_that_comes_twice_counts_once(world, board):
    (press,) = await shuttle(board, 1, every=0)
    undo = board.press("↩️")
    await shuttle(board, 1, every=2)
    command = board.write("/help")
    for restarts in (False, True):
        await board.wait()
        if restarts:
            await world.restart()
        for source in (undo, command):
            world.telegram.deliver_again(source)
            await board.wait()
    assert undo.update.deliveries == command.update.deliveries == 3
    assert "1 move" in press.answer.text
    assert len(board.messages) == 3  # the welcome, the board and the help
    assert_at_rest(board, moves=1)


async def test_presses_too_old_to_answer_still_count(world, board):
    await world.stop()
    presses = await shuttle(board, 3, every=20)
    await world.start()
    await board.wait(15)
    answers = [call for call in world.telegram.calls if call.method == "answerCallbackQuery"]
    assert ["too old" in call.error for call in answers] == [True] * len(presses)
    assert_at_rest(board, moves=3)


async def test_update_ids_may_start_again_lower_and_even_repeat(world, board):
    for _ in range(2):
        await asyncio.sleep(30)
        world.telegram.restart_update_ids(at=1000)
        await shuttle(board, 2, every=2)
    assert_at_rest(board, moves=4)


async def test_an_update_that_makes_no_sense_does_not_block_the_next(world, board, caplog):
    world.telegram.updates.push("message", {"text": "no id, date or chat"})
    await shuttle(board, 1, every=2)
    assert "Reading an update failed" in caplog.text
    caplog.clear()
    world.telegram.violations[:] = [v for v in world.telegram.violations if "off the spec" not in v]
    assert_at_rest(board, moves=1)


@pytest.mark.parametrize("pressed", [0, 1])
async def test_a_board_sent_twice_works_from_either_copy(world, board, pressed):
    world.telegram.inject(faults.LANDS_THEN_SILENT, on=SENDS)
    world.telegram.inject(faults.refused("CHAT_WRITE_FORBIDDEN"), on="sendChatAction")
    board.write("/board")
    await asyncio.sleep(20)
    copies = board.boards
    assert len(copies) == 2
    await board.tap("⬇️", on=copies[pressed])
    await board.tap("⬆️", on=copies[0])
    await board.wait()
    assert board.boards == copies[1:]
    assert_at_rest(board, moves=2)


async def test_a_send_that_keeps_landing_behind_a_502_is_made_five_times(world, board):
    world.telegram.inject(faults.LANDS_THEN_BAD_GATEWAY, on=SENDS, times=math.inf)
    board.write("/board")
    await asyncio.sleep(120)
    assert len(sends(board)) == 4
    for _ in range(3):
        await world.skip_days(1)
    assert len(sends(board)) == 5
    await board.tap("⬇️")
    await board.wait(2)
    assert len(sends(board)) == 5
    assert_at_rest(board, moves=1)


async def test_a_board_that_is_deleted_as_it_is_sent_is_not_sent_for_ever(world, board):
    world.telegram.inject(faults.DELETED_AT_ONCE, on=SENDS, times=math.inf)
    board.write("/board")
    await asyncio.sleep(120)
    for _ in range(3):
        await world.skip_days(1)
    assert len(sends(board)) == 5


async def test_any_press_on_a_board_of_unknown_fate_ends_the_sending(world, board):
    world.telegram.inject(faults.LANDS_THEN_BAD_GATEWAY, on=SENDS, times=4)
    board.write("/board")
    await asyncio.sleep(60)
    await board.tap("·")
    await board.wait(2)
    assert len(sends(board)) == 4
    assert_at_rest(board, moves=0)


@pytest.mark.parametrize(("broken", "late_by"), [(None, 25), (SENDS, 60)], ids=["all", "sends"])
async def test_a_board_appears_after_an_hour_of_502s(world, board, broken, late_by):
    old = board.board
    board.write("/board")
    outage = world.telegram.inject(faults.BAD_GATEWAY, on=broken, times=math.inf)
    await asyncio.sleep(180)
    await world.skip_days((HOUR - 210) / 24 / HOUR)
    outage.stop()
    await asyncio.sleep(late_by)
    assert len(board.boards) == 1 and board.board is not old
    assert_at_rest(board, moves=0)


async def test_a_move_is_drawn_after_an_hour_without_telegram(world, board):
    await shuttle(board, 2, every=0.1)  # the second is answered, and waits to be drawn
    async with world.telegram.unreachable():
        board.write("U" if board.position.cells[-1] else "D")
        await asyncio.sleep(HOUR)
    await asyncio.sleep(25)
    assert_at_rest(board, moves=3)


async def test_an_edit_that_always_fails_is_given_up_until_someone_plays(world, board, monkeypatch):
    monkeypatch.setattr("bot.chat.messages.outcomes.MOST_FAILURES", 4)
    broken = world.telegram.inject(faults.SERVER_RESTART, times=math.inf)
    await shuttle(board, 1, every=120)
    assert broken.hits == 5
    assert not [message for message in world.rows(OutboxMessage) if message.due_at]
    broken.stop()
    await board.tap("·")
    assert_at_rest(board, moves=1)


async def test_the_bot_waits_for_a_telegram_that_is_away_at_the_start(world, chat):
    await world.stop()
    async with world.telegram.unreachable():
        await world.start()
        chat.write("/help")
        await asyncio.sleep(300)
    await asyncio.sleep(21)
    assert "How to play" in chat.last.text


async def test_a_token_revoked_in_mid_run_ends_the_bot_with_a_clear_message(world, board):
    await shuttle(board, 2, every=0.1)
    world.telegram.revoke_token()
    await asyncio.sleep(5)
    task, world.task = world.task, None
    with pytest.raises(SetupError, match="rejected BOT_TOKEN"):
        task.result()
    await world.start()
    await board.wait(5)
    assert_at_rest(board, moves=2)


async def test_a_second_instance_is_named_in_the_log(world, board, caplog):
    first = world.task
    await world.start()
    await shuttle(board, 6, every=1)
    await world.stop()
    world.task = first
    await asyncio.sleep(25)
    assert "second instance" in caplog.text
    assert_at_rest(board, moves=6)
