"""Tests that transactions in different chats never wait for each other, on PostgreSQL.

`tests/support/locks.py` also watches every other test for locks that are taken out of order.
"""

import asyncio
import threading
from contextlib import suppress

import pytest

from bot import play
from bot.play import refusals as no
from storage.database import Conflict
from storage.schema import Bar, Chat, Game, Player, Timestamp


@pytest.fixture
def conflicts(monkeypatch):
    """Provide a list of the conflicts, such as deadlocks, that the engine has quietly retried."""
    raised = []
    monkeypatch.setattr(Conflict, "__init__", lambda _, text: raised.append(text))
    return raised


@pytest.mark.usefixtures("postgres_url")
async def test_a_bar_and_forgetme_that_each_hold_the_others_chat_both_finish(
    admin, fox, db, conflicts
):
    await fox.start_near_the_end(has_roster=True)
    await fox.follow(await admin.start_race())
    both_hold_a_chat, waiting = (
        threading.Barrier(2, timeout=5),
        {play.bar_member, play.forget_player},
    )

    def together(act, function, *arguments):
        if function in waiting:
            waiting.remove(function)
            both_hold_a_chat.wait()
        return function(act, *arguments)

    await asyncio.gather(
        admin(together, play.bar_member, fox.user_id), fox.in_private(together, play.forget_player)
    )
    assert not conflicts
    assert db.rows(Bar, user_id=fox.user_id) and not db.rows(Player, name="Fox")


@pytest.mark.usefixtures("postgres_url")
async def test_a_win_at_the_moment_of_a_bar_keeps_no_place(admin, fox, db, conflicts):
    race = await admin.start_race()
    for _ in range(20):
        game = await fox.follow(race)
        await asyncio.sleep(0.15)

        async def win(game=game):
            with suppress(*no.REFUSALS):
                await fox.win(game)

        await asyncio.gather(win(), admin(play.bar_member, fox.user_id))
        assert db.reread(game).status != "playing" and db.ranking(race) == []
        await admin(play.lift_bar, fox.user_id)
        await fox.in_private(play.forget_player)
    assert not conflicts


async def test_the_watcher_notices_each_kind_of_breach(engine, alone, db, lock_order):
    game = await alone.start_near_the_end()

    def lock_chat_last(context):
        context.tx.ensure(Timestamp(name="calls", at=0), "name")
        context.tx.lock(Chat, id=game.chat_id)

    await engine.transact(lock_chat_last)
    await engine.transact(lambda context: context.tx.change(db.one(Game), moves=1))
    assert [fault.partition(",")[0] for fault in lock_order] == [
        "a chat was locked after Timestamp",
        "a game was changed without its chat's lock",
    ]
    lock_order.clear()
