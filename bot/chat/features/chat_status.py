"""News about a chat: the bot added or removed, a member gone, an upgrade to a supergroup."""

from dataclasses import replace

from telegram import ChatMember, ChatMemberRestricted, ChatMemberUpdated

from bot.chat import allowed_chats
from bot.chat.features import help
from bot.chat.request import Event
from bot.play import chats


def on_own_status(event: Event, change: ChatMemberUpdated) -> None:
    tx, chat = event.tx, event.chat
    if change.chat.id != chat.telegram_id:
        return  # about the group that it was before its upgrade
    if not _is_present(change.new_chat_member):
        tx.change(chat, removed_at=event.now, was_greeted=False)
        return
    if not allowed_chats.admits(event):
        allowed_chats.turn_away(event)
        return
    # Our rights may have changed too.
    chat = tx.change(chats.note_alive(tx, chat, event.now), no_animations_until=0)
    if chat.is_group and not chat.was_greeted and not _is_present(change.old_chat_member):
        tx.change(chat, was_greeted=True)
        help.greet(replace(event, now=event.now + allowed_chats.UPGRADE_GRACE))


def on_member_left(event: Event) -> None:
    if event.message and event.message.left_chat_member:
        chats.drop_member(event, event.message.left_chat_member.id)


def on_topic_reopened(event: Event) -> None:
    if allowed_chats.admits(event):
        chats.note_alive(event.tx, event.chat, event.now, event.topic)


def on_upgrade(event: Event) -> None:
    if message := event.message:
        old_id = message.migrate_from_chat_id or message.chat_id
        chats.upgrade(event.tx, old_id, message.migrate_to_chat_id or message.chat_id, event.now)


def _is_present(member: ChatMember) -> bool:
    if isinstance(member, ChatMemberRestricted):
        return member.is_member
    return member.status not in (ChatMember.LEFT, ChatMember.BANNED)
