"""The outbox, a stored queue of the Telegram messages to be sent, edited or deleted.

These functions only read and write rows. A task called the painter makes the calls to Telegram. The
terms for a message (live, reply, spare and so on) are explained at `OutboxMessage`.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from storage.schema import Game, MessageKind, OutboxMessage
from storage.transaction import NULL, Change, Transaction

# A reply is dropped if it is still waiting after an hour, which only an outage can cause.
REPLY_LIFE = 3_600_000
# Telegram refuses to delete a message that is more than 48 hours old.
REMOVAL_LIFE = 48 * 3_600_000

_m = OutboxMessage.table.c
_when = sa.bindparam("when", type_=_m.due_at.type)
# Marking takes a single statement, because a scoreboard is marked by transactions in other chats,
# which don't hold the lock of its chat.
_MARK = (
    sa.update(OutboxMessage.table)
    .where(_m.kind == sa.bindparam("of_kind"), _m.subject == sa.bindparam("of_subject"))
    .values(wanted=_m.wanted + 1, due_at=sa.case((_m.due_at < _when, _m.due_at), else_=_when))
    .returning(_m.chat_id, _m.due_at)
)
_POSTPONE = (
    sa.update(OutboxMessage.table)
    .where(_m.kind == sa.bindparam("of_kind"), _m.subject == sa.bindparam("of_subject"))
    .values(
        wanted=_m.wanted + 1, due_at=sa.case((_m.telegram_id.is_(None), _m.due_at), else_=_when)
    )
)
_PENDING = sa.select(OutboxMessage.table).where(
    _m.chat_id == sa.bindparam("chat"), _m.due_at.is_not(None)
)
_STALLED_OR_SPARE = sa.select(OutboxMessage.table).where(
    _m.chat_id == sa.bindparam("chat"), _m.due_at.is_(None), _m.wanted > _m.drawn
)
_NEXT_SPARE = (
    sa.select(OutboxMessage.table).where(_m.spare_at <= _when).order_by(_m.spare_at).limit(1)
)
_DUE_CHATS = sa.select(_m.chat_id).where(_m.due_at <= _when)


@dataclass(frozen=True)
class MessageDue(Change):
    """An event that wakes the task that sends messages, because a chat has a message waiting."""

    chat_id: int


def reply(
    tx: Transaction,
    chat_id: int,
    topic: int,
    kind: MessageKind,
    now: int,
    *,
    subject: int = 0,
    args: dict[str, Any] | None = None,
    editing: int | None = None,
    player_id: int | None = None,
    life: int = REPLY_LIFE,
    is_spare: bool = False,
) -> None:
    """Queue a one-off message for a chat, which the bot won't keep up to date afterwards.

    `editing` is the id of a Telegram message to edit or act on, in place of sending a new one. The
    reply is dropped if it still waits after `life` milliseconds. A reply that `is_spare` is held
    back until the bot has a call to spare.

    If the outbox has a reply with the same chat, topic, kind, subject and `editing`, the two merge
    into one that has the new `args`.
    """
    same: dict[str, Any] = {
        "chat_id": chat_id,
        "topic": topic,
        "kind": kind,
        "subject": subject,
    }
    if waiting := tx.find(OutboxMessage, **same, telegram_id=editing or NULL):
        # The waiting reply may be on its way to Telegram already, with what it showed before this
        # request. Raising `wanted` has it drawn again in that case.
        message = tx.change(
            waiting, args=args or {}, wanted=waiting.wanted + 1, expires_at=now + life
        )
    else:
        message = tx.add(
            OutboxMessage(
                **same,
                telegram_id=editing,
                args=args or {},
                player_id=player_id,
                due_at=None if is_spare else now,
                expires_at=now + life,
            )
        )
    if is_spare:
        tx.change(message, spare_at=now)
    else:
        make_due(tx, message, now)


def make_due(tx: Transaction, message: OutboxMessage, now: int) -> None:
    """Schedule a message to be sent no later than `now`, and wake the task that sends messages.

    This applies even to a spare message, which stops being held back.
    """
    if message.is_spare or not message.is_pending:
        tx.change(message, due_at=_due_by(message, now), spare_at=None)
    tx.emit(MessageDue(message.chat_id))


def _due_by(message: OutboxMessage, now: int) -> int:
    """Return the earlier of `now` and the message's due time, or `now` if it has no due time.

    A message that was due earlier thus keeps its place among those that wait.
    """
    return now if message.due_at is None else min(message.due_at, now)


def redraw(tx: Transaction, message: OutboxMessage, now: int) -> None:
    """Queue an immediate edit of a message, to bring its content up to date.

    The message must be one whose row outlasts its sending: a live message or a kept reply.
    """
    expires_at = None if message.is_live else now + REMOVAL_LIFE
    tx.change(message, wanted=message.wanted + 1, expires_at=expires_at, due_at=now)
    tx.emit(MessageDue(message.chat_id))


def next_spare(tx: Transaction, now: int) -> OutboxMessage | None:
    """Return the next low-priority (spare) message to send, or None if none is ready yet."""
    return next(iter(tx.rows(OutboxMessage, _NEXT_SPARE, {"when": now})), None)


def post_at_bottom(
    tx: Transaction,
    chat_id: int,
    topic: int,
    kind: MessageKind,
    subject: int,
    now: int,
    *,
    is_news: bool = False,
) -> OutboxMessage:
    """Queue a message to be posted at the bottom of a chat and then kept up to date.

    Return the message's row. If a message of this kind and subject exists already, it is posted
    anew and its old Telegram message is deleted. The row that is returned is then as it was before
    this call. `is_news` says that the post announces something new, so it may be sent with a
    notification sound.
    """
    if message := tx.lock(OutboxMessage, kind=kind, subject=subject):
        repost(tx, message, now)
    else:
        tx.emit(MessageDue(chat_id))
        message = tx.add(
            OutboxMessage(chat_id=chat_id, topic=topic, kind=kind, subject=subject, due_at=now)
        )
    if is_news:
        tx.change(message, is_news=True)
    return message


def add_copy(
    tx: Transaction, chat_id: int, topic: int, card_id: int, now: int, inline_id: str | None = None
) -> None:
    """Add an outbox row for one more copy of a card, so that the copy is kept up to date.

    With `inline_id`, the copy is an existing inline message. Without it, the bot posts a new one.
    """
    copy = OutboxMessage(
        chat_id=chat_id, topic=topic, kind="sent_card", subject=card_id, due_at=now
    )
    tx.add(replace(copy, inline_id=inline_id))
    tx.emit(MessageDue(chat_id))


def repost(tx: Transaction, message: OutboxMessage, now: int, *, is_gone: bool = False) -> None:
    """Queue a message to be sent again as a new Telegram message, at the bottom of its chat.

    Its old Telegram message is deleted once the new one has been sent, unless `is_gone` says that
    there is nothing left to delete.
    """
    tx.change(
        message,
        telegram_id=None,
        replaces=None if is_gone else message.telegram_id or message.replaces,
        shown_media=None,
        unsure_sends=0,
        wanted=message.wanted + 1,
        due_at=_due_by(message, now),
    )
    tx.emit(MessageDue(message.chat_id))


def mark_stale(tx: Transaction, kind: MessageKind, subject: int, when: int) -> None:
    """Mark a message as out of date, so that the bot edits it at the time `when`.

    The message is the live one of this kind and subject. If it is already due before `when`, it
    keeps that earlier time.
    """
    values = {"of_kind": kind, "of_subject": subject, "when": when}
    marked = tx.run(_MARK, values)
    # A painter already knows of a message that was due earlier. Waking it would waste a query.
    for chat_id, due_at in marked:
        if due_at == when:
            tx.emit(MessageDue(chat_id))


def postpone(tx: Transaction, kind: MessageKind, subject: int, when: int) -> None:
    """Put off the next edit of a message until the time `when`, even if it is due sooner.

    The message is the live one of this kind and subject. A message that has not been sent yet keeps
    its due time. No painter is woken, so `when` must be at least one of the painter's sweeps away.
    """
    tx.run(_POSTPONE, {"of_kind": kind, "of_subject": subject, "when": when})


def lock_in_order(tx: Transaction, games: Collection[int], scoreboards: Collection[int]) -> None:
    """Lock the messages of these games' boards and of these scoreboards, in the order of their ids.

    Transactions in different chats update the same message rows, and could deadlock if they locked
    them in different orders. SQLite runs one transaction at a time, and needs no locks.
    """
    if len(games) + len(scoreboards) > 1 and tx.connection.dialect.name != "sqlite":
        is_board = (_m.kind == "board") & _m.subject.in_([0, *games])
        is_scoreboard = (_m.kind == "card") & _m.subject.in_([0, *scoreboards])
        query = sa.select(_m.id).where(is_board | is_scoreboard).order_by(_m.id)
        tx.connection.execute(query.with_for_update(key_share=True))


def mark_all_on_deal(tx: Transaction, deal_id: int, now: int) -> None:
    """Mark the messages of a deal's games as out of date, to be edited with spare calls."""
    game = Game.table.c
    games = sa.select(game.id).where(game.deal_id == deal_id)
    theirs = sa.update(OutboxMessage.table).where(
        _m.kind.in_(("board", "quit")), _m.subject.in_(games)
    )
    tx.connection.execute(theirs.values(wanted=_m.wanted + 1, spare_at=now))


