"""The Mini App's replies about a finished game: a review and a rematch."""

from typing import cast

from bot import play
from bot.play import contest_state, state
from bot.play.act import Act
from bot.play.refusals import MatchRunning, RaceRunning
from bot.puzzle.lessons import LessonName
from bot.puzzle.notation import read_board
from bot.puzzle.review import is_exact
from bot.texts.language import Language
from bot.web import course
from bot.web.protocol import Review
from storage.schema import Deal, Scoreboard


def review(act: Act, game_id: int, say: Language) -> Review:
    """Return the review that compares a finished game's moves with the solver's.

    The solver is asked for any part that has not been worked out yet. The page asks again while the
    review `is_pending`. A contest's solution is withheld for as long as others can still rank.
    """
    stored, game = play.review(act, game_id), state.game_here(act, game_id)
    is_secret = contest_state.is_secret(act, game)
    deal = act.tx.get(Deal, game.deal_id) if is_secret else play.find_solution(act, game_id)
    start = read_board(deal.board)
    is_complete = stored.losses is not None and deal.solution is not None
    return Review(
        start=start.cells,
        own=stored.path,
        solution=None if is_secret else deal.solution,
        is_fewest=deal.is_par_fewest,
        losses=stored.losses,
        is_exact=is_exact(start, stored.path),
        is_pending=not is_secret and not is_complete,
        splits=stored.splits or [],
        lesson=course.link_to(say, cast(LessonName, stored.lesson)) if stored.lesson else None,
    )


def rematch(act: Act, race_id: int) -> Scoreboard:
    """Start a rematch and return its scoreboard. If a race is already going, return that race's."""
    try:
        with act.tx.savepoint():
            return play.rematch(act, race_id)
    except (RaceRunning, MatchRunning) as running:
        return act.tx.all(Scoreboard, contest_id=running.race_id)[0]
