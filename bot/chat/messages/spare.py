"""The sending of messages that are not urgent, which wait until the bot is under its rate limit.

These are called spare messages. They are the automatic posts of the daily puzzle, reminders, pins,
edits planned far ahead, and deletions of old messages. Thousands can fall due in one minute, so
they are released one at a time, and only while the whole bot has a call to spare. A message that
has been released is pending like any other.
"""

from bot.base.clock import MINUTE, SECOND
from bot.chat.messages import kinds, pacing
from bot.chat.messages.claim import drop_or_stall
from storage import outbox
from storage.schema import Chat, OutboxMessage
from storage.transaction import Transaction

# A message is tidied away this long after it was last drawn.
TIDY_AFTER = 5 * MINUTE
# A deletion is made up to this much early, so that it can share a call with another.
TIDY_EARLY = 2 * MINUTE
# Tidying is put off for this long when its chat has no call to spare.
TRY_AGAIN = 20 * SECOND


def tidy_later(tx: Transaction, chat: Chat, shown: OutboxMessage, shown_id: int, now: int) -> None:
    """Schedule the deletion of a message that was just sent or edited, if it is a temporary one.

    This is done only in a chat that has tidying on. `shown_id` is the message's id in Telegram.
    Each edit starts the wait again, since it shows that someone is still reading.
    """
    if chat.is_tidy and kinds.of(shown).is_tidied and not shown.args.get("stays"):
        outbox.delete_sent(tx, chat.id, shown_id, now + TIDY_AFTER, is_spare=True)


def release_next(tx: Transaction, now: int, per_second: int) -> int | None:
    """Make the next non-urgent message due for sending, if the bot-wide rate limit has room.

    Return how many milliseconds to wait before asking again, or None if no spare message is ready.
    """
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
    """Start a chat's scheduled deletions of old messages, or postpone them if the chat is busy.

    Only the deletions that are due within TIDY_EARLY are affected.
    """
    has_room = pacing.has_spare(chat, outbox.pending(tx, chat.id), now)
    for removal in tx.all(OutboxMessage, kind="removal", subject=0, chat_id=chat.id):
        if removal.spare_at is None or removal.spare_at > now + TIDY_EARLY:
            continue
        if has_room:
            outbox.make_due(tx, removal, now)
        else:
            tx.change(removal, spare_at=max(removal.spare_at, now + TRY_AGAIN))
