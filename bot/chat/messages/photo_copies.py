"""The record of which Telegram messages show a player's photo, kept so that it can be removed.

Each row, called a copy, stands for one photo in one message. A copy is added before the call that
may post the photo, and deleted only once Telegram has said that the photo is gone. The record can
therefore hold too much, but never too little.
"""

from collections.abc import Collection

from bot.chat.messages.content import ShownPhoto, ViewContext
from storage.schema import Chat, Contest, PhotoCopy, Scoreboard
from storage.transaction import Transaction


def note(context: ViewContext) -> list[PhotoCopy]:
    """Record which players' photos a message is about to show, and return a row for each photo."""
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
    """Record which Telegram message shows these photos, now that the message has been sent."""
    for copy in copies:
        tx.change(copy, telegram_id=message_id)


def strike_off(tx: Transaction, copies: list[PhotoCopy]) -> None:
    """Delete records which wrongly say that a message shows a player's photo."""
    for copy in copies:
        tx.remove(PhotoCopy, id=copy.id)


def keep_only(tx: Transaction, chat: Chat, message_id: int, kept: Collection[PhotoCopy]) -> None:
    """Record that a Telegram message shows the photos in `kept`, and no others."""
    kept_ids = {copy.id for copy in kept}
    recorded = _copies_on(tx, chat, message_id)
    strike_off(tx, [copy for copy in recorded if copy.id not in kept_ids])


def _copies_on(tx: Transaction, chat: Chat, message_id: int | None) -> list[PhotoCopy]:
    """Return the records of the players' photos that a Telegram message shows.

    A message that has not been sent yet has none.
    """
    return tx.all(PhotoCopy, chat_id=chat.id, telegram_id=message_id)


def _photo_of(copy: PhotoCopy) -> ShownPhoto:
    return ShownPhoto(copy.picture_hash, copy.poster, copy.deal_id)


def _group_id(tx: Transaction, chat: Chat, photo: ShownPhoto) -> int | None:
    """Return the id of the group whose admins may remove a photo from a message in `chat`.

    That is `chat` itself, if it is a group. For a private chat, it is the group whose race used the
    photo. None means that there is no such group.
    """
    if chat.is_group:
        return chat.id
    race = tx.find(Contest, deal_id=photo.deal_id)
    scoreboard = tx.find(Scoreboard, contest_id=race.id) if race else None
    if scoreboard and tx.get(Chat, scoreboard.chat_id).is_group:
        return scoreboard.chat_id
    return None
