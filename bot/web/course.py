"""Answers the Mini App's requests for hints, builds its lessons and judges their moves."""

from bot import play
from bot.engine import targets
from bot.play import state
from bot.play.act import Act
from bot.puzzle import coach, lessons, method
from bot.puzzle.board import Board
from bot.puzzle.lessons import COURSE, LessonName
from bot.puzzle.notation import read_board
from bot.texts import coaching
from bot.texts.language import Language
from bot.texts.markup import plain
from bot.web.protocol import HintReply, HintRequest, LessonReply, LessonRequest
from bot.web.view_types import CourseView, LessonEntry, LessonView, Link, Mistake, Step

# Of the moves that a page has made since it last asked, at most this many are judged.
MOST_JUDGED = 12


def hint(act: Act, game_id: int, request: HintRequest, say: Language) -> HintReply:
    """Reply with the coach's step in a game, or with the next tile of its shortest path."""
    game = state.game_here(act, game_id)
    # The page sets `coached_game` when it asks automatically. That request gets an empty reply if
    # another game is open, or if the player has turned the coach off in the chat, so that it never
    # starts a hint which the player didn't ask for.
    is_on = game.id == request.coached_game and (act.chat.is_group or game.shows_hint)
    if request.coached_game and not is_on:
        return HintReply(request.id)
    if (given := play.take_hint(act, game_id, request.is_sure)) is None:
        return HintReply(request.id)
    if given.step:
        return HintReply(request.id, step=_step_on(say, read_board(game.board), given.step))
    text = plain(coaching.hint(say, given, act.chat.shows_numbers))
    return HintReply(request.id, tile=given.tile, text=text)


def overview(act: Act, say: Language) -> CourseView:
    """Return the list of lessons, with those that the player has done."""
    entries = [
        LessonEntry(
            target=(link := link_to(say, name)).target,
            title=link.title,
            detail=plain(say(coaching.LESSON_AIMS[name])),
            is_done=name in act.known_player.lessons,
        )
        for name in COURSE
    ]
    return CourseView(target=targets.write(targets.CourseTarget()), lessons=entries)


def lesson(act: Act, say: Language, name: LessonName) -> LessonView:
    """Return a lesson's view, with the coach's steps to watch and a new position to play alone."""
    board, steps = lessons.position(name, 0), []
    for each in lessons.steps(COURSE[name], board):
        steps.append(_step_on(say, board, each))
        board = board.play(each.path)
    fresh = act.rng.randrange(1, lessons.POSITIONS)
    later = list(COURSE)[list(COURSE).index(name) + 1 :]
    link = link_to(say, name)
    return LessonView(
        target=link.target,
        name=name,
        title=link.title,
        aim=plain(say(coaching.LESSON_AIMS[name])),
        lit=COURSE[name].lit,
        steps=steps,
        fresh=fresh,
        fresh_cells=lessons.position(name, fresh).cells,
        next=link_to(say, later[0]) if later else None,
    )


def judge(say: Language, request: LessonRequest) -> LessonReply:
    """Reply to a lesson's moves with the coach's next step, and with any mistake among them.

    The page sends moves and not a board, so that a player can't simply submit their contest board
    to get the coach's advice on it.
    """
    start, path = lessons.position(request.name, request.position), request.path
    board = start.play(path)
    if COURSE[request.name].is_done(board):
        return LessonReply(request.id, step=None, mistake=None)
    wrong = lessons.first_mistake(start, path, max(request.judged, len(path) - MOST_JUDGED))
    mistake = Mistake(wrong.at, plain(coaching.explanation(say, wrong))) if wrong else None
    return LessonReply(request.id, _step_on(say, board, coach.next_step(board)), mistake)


def _step_on(say: Language, board: Board, step: coach.Step) -> Step:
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
    """Return the target and the title of a lesson."""
    title = plain(say(coaching.LESSON_TITLES[name]))
    return Link(targets.write(targets.LessonTarget(name)), title)
