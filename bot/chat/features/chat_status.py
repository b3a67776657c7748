"""News about a chat: the bot added or removed, a member gone, an upgrade to a supergroup."""

from dataclasses import replace

from telegram import ChatMember, ChatMemberRestricted, ChatMemberUpdated

from bot.chat import allowed_chats
from bot.chat.features import help
from bot.chat.request import ChatRequest
from bot.play import chats


def on_own_status(request: ChatRequest, change: ChatMemberUpdated) -> None:
    tx, chat = request.tx, request.chat
    if change.chat.id != chat.telegram_id:
        return  # about the group that it was before its upgrade
    if not _is_present(change.new_chat_member):
        tx.change(chat, removed_at=request.now, was_greeted=False)
        return
    if not allowed_chats.admits(request):
        allowed_chats.turn_away(request)
        return
    # Our rights may have changed too.
    chat = tx.change(chats.retry_stalled(tx, chat, request.now), no_animations_until=0)
    if chat.is_group and not chat.was_greeted and not _is_present(change.old_chat_member):
        tx.change(chat, was_greeted=True)
        help.greet(replace(request, now=request.now + allowed_chats.UPGRADE_GRACE))


def on_member_left(request: ChatRequest) -> None:
    if request.message and request.message.left_chat_member:
        chats.drop_member(request, request.message.left_chat_member.id)


def on_topic_reopened(request: ChatRequest) -> None:
    if allowed_chats.admits(request):
        chats.retry_stalled(request.tx, request.chat, request.now, request.topic)


def on_upgrade(request: ChatRequest) -> None:
    if message := request.message:
        old_id = message.migrate_from_chat_id or message.chat_id
        chats.upgrade(
            request.tx, old_id, message.migrate_to_chat_id or message.chat_id, request.now
        )


def _is_present(member: ChatMember) -> bool:
    if isinstance(member, ChatMemberRestricted):
        return member.is_member
    return member.status not in (ChatMember.LEFT, ChatMember.BANNED)
