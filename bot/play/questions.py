"""Stores the "are you sure?" questions that the bot asks before an action that can't be undone.

A question names the object of the action, and waits a few minutes for its answer.
"""

from collections.abc import Iterable

from bot.base.clock import MINUTE
from bot.play.act import Act, Context
from bot.play.changes import QuestionAsked, QuestionClosed
from bot.play.refusals import QuestionOver, SomeoneElses
from storage import jobs
from storage.schema import Question, QuestionKind
from storage.transaction import Transaction

QUESTION_LIFE = 10 * MINUTE


def check_may_answer(act: Act, question_id: int) -> Question:
    """Return a pending confirmation question by its id, or refuse if the actor may not answer it.

    The person who is being asked may answer, and so may an admin.
    """
    question = act.tx.find(Question, id=question_id, chat_id=act.chat.id)
    if question is None:
        raise QuestionOver
    if question.requester != act.known_player.telegram_id and not act.is_admin():
        raise SomeoneElses
    return question


def close_question(context: Context, question_id: int) -> None:
    """Discard an answered or expired confirmation question, without carrying out
    the action it asks about.
    """
    close_all(context.tx, context.tx.all(Question, id=question_id))


# The functions below are internal to `bot.play`. Their callers must check the game's rules first.


def ask(
    act: Act,
    kind: QuestionKind,
    *,
    subject: int = 0,
    user_id: int | None = None,
    picture_hash: str | None = None,
    other_parts: list[str] | None = None,
    reply_to: int | None = None,
) -> None:
    """Store an "are you sure?" question for the actor, replacing any that they left
    unanswered in this chat.
    """
    tx = act.tx
    close_all(tx, tx.all(Question, chat_id=act.chat.id, requester=act.requester))
    question = tx.add(
        Question(
            chat_id=act.chat.id,
            topic=act.topic,
            kind=kind,
            requester=act.requester,
            subject=subject,
            user_id=user_id,
            picture_hash=picture_hash,
            other_parts=other_parts,
            reply_to=reply_to,
        )
    )
    jobs.request(tx, "question", question.id, act.now + QUESTION_LIFE)
    tx.emit(QuestionAsked(question.id))


def close_all(tx: Transaction, questions: Iterable[Question]) -> None:
    """Delete these confirmation questions, and have the messages that ask them withdrawn."""
    for question in questions:
        tx.remove(Question, id=question.id)
        jobs.cancel(tx, "question", question.id)
        tx.emit(QuestionClosed(question.id))
