"""What is still to be sent, edited or deleted. The painter does the rest."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from storage.schema import MessageKind, OutboxMessage
from storage.transaction import NULL, Change, Transaction

REPLY_LIFE = 3_600_000  # only an outage keeps one waiting for so long
REMOVAL_LIFE = 48 * 3_600_000  # after that, Telegram refuses

_m = OutboxMessage.table.c
_when = sa.bindparam("when", type_=_m.due_at.type)
# One statement, since a scoreboard is marked from other chats, which don't hold its chat's lock.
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
    """Queue a message that is not kept up to date. It merges with a waiting one of its kind."""
    same: dict[str, Any] = {
        "chat_id": chat_id,
        "topic": topic,
        "kind": kind,
        "subject": subject,
    }
    if waiting := tx.find(OutboxMessage, **same, telegram_id=editing or NULL):
        # If that one is under way, it may have landed before this was asked for.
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
    if message.is_spare or not message.is_pending:
        tx.change(message, due_at=min(message.due_at or now, now), spare_at=None)
    tx.emit(MessageDue(message.chat_id))


def redraw(tx: Transaction, message: OutboxMessage, now: int) -> None:
    """Like `mark_stale`, for a reply too."""
    expires_at = None if message.is_live else now + REMOVAL_LIFE
    tx.change(message, wanted=message.wanted + 1, expires_at=expires_at, due_at=now)
    tx.emit(MessageDue(message.chat_id))


def next_spare(tx: Transaction, now: int) -> OutboxMessage | None:
    return next(iter(tx.rows(OutboxMessage, _NEXT_SPARE, {"when": now})), None)


def post_at_bottom(
    tx: Transaction, chat_id: int, topic: int, kind: MessageKind, subject: int, now: int
) -> OutboxMessage:
    """Post a message that is kept up to date, in place of any older copy."""
    if message := tx.lock(OutboxMessage, kind=kind, subject=subject):
        repost(tx, message, now)
        return message
    tx.emit(MessageDue(chat_id))
    return tx.add(
        OutboxMessage(chat_id=chat_id, topic=topic, kind=kind, subject=subject, due_at=now)
    )


def repost(tx: Transaction, message: OutboxMessage, now: int, *, is_gone: bool = False) -> None:
    tx.change(
        message,
        telegram_id=None,
        replaces=None if is_gone else message.telegram_id or message.replaces,
        shown_media=None,
        unsure_sends=0,
        wanted=message.wanted + 1,
        due_at=min(message.due_at or now, now),  # it keeps its place in line
    )
    tx.emit(MessageDue(message.chat_id))


def mark_stale(tx: Transaction, kind: MessageKind, subject: int, when: int) -> None:
    """Have a live message drawn again at `when`, or sooner if it is already due."""
    values = {"of_kind": kind, "of_subject": subject, "when": when}
    marked = tx.run(_MARK, values)
    # One that was due already is in a painter's hands, and waking it would only cost a look.
    for chat_id, due_at in marked:
        if due_at == when:
            tx.emit(MessageDue(chat_id))


def postpone(tx: Transaction, kind: MessageKind, subject: int, when: int) -> None:
    """Have a message that has been sent drawn again no sooner than `when`.

    No painter is woken, so this is for a time that is at least one of its sweeps away.
    """
    tx.run(_POSTPONE, {"of_kind": kind, "of_subject": subject, "when": when})


def stalled(tx: Transaction, chat_id: int) -> list[OutboxMessage]:
    """The live messages that the painter has shelved."""
    found = tx.rows(OutboxMessage, _STALLED_OR_SPARE, {"chat": chat_id})
    return [message for message in found if message.is_stalled]


def withdraw(tx: Transaction, kind: MessageKind, subject: int, now: int) -> None:
    """Take a live message out of its chat."""
    if message := tx.lock(OutboxMessage, kind=kind, subject=subject):
        tx.remove(OutboxMessage, id=message.id)
        for copy in (message.telegram_id, message.replaces):
            if copy is not None:
                delete_sent(tx, message.chat_id, copy, now)


def delete_sent(
    tx: Transaction, chat_id: int, telegram_id: int, when: int, is_spare: bool = False
) -> None:
    reply(
        tx, chat_id, 0, "removal", when, editing=telegram_id, life=REMOVAL_LIFE, is_spare=is_spare
    )


def adopt_or_delete(tx: Transaction, message: OutboxMessage, telegram_id: int, now: int) -> None:
    """Someone used this copy of a live message: keep it if we have no other, else delete it."""
    if telegram_id in (message.telegram_id, message.replaces):
        return
    if message.is_sent:
        delete_sent(tx, message.chat_id, telegram_id, now)
    elif message.unsure_sends and telegram_id > (message.replaces or 0):
        note_sent(tx, message, telegram_id, now)
        tx.remove(OutboxMessage, chat_id=message.chat_id, kind="removal", telegram_id=telegram_id)
        mark_stale(tx, message.kind, message.subject, now)  # we don't know what it shows


def note_sent(tx: Transaction, message: OutboxMessage, telegram_id: int, now: int) -> OutboxMessage:
    if message.replaces is not None:
        delete_sent(tx, message.chat_id, message.replaces, now)
    return tx.change(message, telegram_id=telegram_id, replaces=None, unsure_sends=0)


def pending(tx: Transaction, chat_id: int) -> list[OutboxMessage]:
    return tx.prepared_rows(OutboxMessage, _PENDING, {"chat": chat_id})


def chats_due(tx: Transaction, by: int) -> set[int]:
    return set(tx.connection.execute(_DUE_CHATS, {"when": by}).scalars())
