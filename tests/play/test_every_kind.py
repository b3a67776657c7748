"""Checks that every refusal has words, and that every kind of job has a handler."""

import asyncio
from dataclasses import fields, is_dataclass
from typing import get_args

from bot.pictures.formats import BadPicture, Flaw
from bot.play.refusals import REFUSALS, Costly, OverBudget, Refusal
from bot.puzzle.board import Arrow, IllegalMove, NothingToSlide
from bot.puzzle.typed import BadMove, WrongWay
from bot.texts.language import language
from bot.texts.refusals import reason
from storage.schema import Job, JobKind

# These are examples of each refusal that holds anything but numbers.
EXAMPLES = {
    OverBudget: [OverBudget(what) for what in get_args(Costly)],
    BadPicture: [BadPicture(flaw) for flaw in Flaw],
    NothingToSlide: [NothingToSlide(Arrow.UP)],
    WrongWay: [WrongWay(1, "U")],
    BadMove: [BadMove(1, "U", None), BadMove(1, "U", NothingToSlide(Arrow.UP))],
}
NEVER_RAISED = {Refusal, IllegalMove}
NO_SUCH_ROW = 10**6


def with_subclasses(classes):
    for each in classes:
        yield each
        yield from with_subclasses(each.__subclasses__())


def examples_of(kind):
    if kind in EXAMPLES:
        return EXAMPLES[kind]
    numbers = [1000 for _ in fields(kind)] if is_dataclass(kind) else []
    return [kind(*numbers)]


def test_every_refusal_has_words():
    # Each front end has a refusal of its own, which carries its words with it.
    kinds = {
        kind
        for kind in with_subclasses(REFUSALS)
        if not kind.__module__.startswith(("bot.chat", "bot.web"))
    }
    assert len(kinds) > 50
    for kind in kinds - NEVER_RAISED:
        for refusal in examples_of(kind):
            assert reason(language("en"), refusal), kind


async def test_the_running_bot_does_every_kind_of_job(world):
    with world.database.transaction(writes=True) as tx:
        for kind in get_args(JobKind):
            tx.add(Job(kind=kind, subject=NO_SUCH_ROW, due_at=world.clock()))
    await asyncio.sleep(10)
    assert world.rows(Job, subject=NO_SUCH_ROW) == []
