"""Keeps the record of which messages show a player's photo, so that it can be taken off them.

A copy is noted before the call that may make it, and struck off only once Telegram has said that
it is gone. The record can therefore hold too much, but never too little.
"""

from collections.abc import Collection
from dataclasses import replace

from bot.chat.messages.content import ShownPhoto, ViewContext
from storage.schema import Chat, Contest, PhotoCopy, Scoreboard
from storage.transaction import Transaction


def note(context: ViewContext) -> list[PhotoCopy]:
    """Record the photos that a view has drawn, and return their copies."""
    tx, chat, message_id = context.tx, context.chat, context.message.telegram_id
    copies = []
    for photo in dict.fromkeys(context.photos):
        copy = PhotoCopy(
            chat_id=chat.id, telegram_id=message_id, **vars(photo), sent_at=context.now
        )
        known = (each for each in _on(tx, chat, message_id) if _photo_of(each) == photo)
        copies.append(
            next(known, None) or tx.add(replace(copy, group_id=_group_id(tx, chat, photo)))
        )
    return copies


def place(tx: Transaction, copies: list[PhotoCopy], message_id: int) -> None:
    """Record the id of the new message that holds these copies."""
    for copy in copies:
        tx.change(copy, telegram_id=message_id)


def strike_off(tx: Transaction, copies: list[PhotoCopy]) -> None:
    for copy in copies:
        tx.remove(PhotoCopy, id=copy.id)


def keep_only(tx: Transaction, chat: Chat, message_id: int, kept: Collection[PhotoCopy]) -> None:
    """Record that a message shows these copies and no others."""
    kept_ids = {copy.id for copy in kept}
    strike_off(tx, [copy for copy in _on(tx, chat, message_id) if copy.id not in kept_ids])


def _on(tx: Transaction, chat: Chat, message_id: int | None) -> list[PhotoCopy]:
    return tx.all(PhotoCopy, chat_id=chat.id, telegram_id=message_id) if message_id else []


def _photo_of(copy: PhotoCopy) -> ShownPhoto:
    return ShownPhoto(copy.picture_hash, copy.poster, copy.deal_id)


def _group_id(tx: Transaction, chat: Chat, photo: ShownPhoto) -> int | None:
    """Find the group whose admins answer for a copy: its own chat, or that of its race."""
    if chat.is_group:
        return chat.id
    race = tx.find(Contest, deal_id=photo.deal_id)
    scoreboard = tx.find(Scoreboard, contest_id=race.id) if race else None
    return scoreboard.chat_id if scoreboard and tx.get(Chat, scoreboard.chat_id).is_group else None
