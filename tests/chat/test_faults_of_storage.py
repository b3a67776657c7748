import asyncio
from contextlib import contextmanager

import pytest
import sqlalchemy as sa

from bot.engine.budgets import LIMITS
from storage.schema import Game
from tests.support import databases
from tests.support.boards import assert_at_rest, deal, shuttle
from tests.support.databases import frozen
from tests.support.telegram import faults
from tests.support.virtual_time import (
    any_job,
    slow_jobs,
    time_stands_still,
)

pytestmark = [pytest.mark.sqlite_only, pytest.mark.slow]
UNWRITABLE = (503, "the database can't be written to")


def locked(world):
    return world.database.transaction(writes=True)


@contextmanager
def full(world):
    """The file may not grow, and each update needs more room than is left in it."""

    def limit(connection, *_):
        connection.execute("PRAGMA max_page_count = 1")  # taken to mean the present size

    def lift(connection, *_):
        connection.execute("PRAGMA max_page_count = 1000000")

    with world.database.transaction(writes=True) as tx:
        tx.connection.exec_driver_sql("CREATE TABLE ballast (bytes)")
        tx.connection.exec_driver_sql(
            "CREATE TRIGGER fill AFTER INSERT ON updates"
            " BEGIN INSERT INTO ballast VALUES (zeroblob(100000)); END"
        )
    sa.event.listen(sa.Pool, "checkout", limit)
    sa.event.listen(sa.Pool, "checkin", lift)
    try:
        yield
    finally:
        sa.event.remove(sa.Pool, "checkout", limit)
        sa.event.remove(sa.Pool, "checkin", lift)


@pytest.fixture(autouse=True)
def no_patience(monkeypatch):
    """SQLite would wait for a lock in real time."""
    monkeypatch.setattr("storage.database.SQLITE_TIMEOUT_S", 0)


@pytest.mark.parametrize("trouble", [full, locked])
async def test_a_move_that_cannot_be_saved_is_refused_and_the_bot_recovers(
    world, chat, trouble, caplog
):
    await deal(chat)
    await shuttle(chat, 2, every=0.1)  # the second is answered, and still to be drawn
    with trouble(world):
        press = chat.press("⬇️")
        for _ in range(3):
            chat.write("D")
        await asyncio.sleep(10)
    assert "didn’t count" in press.answer.text and press.answer.is_alert
    assert sum("didn’t count" in message.text for message in chat.messages) == 1
    assert f"is {trouble.__name__}" in caplog.text
    await chat.wait(6)
    assert_at_rest(chat, moves=2)
    await shuttle(chat, 1, every=2)
    assert_at_rest(chat, moves=3)


async def test_health_fails_while_the_database_is_read_only(port):
    await port.open()
    with databases.read_only():
        assert await port.get("/healthz") == UNWRITABLE
    await asyncio.sleep(1)
    assert await port.get("/healthz") == (200, "ok")


async def test_health_fails_while_taps_do_and_for_a_while_after(world, chat, port):
    await port.open()
    await deal(chat)
    with full(world):
        assert "didn’t count" in await chat.tap("⬇️")
    assert await port.get("/healthz") == UNWRITABLE
    await asyncio.sleep(30)
    assert await port.get("/healthz") == (200, "ok")


async def test_a_frozen_database_gets_every_tap_an_answer_and_applies_none_later(world):
    rooms = [await deal(world.private(user)) for user in (world.fox, world.owl, world.bear)]
    presses = []
    with frozen():
        for room in rooms * 2:
            presses.append(room.press("⬇️"))
            await asyncio.sleep(0.4)
        await asyncio.sleep(3)
    assert all("didn’t count" in press.answer.text for press in presses)
    assert max(press.answer.at - press.at for press in presses) <= 3000
    await asyncio.sleep(1)
    for room in rooms:
        assert_at_rest(room, moves=0)
        assert "1 move" in await room.tap("⬇️")


