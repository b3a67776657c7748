"""Begins the work of taking photos off the bot's messages. The chat does it, and reports."""

from collections.abc import Iterable

from bot.play import questions
from bot.play.act import Act
from bot.play.changes import PhotoRemoved
from storage import jobs
from storage.schema import Clearing, ClearingCause, PhotoCopy, Question
from storage.transaction import Transaction

# Steps for the other modules of play, which check the rules first.


def announce_removal(tx: Transaction, picture_hashes: Iterable[str]) -> None:
    """Have the messages that show these photos drawn anew, and close the questions about them."""
    for picture_hash in sorted(set(picture_hashes)):
        questions.close_all(tx, tx.all(Question, picture_hash=picture_hash))
        tx.emit(PhotoRemoved(picture_hash))


def begin(
    act: Act,
    cause: ClearingCause,
    copies: Iterable[PhotoCopy],
    *,
    takedown_id: int | None = None,
    message_id: int | None = None,
    forgotten_chat_id: int | None = None,
) -> Clearing:
    """Begin to clear these copies, those that an earlier clearing could not reach included."""
    tx = act.tx
    copy_ids = {tx.change(copy, step=None).id for copy in copies}
    # A double tap begins two clearings for one message, where only one report can stand.
    for earlier in tx.all(Clearing, chat_id=act.chat.id, message_id=message_id):
        copy_ids.update(earlier.copy_ids)
        tx.remove(Clearing, id=earlier.id)
    clearing = tx.add(
        Clearing(
            chat_id=act.chat.id,
            topic=act.topic,
            cause=cause,
            copy_ids=sorted(copy_ids),
            takedown_id=takedown_id,
            message_id=message_id,
            forgotten_chat_id=forgotten_chat_id,
        )
    )
    jobs.request(tx, "clearing", clearing.id, act.now)
    return clearing
