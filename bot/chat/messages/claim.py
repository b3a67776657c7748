"""The database transaction that prepares each call to Telegram about a message in the outbox.

The transaction chooses a message, works out what it should show, counts the call against the chat's
rate limit, and takes the chat's lease. The lease is a lock with a time limit, which keeps any other
worker from making a call in the chat meanwhile.
"""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass

from bot.base import logs
from bot.base.clock import SECOND
from bot.chat.botapi.client import Api
from bot.chat.messages import kinds, pacing, photo_copies
from bot.chat.messages.content import AS_SENT, Content, Media, View, ViewContext
from bot.engine.engine import Engine
from bot.texts.language import language
from storage import outbox
from storage.database import StorageError, explained
from storage.schema import Chat, MessageKind, OutboxMessage, PhotoCopy
from storage.transaction import MissingRow, Transaction

# A lease lasts this long, which is longer than any call may take.
LEASE = 20 * SECOND
# The painter gives up on a message after this many sends whose outcome is unknown.
MOST_UNSURE_SENDS = 5
# Telegram's deleteMessages takes at most this many ids.
MOST_REMOVALS = 100


@dataclass(frozen=True)
class Call:
    """A call to Telegram that has been prepared and is about to be made.

    It sends, edits, pins or unpins one message, or deletes several.
    """

    # This row holds the lease that was taken for the call.
    chat: Chat
    # These are the outbox rows that the call is for, as they were before they were claimed. Only a
    # deletion has more than one.
    messages: list[OutboxMessage]
    # This is None unless the action is to draw.
    content: Content | None
    # These record the players' photos that the content shows.
    copies: list[PhotoCopy]
    # The bot-wide rate limit allows the call to be made at this time.
    at: int
    # This is True if the call must wait until `at`, because the bot has reached its overall rate
    # limit.
    is_bot_busy: bool

    @property
    def message(self) -> OutboxMessage:
        return self.messages[0]

    @property
    def action(self) -> kinds.Action:
        return kinds.of(self.message).action

    @property
    def telegram_ids(self) -> list[int]:
        """Return the ids of the Telegram messages that the call acts on. A send has none."""
        return [each.telegram_id for each in self.messages if each.telegram_id is not None]

    @property
    def media(self) -> Media | None:
        return self.content.media if self.content else None

    @property
    def is_animation(self) -> bool:
        return self.media is not None and self.media.is_animation

    @property
    def new_media(self) -> Media | None:
        """Return the picture or animation that the call must give its message, if there is one.

        The result is None if the message is to keep its current picture, or is known to show the
        wanted one already.
        """
        media = self.media
        is_new = media and media is not AS_SENT and media.key != self.message.shown_media
        return media if is_new else None


def claim(
    tx: Transaction,
    engine: Engine,
    api: Api,
    views: Mapping[MessageKind, View],
    chat: Chat,
    per_second: int,
) -> Call | int | None:
    """Prepare and return a chat's next call to Telegram, reserving the chat for this worker.

    If no call is allowed yet, return the time at which to ask again. If the chat has no pending
    message, return None. The chat's row must be locked. `per_second` is the limit on the calls of
    the whole bot.
    """
    now = engine.clock()
    while waiting := _unexpired(tx, chat, now):
        chosen = pacing.choose(chat, waiting, now)
        if isinstance(chosen, int):
            return chosen
        message, lane = chosen
        messages, content, copies = [message], None, []
        action = kinds.of(message).action
        if action == "delete":
            messages = _removals(message, waiting)
        elif action == "draw":
            context = ViewContext(
                **vars(engine.context(tx)),
                database=engine.database,
                api=api,
                chat=chat,
                message=message,
                say=language(chat.language),
            )
            if (content := _prepare(context, views)) is None:
                continue
            copies = photo_copies.note(context)
        at = pacing.book_call(tx, now, per_second)
        chat = pacing.spend(tx, chat, message, lane, at)
        chat = tx.change(chat, lease=secrets.token_hex(8), lease_until=at + LEASE)
        return Call(chat, messages, content, copies, at, is_bot_busy=at > now)
    return None


def drop_or_stall(tx: Transaction, chat: Chat, message: OutboxMessage) -> None:
    """Stop trying to send or edit a message.

    A one-off reply is deleted from the outbox. A live message, which is one that the bot keeps
    editing, is stalled instead: it is tried again when we next hear from its chat.
    """
    if message.is_live:
        # The message is left at least one send, for when it is retried.
        unsure_sends = min(message.unsure_sends, MOST_UNSURE_SENDS - 1)
        tx.change(message, due_at=None, spare_at=None, failures=0, unsure_sends=unsure_sends)
        tx.change(chat, is_stalled=True)
    else:
        tx.remove(OutboxMessage, id=message.id)


def _unexpired(tx: Transaction, chat: Chat, now: int) -> list[OutboxMessage]:
    """Return a chat's waiting outbox messages, after deleting those that can't be drawn.

    A message can't be drawn if it has expired. In a venue, only inline messages can be drawn, since
    the bot can't post there.
    """
    waiting = []
    for message in outbox.pending(tx, chat.id):
        is_expired = message.expires_at is not None and message.expires_at < now
        if is_expired or (chat.is_venue and message.inline_id is None):
            tx.remove(OutboxMessage, id=message.id)
        else:
            waiting.append(message)
    return waiting


def _removals(first: OutboxMessage, waiting: list[OutboxMessage]) -> list[OutboxMessage]:
    """Return the queued message deletions to make in the same call to Telegram as `first`.

    They are normally made together. But a message that is too old to delete fails the whole call,
    so a removal that has failed before is made alone.
    """
    if first.failures:
        return [first]
    fresh = [each for each in waiting if kinds.of(each).action == "delete" and not each.failures]
    return fresh[:MOST_REMOVALS]


def _prepare(context: ViewContext, views: Mapping[MessageKind, View]) -> Content | None:
    """Build the content of an outbox message, and record that it is about to be sent or edited.

    None means that the message has been dropped or stalled instead: its view has failed or has
    nothing to show, or too many of its sends have gone unanswered.
    """
    tx, message = context.tx, context.message
    is_send = not message.is_sent
    if is_send and message.unsure_sends >= MOST_UNSURE_SENDS:
        drop_or_stall(tx, context.chat, message)
        return None
    try:
        with explained():
            content = views[message.kind](context)
    except StorageError:
        # The message is not at fault, so it must not be dropped.
        raise
    except Exception as error:
        if isinstance(error, MissingRow) and tx.may_rerun:
            raise
        logs.report("Composing a message", error)
        drop_or_stall(tx, context.chat, message)
        return None
    if content is None:
        tx.remove(OutboxMessage, id=message.id)
    else:
        # The row is stored as if the call's outcome were unknown, since we may crash before we
        # learn it.
        unsure_sends = message.unsure_sends + 1 if is_send else message.unsure_sends
        tx.change(
            message,
            painted_at=context.now,
            spare_at=None,
            shown_media=None,
            photo=context.photos[0].picture_hash if context.photos else None,
            unsure_sends=unsure_sends,
        )
    return content
