"""Service updates: the bot added or removed, a member gone, an upgrade to a supergroup."""

from dataclasses import replace

from telegram import ChatMemberUpdated
from telegram.constants import ChatType

from bot import play
from bot.base.clock import SECOND
from bot.chat.botapi.members import is_present
from bot.chat.features import help
from bot.chat.messages.follow import follow_upgrade, retry_stalled
from bot.chat.request import ChatRequest

# A supergroup can speak just before the notice that it is a group we know.
UPGRADE_GRACE = SECOND


def on_own_status(request: ChatRequest, change: ChatMemberUpdated) -> None:
    tx, chat = request.tx, request.chat
    if change.chat.id != chat.telegram_id:
        return  # about the group that it was before its upgrade
    if not is_present(change.new_chat_member):
        tx.change(chat, removed_at=request.now, was_greeted=False)
        play.cancel_daily(tx, chat.id)
        return
    if request.engine.refusal_of_chat(request, request.chat):
        tell_not_allowed(request)
        return
    # Our rights may have changed too.
    chat = tx.change(retry_stalled(request, chat), no_animations_until=0)
    if chat.is_group and not chat.was_greeted and not is_present(change.old_chat_member):
        tx.change(chat, was_greeted=True)
        help.greet(
            replace(request, now=request.now + UPGRADE_GRACE), change.chat.type == ChatType.GROUP
        )


def on_member_left(request: ChatRequest) -> None:
    if request.message and request.message.left_chat_member:
        play.drop_member(request, request.message.left_chat_member.id)


def on_topic_reopened(request: ChatRequest) -> None:
    if not request.engine.refusal_of_chat(request, request.chat):
        retry_stalled(request, request.chat, request.topic)


def on_upgrade(request: ChatRequest) -> None:
    if message := request.message:
        old_id = message.migrate_from_chat_id or message.chat_id
        follow_upgrade(request, old_id, message.migrate_to_chat_id or message.chat_id)


def tell_not_allowed(request: ChatRequest) -> None:
    """Tell a chat outside ALLOWED_CHATS its id, once."""
    say, chat = request.say, request.chat
    if not chat.was_turned_away:
        request.tx.change(chat, was_turned_away=True)
        text = say(
            "This bot is private. To play here, give its owner this chat’s id: <code>{id}</code>",
            id=chat.telegram_id,
        )
        replace(request, now=request.now + UPGRADE_GRACE).tell("turned away", text, stays=True)