def stalled(tx: Transaction, chat_id: int) -> list[OutboxMessage]:
    """Return a chat's messages that the bot has stopped trying to send or edit for now."""
    found = tx.rows(OutboxMessage, _STALLED_OR_SPARE, {"chat": chat_id})
    return [message for message in found if message.is_stalled]


def withdraw(tx: Transaction, kind: MessageKind, subject: int, now: int) -> None:
    """Stop updating a message, and queue its deletion from the chat.

    The message is the live one of this kind and subject. Its row in the outbox is deleted at once.
    """
    if message := tx.lock(OutboxMessage, kind=kind, subject=subject):
        tx.remove(OutboxMessage, id=message.id)
        for telegram_id in (message.telegram_id, message.replaces):
            if telegram_id is not None:
                delete_sent(tx, message.chat_id, telegram_id, now)


def delete_sent(
    tx: Transaction, chat_id: int, telegram_id: int, when: int, is_spare: bool = False
) -> None:
    """Queue the deletion of a Telegram message, to be made at the time `when`."""
    reply(
        tx, chat_id, 0, "removal", when, editing=telegram_id, life=REMOVAL_LIFE, is_spare=is_spare
    )


def adopt_or_delete(tx: Transaction, message: OutboxMessage, telegram_id: int, now: int) -> None:
    """Store a sent message's Telegram id, or delete that message if it is a duplicate.

    A send whose outcome was unknown can leave a Telegram message whose id we learn only later, as
    when someone presses its buttons. Its id is stored if the row `message` names no Telegram
    message yet. It is deleted if the row names another.
    """
    if telegram_id in (message.telegram_id, message.replaces):
        return
    if message.is_sent:
        delete_sent(tx, message.chat_id, telegram_id, now)
    # Telegram's ids rise, so only a higher id than the replaced one can come from an unsure send.
    elif message.unsure_sends and telegram_id > (message.replaces or 0):
        note_sent(tx, message, telegram_id, now)
        tx.remove(OutboxMessage, chat_id=message.chat_id, kind="removal", telegram_id=telegram_id)
        # We don't know what the adopted message shows.
        mark_stale(tx, message.kind, message.subject, now)


def note_sent(tx: Transaction, message: OutboxMessage, telegram_id: int, now: int) -> OutboxMessage:
    """Store the id that Telegram gave a message when it was sent, and return the updated row.

    The message must be a live one. The deletion of any Telegram message that it replaces is queued.
    """
    if message.replaces is not None:
        delete_sent(tx, message.chat_id, message.replaces, now)
    return tx.change(message, telegram_id=telegram_id, replaces=None, unsure_sends=0, is_news=False)


def pending(tx: Transaction, chat_id: int) -> list[OutboxMessage]:
    """Return a chat's messages that are scheduled to be sent, edited or deleted, now or later."""
    return tx.prepared_rows(OutboxMessage, _PENDING, {"chat": chat_id})


def chats_due(tx: Transaction, by: int) -> set[int]:
    """Return the ids of the chats that have a message due to be sent by the time `by`."""
    return set(tx.connection.execute(_DUE_CHATS, {"when": by}).scalars())
