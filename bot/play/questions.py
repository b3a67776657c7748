"""Whatever can't be undone is asked about first. A question names its object, and then waits."""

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
    """Return an open question of this chat's, if the actor is its requester or an admin."""
    question = act.tx.find(Question, id=question_id, chat_id=act.chat.id)
    if question is None:
        raise QuestionOver
    if question.requester != act.known_player.telegram_id and not act.is_admin():
        raise SomeoneElses
    return question


def close_question(context: Context, question_id: int) -> None:
    """Close a question that has been answered or has lapsed. That destroys nothing."""
    close_all(context.tx, context.tx.all(Question, id=question_id))


# Steps for the other modules of play, which check the rules first.


def ask(
    act: Act,
    kind: QuestionKind,
    *,
    subject: int = 0,
    user_id: int | None = None,
    picture_hash: str | None = None,
    reply_to: int | None = None,
) -> None:
    """Put a question, in place of any that the actor has left open in this chat."""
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
            reply_to=reply_to,
        )
    )
    jobs.request(tx, "question", question.id, act.now + QUESTION_LIFE)
    tx.emit(QuestionAsked(question.id))


def close_all(tx: Transaction, questions: Iterable[Question]) -> None:
    for question in questions:
        tx.remove(Question, id=question.id)
        jobs.cancel(tx, "question", question.id)
        tx.emit(QuestionClosed(question.id))
