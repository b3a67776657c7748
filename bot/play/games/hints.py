"""Gives hints, and stores what the solver has worked out.

A game's plan is a path from its present board to the solved one. A deal's par is the length of the
shortest solution that is known for it.
"""

from dataclasses import dataclass

from bot.play.act import Act, Context
from bot.play.changes import GameChanged
from bot.play.games import state
from bot.play.points import wins
from bot.play.refusals import HintCosts
from bot.puzzle import exact
from bot.puzzle.board import cancel, reverse
from bot.puzzle.notation import read_board, tiles_of
from bot.puzzle.solver import Solution
from storage import jobs, queries
from storage.schema import Assist, Deal, Game


@dataclass(frozen=True)
class Hint:
    """The next move on the way to the solved board."""

    tile: int
    arrow: str
    moves_left: int
    # This is the player's first hint on the deal, by which they count as assisted.
    is_first: bool


def take_hint(act: Act, game_id: int, is_sure: bool = True) -> Hint | None:
    """Return the next move for a game, and mark the player as assisted.

    The result is None while the solver is still working out a plan. A hint that would cost the
    player points is refused unless `is_sure` is set.
    """
    game = state.game_in_play(act, game_id)
    state.check_ordinary(game)
    if not is_sure and wins.can_earn_points(act, game):
        raise HintCosts
    board = read_board(game.board)
    plan = game.plan or (exact.solve(board) if board.size == 3 else None)
    if plan is None:
        jobs.request(act.tx, "plan", game.id, act.now, act.requester)
        return None
    act.tx.change(game, plan=plan)
    is_first = act.tx.add_if_new(Assist(deal_id=game.deal_id, player_id=act.known_player.id))
    return Hint(tiles_of(board, plan[0])[0], plan[0], len(plan), is_first)


def store_plan(context: Context, game_id: int, revision: int, path: str) -> None:
    """Store the solver's path for a game, adjusted for any slides made since it was asked.

    `path` solves the board as it stood at `revision`.
    """
    tx = context.tx
    if (game := tx.find(Game, id=game_id)) is None:
        return
    since = "".join(slide.path for slide in queries.slides(tx, game.id, revision, game.revision))
    tx.change(game, plan=game.plan or cancel(reverse(since) + path))
    if game.status == "given_up":
        tx.emit(GameChanged(game.id))


def store_par(context: Context, deal_id: int, solution: Solution) -> None:
    """Store a deal's par and solution, and update the records of games already won on it.

    If undoing the shuffle is shorter than the solver's path, that is stored instead.
    """
    tx = context.tx
    if (deal := tx.find(Deal, id=deal_id)) is None:
        return
    path = min(solution.path, cancel(reverse(deal.path)) if deal.path else solution.path, key=len)
    deal = tx.change(deal, par=len(path), is_par_fewest=solution.is_fewest, solution=path)
    for game in tx.all(Game, deal_id=deal.id):
        # Locked, so that a win under way on another worker either sees the par or is seen here.
        if (locked := tx.lock(Game, id=game.id)) and locked.status == "won":
            wins.record_moves(tx, locked, deal)
            tx.emit(GameChanged(game.id))


# The functions below are steps for the rest of play, whose callers have checked the rules.


def rest_of_plan(plan: str | None, path: str) -> str | None:
    """Return what is left of a plan after `path`, or None if the player went another way."""
    return plan.removeprefix(path) if plan and plan.startswith(path) else None


def request_par(act: Act, deal_id: int) -> None:
    """Have a deal's par worked out: at once for a 3×3, and by a job for a larger board."""
    deal = act.tx.get(Deal, deal_id)
    if deal.solution is not None:
        return
    if deal.size == 3:
        path = exact.solve(read_board(deal.board))
        act.tx.change(deal, par=len(path), is_par_fewest=True, solution=path)
    else:
        jobs.request(act.tx, "par", deal.id, act.now, act.requester)
