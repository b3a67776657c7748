"""Provides a finished game's solution, and a review that marks where the player wasted moves.

The solution is the solver's, and its length is the deal's par.
"""

from itertools import pairwise

from bot.play.act import Act, Context
from bot.play.contests import contest_state
from bot.play.games import hints, state
from bot.play.refusals import InvalidRequest, NoGoal, StillRanking
from bot.puzzle import splits
from bot.puzzle.notation import read_board
from bot.puzzle.review import Loss
from storage import jobs, queries
from storage.schema import Deal, Game, Job, Review
from storage.transaction import Transaction


def find_solution(act: Act, game_id: int) -> Deal:
    """Return the deal that holds a finished game's solution, and start the solver
    if that is not known yet.

    The deal's `solution` is None until the solver is done.
    """
    game = _ended(act, game_id)
    if wait := contest_state.secrecy_left(act, game):
        raise StillRanking(wait)
    if state.is_still_hidden(act.tx, game):
        raise NoGoal
    hints.request_par(act, game.deal_id)
    return act.tx.get(Deal, game.deal_id)


def review(act: Act, game_id: int) -> Review:
    """Return a finished game's review, which times its rows and marks where moves were wasted.

    If the analysis has not been done, it is scheduled. The review's `losses` are None until it is
    done, and for as long as they could help someone in a contest.
    """
    tx, game = act.tx, _ended(act, game_id)
    found = tx.find(Review, game_id=game.id)
    is_asked = found and (found.losses is not None or tx.find(Job, kind="review", subject=found.id))
    needs_solver = not (is_asked or contest_state.is_secret(act, game))
    # Charge the player's budget before any work, since even reading a long game's log is costly.
    if needs_solver or found is None or found.splits is None:
        act.spend("reviews", 1)
    if found is None or found.splits is None:
        found = _store_splits(tx, game, found)
    if needs_solver:
        jobs.request(tx, "review", found.id, act.now, act.requester)
    return found


def _store_splits(tx: Transaction, game: Game, stored: Review | None) -> Review:
    """Work out a game's splits and the lesson that would help most, and store both in its review.

    The splits have no times if any slides were typed or arrived late, because the log doesn't say
    when those slides were made.
    """
    slides = state.counted_slides(game, queries.log(tx, game.id))
    start = read_board(tx.get(Deal, game.deal_id).board)
    path = "".join(slide.path for slide in slides)
    times = [game.started_at or 0, *(slide.at for slide in slides for _ in slide.path)]
    is_timed = not (game.has_typing or game.has_backlog or game.is_time_unknown)
    return tx.change(
        stored or tx.add(Review(game_id=game.id, path=path)),
        splits=[
            [end - begun, times[end] - times[begun] if is_timed else None]
            for begun, end in pairwise([0, *splits.row_ends(start, path)])
        ],
        lesson=splits.best_lesson(start, path),
    )


def store_losses(context: Context, review_id: int, losses: list[Loss]) -> None:
    if found := context.tx.find(Review, id=review_id):
        context.tx.change(found, losses=losses)


def _ended(act: Act, game_id: int) -> Game:
    """Return a game by its id, or refuse unless it has ended and can't be brought back.

    A stopped game counts only if it is a contest's, since any other may yet be brought back.
    """
    game = state.game_here(act, game_id)
    if game.status == "playing" or (game.status == "stopped" and game.contest_id is None):
        raise InvalidRequest
    return game
