"""What nobody is waiting for: dailies that post themselves, pins, late redraws and tidying.

Thousands can fall due in one minute, so they are released one at a time, and only while the whole
bot has a call to spare. From there on they are like any other message.
"""

from bot.base.clock import MINUTE, SECOND
from bot.chat.messages import kinds, pacing
from bot.chat.messages.claim import drop_or_stall
from storage import outbox
from storage.schema import Chat, OutboxMessage
from storage.transaction import Transaction

TIDY_AFTER = 5 * MINUTE
TIDY_EARLY = 2 * MINUTE  # deletions that are due this soon share the call
TRY_AGAIN = 20 * SECOND


def tidy_later(tx: Transaction, chat: Chat, shown: OutboxMessage, copy: int, now: int) -> None:
    """Each edit starts the wait again, as someone is still reading."""
    if chat.is_tidy and kinds.of(shown).is_tidied and not shown.args.get("stays"):
        outbox.delete_sent(tx, chat.id, copy, now + TIDY_AFTER, is_spare=True)


def release_next(tx: Transaction, now: int, per_second: int) -> int | None:
    """How long until it is worth asking again; None if nothing waits."""
    if (first := outbox.next_spare(tx, now)) is None:
        return None
    if wait := pacing.until_spare(tx, now):
        return wait
    chat = tx.lock(Chat, id=first.chat_id)
    message = tx.lock(OutboxMessage, id=first.id, spare_at=first.spare_at)
    if chat is None or message is None:
        return 0
    message = tx.change(message, wanted=message.wanted + 1)
    is_tidying = kinds.of(message).action == "delete"
    if chat.removed_at or (is_tidying and not chat.is_tidy):
        drop_or_stall(tx, chat, message)
    elif is_tidying:
        _tidy(tx, chat, now)
    else:
        outbox.make_due(tx, message, now)
    return SECOND // per_second


def _tidy(tx: Transaction, chat: Chat, now: int) -> None:
    has_room = pacing.has_spare(chat, outbox.pending(tx, chat.id), now)
    for removal in tx.all(OutboxMessage, kind="removal", subject=0, chat_id=chat.id):
        if removal.spare_at is None or removal.spare_at > now + TIDY_EARLY:
            continue
        if has_room:
            outbox.make_due(tx, removal, now)
        else:
            tx.change(removal, spare_at=max(removal.spare_at, now + TRY_AGAIN))
