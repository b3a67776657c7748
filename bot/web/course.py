"""Builds the Mini App's course and its lessons, and answers the moves that are made in one."""

from bot.engine import targets
from bot.play.act import Act
from bot.puzzle import coach, lessons, method
from bot.puzzle.board import Board
from bot.puzzle.lessons import COURSE, LessonName
from bot.texts import coaching
from bot.texts.language import Language
from bot.texts.markup import plain
from bot.web.protocol import LessonReply, LessonRequest
from bot.web.view_types import CourseView, LessonEntry, LessonView, Link, Mistake, Step

# Of the moves that a page has made since it last asked, at most this many are judged.
MOST_JUDGED = 12


def overview(act: Act, say: Language) -> CourseView:
    """Return the list of lessons, with those that the player has done."""
    entries = [
        LessonEntry(
            target=link_to(say, name).target,
            title=link_to(say, name).title,
            detail=plain(say(coaching.LESSON_AIMS[name])),
            is_done=name in act.known_player.lessons,
        )
        for name in COURSE
    ]
    return CourseView(target=targets.write(targets.CourseTarget()), lessons=entries)


def lesson(act: Act, say: Language, name: LessonName) -> LessonView:
    """Return a lesson: the coach's steps from its first position, and a fresh one to play alone."""
    board, steps = lessons.position(name, 0), []
    for each in lessons.steps(COURSE[name], board):
        steps.append(step_on(say, board, each))
        board = board.play(each.path)
    fresh = act.rng.randrange(1, lessons.POSITIONS)
    later = list(COURSE)[list(COURSE).index(name) + 1 :]
    return LessonView(
        target=link_to(say, name).target,
        name=name,
        title=link_to(say, name).title,
        aim=plain(say(coaching.LESSON_AIMS[name])),
        lit=COURSE[name].lit,
        steps=steps,
        fresh=fresh,
        fresh_cells=lessons.position(name, fresh).cells,
        next=link_to(say, later[0]) if later else None,
    )


def judge(say: Language, request: LessonRequest) -> LessonReply:
    """Reply to a lesson's moves with the coach's next step, and with any mistake among them.

    The page sends moves and not a board, so a contest's position can't simply be handed in.
    """
    start, path = lessons.position(request.name, request.position), request.path
    board = start.play(path)
    if COURSE[request.name].is_done(board):
        return LessonReply(request.id, step=None, mistake=None)
    wrong = lessons.first_mistake(start, path, max(request.judged, len(path) - MOST_JUDGED))
    mistake = Mistake(wrong.at, plain(coaching.explanation(say, wrong))) if wrong else None
    return LessonReply(request.id, step_on(say, board, coach.next_step(board)), mistake)


def step_on(say: Language, board: Board, step: coach.Step) -> Step:
    """Return the coach's step on a board, in the form in which the page follows it."""
    return Step(
        start=board.cells,
        path=step.path,
        tile=step.tile,
        named=step.named,
        cell=step.cell,
        settled=sorted(method.settled_tiles(board)),
        stage=plain(coaching.stage_name(say, step)),
        text=plain(coaching.sentence(say, step)),
    )


def link_to(say: Language, name: LessonName) -> Link:
    title = plain(say(coaching.LESSON_TITLES[name]))
    return Link(targets.write(targets.LessonTarget(name)), title)
