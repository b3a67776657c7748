"""Looks up chats, and who belongs in them or is barred from them. Nothing here writes."""

from storage.schema import Bar, Chat, Member
from storage.transaction import NULL, Transaction


def find_chat(tx: Transaction, telegram_id: int) -> Chat | None:
    """Locked. An upgraded group still answers to its former id."""
    return tx.lock(Chat, telegram_id=telegram_id) or tx.lock(Chat, former_id=telegram_id)


def is_member(tx: Transaction, chat_id: int, player_id: int) -> bool:
    """By our own record. Someone who has only followed a link from the group is not."""
    return tx.find(Member, chat_id=chat_id, player_id=player_id, guest_of=NULL) is not None


def is_barred(tx: Transaction, user_id: int | None, chat_id: int | None) -> bool:
    """In this chat, or from the whole bot. The user's id is Telegram's."""
    return any(bar.chat_id in (None, chat_id) for bar in tx.all(Bar, user_id=user_id))
