"""ALLOWED_CHATS: the listed chats, and the private chats of people who play in them."""

from dataclasses import replace

from bot.base.clock import SECOND
from bot.chat.request import ChatRequest, Toast
from bot.chat.updates.decode import command_in
from bot.texts.markup import clean
from storage import queries
from storage.schema import Card, Chat

# A supergroup can speak just before the news that it is a group we know.
UPGRADE_GRACE = SECOND


def admits(request: ChatRequest) -> bool:
    allowed, chat = request.engine.allowed_chats, request.chat
    if not allowed or _is_listed(request, chat):
        return True
    if chat.is_group:
        return False
    return queries.is_member_of_any(request.tx, chat.telegram_id, allowed) or _holds_link(request)


def turn_away(request: ChatRequest) -> Toast:
    say, chat = request.say, request.chat
    # As a removed chat, it will be forgotten in time.
    request.tx.change(chat, was_turned_away=True, removed_at=chat.removed_at or request.now)
    if not chat.was_turned_away:
        replace(request, now=request.now + UPGRADE_GRACE).tell(
            "turned away",
            say(
                "This bot is private. To play here,"
                " give its owner this chat’s id: <code>{id}</code>",
                id=chat.telegram_id,
            ),
        )
    say = request.say_to_player
    return Toast(say("This bot is private."))


def _is_listed(request: ChatRequest, chat: Chat) -> bool:
    return not request.engine.allowed_chats.isdisjoint((chat.telegram_id, chat.former_id))


def _holds_link(request: ChatRequest) -> bool:
    """Joining a listed group's race or daily puzzle is playing in that group."""
    command = command_in(request.message) if request.message else None
    if command is None or command[0] != "start":
        return False
    card = request.tx.find(Card, token=clean(command[2]))
    source = request.tx.get(Chat, card.chat_id) if card else None
    return source is not None and source.is_group and _is_listed(request, source)
