"""ALLOWED_CHATS: the listed chats, and the private chats of people who play in them."""

from dataclasses import replace

from bot.base.clock import SECOND
from bot.chat.request import Event, Toast
from bot.chat.updates.decode import command_in
from bot.texts.markup import clean
from storage import queries
from storage.schema import Card, Chat

# A supergroup can speak just before the news that it is a group we know.
UPGRADE_GRACE = SECOND


def admits(event: Event) -> bool:
    allowed, chat = event.setup.allowed_chats, event.chat
    if not allowed or _is_listed(event, chat):
        return True
    if chat.is_group:
        return False
    return queries.is_member_of_any(event.tx, chat.telegram_id, allowed) or _holds_link(event)


def turn_away(event: Event) -> Toast:
    say, chat = event.say, event.chat
    # As a removed chat, it will be forgotten in time.
    event.tx.change(chat, was_turned_away=True, removed_at=chat.removed_at or event.now)
    if not chat.was_turned_away:
        replace(event, now=event.now + UPGRADE_GRACE).tell(
            "turned away",
            say(
                "This bot is private. To play here,"
                " give its owner this chat’s id: <code>{id}</code>",
                id=chat.telegram_id,
            ),
        )
    say = event.whisper
    return Toast(say("This bot is private."))


def _is_listed(event: Event, chat: Chat) -> bool:
    return not event.setup.allowed_chats.isdisjoint((chat.telegram_id, chat.former_id))


def _holds_link(event: Event) -> bool:
    """Joining a listed group's race or daily puzzle is playing in that group."""
    command = command_in(event.message) if event.message else None
    if command is None or command[0] != "start":
        return False
    card = event.tx.find(Card, token=clean(command[2]))
    source = event.tx.get(Chat, card.chat_id) if card else None
    return source is not None and source.is_group and _is_listed(event, source)
