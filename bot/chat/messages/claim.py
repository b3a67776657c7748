"""The transaction before a call: take the chat's lease, spend its allowance, read what to show."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass

from bot.base import logs
from bot.base.clock import SECOND
from bot.chat.botapi.client import Api
from bot.chat.messages import kinds, pacing, photo_copies
from bot.chat.messages.content import Content, Media, View, ViewContext
from bot.engine.engine import Engine
from bot.texts.language import language
from storage import outbox
from storage.database import StorageError, explained
from storage.schema import Chat, MessageKind, OutboxMessage, PhotoCopy
from storage.transaction import Transaction

LEASE = 20 * SECOND  # longer than any call may take
MOST_UNSURE_SENDS = 5
MOST_REMOVALS = 100  # in one deleteMessages


@dataclass(frozen=True)
class Call:
    """One call. It draws one message; or has no content, and pins one or deletes several."""

    chat: Chat
    messages: list[OutboxMessage]
    content: Content | None
    copies: list[PhotoCopy]  # They are the photos in its content.
    at: int  # not before, by the pace of the whole bot
    is_bot_busy: bool  # that pace has made it wait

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
        return bool(self.media and self.media.is_animation)

    @property
    def needs_upload(self) -> bool:
        return self.media is not None and self.media.key != self.message.shown_media


def claim(
    tx: Transaction,
    engine: Engine,
    api: Api,
    views: Mapping[MessageKind, View],
    chat: Chat,
    per_second: int,
) -> Call | int | None:
    """The call to make now; else when to ask again; else None, as there is nothing to do."""
    now = engine.clock()
    while waiting := _waiting(tx, chat, now):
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
    """A reply is dropped. A live message waits for the chat's next sign of life."""
    if message.is_live:
        one_more = min(message.unsure_sends, MOST_UNSURE_SENDS - 1)
        tx.change(message, due_at=None, spare_at=None, failures=0, unsure_sends=one_more)
        tx.change(chat, is_stalled=True)
    else:
        tx.remove(OutboxMessage, id=message.id)


def _waiting(tx: Transaction, chat: Chat, now: int) -> list[OutboxMessage]:
    waiting = []
    for message in outbox.pending(tx, chat.id):
        if message.expires_at is not None and message.expires_at < now:
            tx.remove(OutboxMessage, id=message.id)
        else:
            waiting.append(message)
    return waiting


def _removals(first: OutboxMessage, waiting: list[OutboxMessage]) -> list[OutboxMessage]:
    """All at once; but one that is too old to delete fails them all, so then one at a time."""
    if first.failures:
        return [first]
    fresh = [each for each in waiting if kinds.of(each).action == "delete" and not each.failures]
    return fresh[:MOST_REMOVALS]


def _prepare(context: ViewContext, views: Mapping[MessageKind, View]) -> Content | None:
    """None if the message has been shelved or dropped instead."""
    tx, message = context.tx, context.message
    is_send = not message.is_sent
    if is_send and message.unsure_sends >= MOST_UNSURE_SENDS:
        drop_or_stall(tx, context.chat, message)
        return None
    try:
        with explained():
            content = views[message.kind](context)
    except StorageError:
        raise  # no fault of this message's
    except Exception as error:
        logs.report("Composing a message", error)
        drop_or_stall(tx, context.chat, message)
        return None
    if content is None:
        tx.remove(OutboxMessage, id=message.id)
    else:
        # Stored before the call, as if its outcome were unknown: we may crash before learning it.
        unsure_sends = message.unsure_sends + is_send
        tx.change(
            message,
            painted_at=context.now,
            spare_at=None,
            shown_media=None,
            photo=context.photos[0].picture_hash if context.photos else None,
            unsure_sends=unsure_sends,
        )
    return content
