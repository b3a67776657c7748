"""Schedules the removal of photos from messages that the bot has sent.

One such removal is called a clearing. A job of the chat's front end does the work, and reports how
it went.
"""

from collections.abc import Iterable

from bot.play import questions
from bot.play.act import Act
from bot.play.changes import PhotoRemoved
from storage import jobs
from storage.schema import Clearing, ClearingCause, PhotoCopy, Question
from storage.transaction import Transaction

# The functions below are internal to `bot.play`. Their callers must check the game's rules first.


def announce_removal(tx: Transaction, picture_hashes: Iterable[str]) -> None:
    """Have the messages that show these removed photos redrawn, and cancel pending
    confirmations about them.
    """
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
    waits: bool = False,
) -> Clearing:
    """Schedule the removal of a photo from the sent messages in `copies`, and return the row that
    tracks it.

    A message that an earlier removal could not reach is tried again. With `waits`, no job starts,
    and the row only records where a later report should go.
    """
    tx = act.tx
    copy_ids = {tx.change(copy, step=None).id for copy in copies}
    # A double tap begins two clearings that report in one message, so the earlier is merged in.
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
    if not waits:
        jobs.request(tx, "clearing", clearing.id, act.now)
    return clearing
