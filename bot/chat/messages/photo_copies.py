"""The record of which Telegram messages show a player's photo, so that it can be taken off them.

A copy is noted before the call that may make it, and struck off only once Telegram has said that it
is gone. The record can therefore hold too much, but never too little.
"""

from collections.abc import Collection

from bot.chat.messages.content import ShownPhoto, ViewContext
from storage.schema import Chat, Contest, PhotoCopy, Scoreboard
from storage.transaction import Transaction


def note(context: ViewContext) -> list[PhotoCopy]:
    """Record that a message is about to show its view's photos, and return their copies."""
    tx, chat, message_id = context.tx, context.chat, context.message.telegram_id
    copies = []
    for photo in dict.fromkeys(context.photos):
        known = [each for each in _copies_on(tx, chat, message_id) if _photo_of(each) == photo]
        if known:
            copies.append(known[0])
        else:
            copy = PhotoCopy(
                chat_id=chat.id,
                telegram_id=message_id,
                **vars(photo),
                group_id=_group_id(tx, chat, photo),
                sent_at=context.now,
            )
            copies.append(tx.add(copy))
    return copies


def place(tx: Transaction, copies: list[PhotoCopy], message_id: int) -> None:
    """Record the id of the newly sent Telegram message that shows these copies of photos."""
    for copy in copies:
        tx.change(copy, telegram_id=message_id)


def strike_off(tx: Transaction, copies: list[PhotoCopy]) -> None:
    """Delete these copies from the record, because no message shows them."""
    for copy in copies:
        tx.remove(PhotoCopy, id=copy.id)


def keep_only(tx: Transaction, chat: Chat, message_id: int, kept: Collection[PhotoCopy]) -> None:
    """Record that a Telegram message shows the photos in `kept`, and no others."""
    kept_ids = {copy.id for copy in kept}
    recorded = _copies_on(tx, chat, message_id)
    strike_off(tx, [copy for copy in recorded if copy.id not in kept_ids])


def _copies_on(tx: Transaction, chat: Chat, message_id: int | None) -> list[PhotoCopy]:
    """Return the recorded copies on a Telegram message. One that is not sent yet has none."""
    return tx.all(PhotoCopy, chat_id=chat.id, telegram_id=message_id)


def _photo_of(copy: PhotoCopy) -> ShownPhoto:
    return ShownPhoto(copy.picture_hash, copy.poster, copy.deal_id)


def _group_id(tx: Transaction, chat: Chat, photo: ShownPhoto) -> int | None:
    """Return the id of the group whose admins may take down a copy of a photo, or None.

    That is the chat that shows the copy, if it is a group. For a private chat, it is the group
    whose race the photo was dealt in.
    """
    if chat.is_group:
        return chat.id
    race = tx.find(Contest, deal_id=photo.deal_id)
    scoreboard = tx.find(Scoreboard, contest_id=race.id) if race else None
    if scoreboard and tx.get(Chat, scoreboard.chat_id).is_group:
        return scoreboard.chat_id
    return None
