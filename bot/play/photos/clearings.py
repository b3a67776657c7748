"""Begins a clearing, which is the work of taking photos off the bot's messages.

A job of the chat's front end does the work, and reports how it went.
"""

from collections.abc import Iterable

from bot.play import questions
from bot.play.act import Act
from bot.play.changes import PhotoRemoved
from storage import jobs
from storage.schema import Clearing, ClearingCause, PhotoCopy, Question
from storage.transaction import Transaction

# The functions below are steps for the rest of play, whose callers have checked the rules.


def announce_removal(tx: Transaction, picture_hashes: Iterable[str]) -> None:
    """Have the messages that show these photos redrawn, and close any questions about them."""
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
    """Store a clearing of these copies of a photo, and schedule the job that carries it out.

    A copy that an earlier clearing could not reach is tried again.
    """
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
