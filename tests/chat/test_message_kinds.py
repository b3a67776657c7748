"""The table of the kinds of message is complete, and a message's states follow from its columns."""

from contextlib import closing
from typing import get_args

import pytest

from bot.chat.messages.claim import drop_or_stall
from bot.chat.messages.kinds import KINDS
from bot.chat.routes import VIEWS
from storage import outbox
from storage.database import Database
from storage.schema import Chat, MessageKind, OutboxMessage

NOW = 1000


@pytest.fixture
def tx(database_url):
    with closing(Database(database_url)) as database, database.transaction(writes=True) as tx:
        yield tx


@pytest.fixture
def chat_row(tx):
    return tx.add(Chat(telegram_id=1, is_group=False, detected_language="en"))


def states(tx):
    """Return the names of the states that the only message is in."""
    (message,) = tx.all(OutboxMessage)
    names = ("live", "reply", "kept", "pending", "spare", "stalled")
    return {name for name in names if getattr(message, f"is_{name}")}


def test_every_kind_has_its_entry():
    assert set(KINDS) == set(get_args(MessageKind))


def test_a_kind_has_a_view_if_and_only_if_it_is_drawn():
    assert set(VIEWS) == {kind for kind, traits in KINDS.items() if traits.action == "draw"}


def test_a_live_message_is_pending_until_it_is_drawn(tx, chat_row):
    board = outbox.post_at_bottom(tx, chat_row.id, 0, "board", 1, NOW)
    assert states(tx) == {"live", "pending"}
    tx.change(board, drawn=board.wanted, due_at=None)
    assert states(tx) == {"live"}
    assert outbox.stalled(tx, chat_row.id) == []


def test_a_live_message_that_cannot_be_drawn_is_stalled_until_it_is_marked(tx, chat_row):
    board = outbox.post_at_bottom(tx, chat_row.id, 0, "board", 1, NOW)
    drop_or_stall(tx, chat_row, board)
    assert states(tx) == {"live", "stalled"}
    assert outbox.stalled(tx, chat_row.id) == tx.all(OutboxMessage)
    outbox.mark_stale(tx, "board", 1, NOW)
    assert states(tx) == {"live", "pending"}


def test_a_spare_reply_is_not_pending_until_it_is_released(tx, chat_row):
    outbox.reply(tx, chat_row.id, 0, "reminder", NOW, is_spare=True)
    assert states(tx) == {"reply", "spare"}
    assert outbox.stalled(tx, chat_row.id) == []
    outbox.make_due(tx, outbox.next_spare(tx, NOW), NOW)
    assert states(tx) == {"reply", "pending"}


def test_a_reply_that_shows_a_photo_is_kept_to_be_redrawn(tx, chat_row):
    outbox.reply(tx, chat_row.id, 0, "goal", NOW)
    (goal,) = tx.all(OutboxMessage)
    goal = tx.change(goal, photo="a hash", drawn=goal.wanted, due_at=None)
    assert states(tx) == {"reply", "kept"}
    outbox.redraw(tx, goal, NOW)
    assert states(tx) == {"reply", "kept", "pending"}