async def test_the_apology_keeps_the_chats_pace(world, group):
    await deal(group)
    world.telegram.inject(faults.flooded(20))
    await shuttle(group, 1, every=1)
    with locked(world):
        group.write("/top")
        await asyncio.sleep(5)
    await asyncio.sleep(30)
    refused, apology, redraw = world.telegram.writes()[-3:]
    assert "didn’t count" in apology.content.text
    assert (apology.at - refused.at) // 1000 == 20
    assert redraw.at - apology.at >= 3500
    assert_at_rest(group, moves=1)


async def test_a_brief_lock_goes_unnoticed(world, chat):
    await deal(chat)
    with locked(world):
        press = chat.press("⬇️")
        await asyncio.sleep(0.7)
    await chat.wait()
    assert "1 move" in press.answer.text
    assert_at_rest(chat, moves=1)


async def test_a_backlog_is_refused_together_while_it_can_still_be_answered(world, chat):
    await deal(chat)
    with locked(world), slow_jobs(0.5, only=any_job):  # as long as SQLite really waits
        presses = [chat.press("⬇️") for _ in range(40)]
        await asyncio.sleep(5)
    assert all(press.answer and "didn’t count" in press.answer.text for press in presses)


async def test_a_send_is_not_repeated_when_a_lock_delays_its_record(world, chat):
    await deal(chat)
    world.telegram.latency = 1
    chat.write("/board")
    await asyncio.sleep(0.5)
    with locked(world):
        await asyncio.sleep(5)
    await asyncio.sleep(30)
    assert len(chat.boards) == 1
    assert_at_rest(chat, moves=0)


async def test_a_commit_that_hangs_is_not_said_not_to_count_and_is_drawn_when_it_ends(world, chat):
    await deal(chat)
    await asyncio.sleep(0.3)  # so that the tap's commit is the first to hang
    with frozen(at="commit") as stopped:
        with time_stands_still():  # or the tap could be given up before its commit began
            press = chat.press("⬇️")
            await asyncio.to_thread(stopped.wait)
        await world.telegram.until(lambda: press.answer)
    assert "can’t tell whether" in press.answer.text
    await chat.wait()
    assert_at_rest(chat, moves=1)


async def test_a_commit_that_fails_but_is_stored_counts_once_with_no_apology(world, chat):
    await deal(chat)
    with databases.failing_commits(lands=True) as failures:
        assert not await chat.tap("⬇️")
    await chat.wait(6)
    assert len(failures) == 1
    assert_at_rest(chat, moves=1)


async def test_a_tap_that_was_said_not_to_count_does_not_when_it_comes_again(world, chat):
    await deal(chat)
    with locked(world):
        press = chat.press("⬇️")
        await asyncio.sleep(5)
    assert "didn’t count" in press.answer.text
    world.telegram.deliver_again(press)
    await chat.wait(6)
    assert_at_rest(chat, moves=0)


async def test_a_tap_is_not_said_not_to_count_while_telegram_still_holds_it(world, chat):
    await deal(chat)
    with locked(world):
        press = chat.press("⬇️")
        outage = world.telegram.inject(faults.BAD_GATEWAY, on="getUpdates", times=100)
        await asyncio.sleep(5)
        await world.stop()
    assert press.answer is None
    outage.stop()
    await world.start()
    await chat.wait(2)
    assert "1 move" in press.answer.text


async def test_a_transaction_that_is_run_again_spends_its_budget_once(world, chat, monkeypatch):
    monkeypatch.setitem(LIMITS, "deals", (3, 3_600_000))
    await world.restart()
    await deal(chat)
    with databases.failing_commits(lands=False, times=2) as failures:
        await chat.send("/newgame")
    await chat.send("/newgame")
    assert len(failures) == 2 and len(world.rows(Game)) == 3
    assert "a lot of new games" in await chat.send("/newgame")
