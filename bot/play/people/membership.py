"""Read-only lookups of chats, of their members, and of who is barred from them."""

from storage.schema import Bar, Chat, Member
from storage.transaction import NULL, Transaction


def find_chat(tx: Transaction, telegram_id: int) -> Chat | None:
    """Find and lock a chat's row by its Telegram id.

    The id that a group had before it became a supergroup finds the row too.
    """
    return tx.lock(Chat, telegram_id=telegram_id) or tx.lock(Chat, former_id=telegram_id)


def peek_at_chat(tx: Transaction, telegram_id: int) -> Chat | None:
    """Find a chat's row as `find_chat` does, but without locking it, for an act in another chat."""
    return tx.find(Chat, telegram_id=telegram_id) or tx.find(Chat, former_id=telegram_id)


def is_member(tx: Transaction, chat_id: int, player_id: int) -> bool:
    """Tell whether a player is on record as a member of a group.

    Someone who has only followed a link from the group is a guest, and not a member.
    """
    return tx.find(Member, chat_id=chat_id, player_id=player_id, guest_of=NULL) is not None


def is_barred(tx: Transaction, user_id: int | None, chat_id: int | None) -> bool:
    """Tell whether someone is barred from a chat, or from the whole bot."""
    return any(bar.chat_id in (None, chat_id) for bar in tx.all(Bar, user_id=user_id))
