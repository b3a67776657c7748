"""Gives hints, and stores what the solver has worked out.

A game's plan is a path from its present board to the solved one. A deal's par is the length of the
shortest solution that is known for it.
"""

from dataclasses import dataclass

from bot.play.act import Act, Context
from bot.play.changes import GameChanged
from bot.play.contests import contest_state
from bot.play.games import pasting, state
from bot.play.points import standings, wins
from bot.play.refusals import HintCosts, NotInContests
from bot.puzzle import exact
from bot.puzzle.board import cancel, reverse
from bot.puzzle.notation import read_board, tiles_of
from bot.puzzle.solver import Solution
from storage import jobs, queries
from storage.schema import Assist, Deal, Game
from storage.transaction import Transaction


@dataclass(frozen=True)
class Hint:
    """A hint for a player: which tile to move next, and how many moves then solve the board."""

    tile: int
    arrow: str
    moves_left: int
    # This is set for the player's first hint on the deal, which marks them as assisted.
    is_first: bool


def take_hint(act: Act, game_id: int, is_sure: bool = True) -> Hint | None:
    """Return a hint for a game's next move, and record that the player has had help.

    The result is None while the solver is still working out a solution. A hint that would cost the
    player points is refused unless `is_sure` is set. A contest's board has hints only once nobody
    can earn a place on it.
    """
    game = state.game_in_play(act, game_id)
    if contest_state.is_secret(act, game):
        raise NotInContests
    if not is_sure and standings.can_earn_points(act, game):
        raise HintCosts(act.chat.is_group)
    board = read_board(game.board)
    plan = game.plan or (exact.solve(board) if board.size == 3 else None)
    if plan is None:
        jobs.request(act.tx, "plan", game.id, act.now, act.requester)
        return None
    act.tx.change(game, plan=plan)
    pasting.note_solver_used(act, game)
    is_first = act.tx.add_if_new(Assist(deal_id=game.deal_id, player_id=act.known_player.id))
    return Hint(tiles_of(board, plan[0])[0], plan[0], len(plan), is_first)


def store_plan(context: Context, game_id: int, revision: int, path: str) -> None:
    """Store the solution that the solver found for a game, adjusted for slides made
    while it was working.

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
    """Store the best known solution of a starting board, and its length as the par.

    If undoing the shuffle is shorter than the solver's path, that is stored instead. Games that are
    already won on the deal then have their stars and records updated.
    """
    tx = context.tx
    if (deal := tx.find(Deal, id=deal_id)) is None:
        return
    path = min(solution.path, cancel(reverse(deal.path)) if deal.path else solution.path, key=len)
    deal = tx.change(deal, par=len(path), is_par_fewest=solution.is_fewest, solution=path)
    for game in tx.all(Game, deal_id=deal.id, status="won"):
        wins.compare_with_par(tx, game, deal)
        tx.emit(GameChanged(game.id))


# The functions below are steps for the rest of play, whose callers have checked the rules.


def deal_at_win(tx: Transaction, game: Game) -> Deal:
    """Return the deal of a game that is being won.

    A deal that has no par is locked, so that the win either sees the par that another worker is
    storing, or is seen by that worker.
    """
    deal = tx.get(Deal, game.deal_id)
    return deal if deal.par is not None else tx.lock(Deal, id=deal.id) or deal


def rest_of_plan(plan: str | None, path: str) -> str | None:
    """Return what is left of a stored solution after the player has made the moves in `path`.

    The result is None if those moves did not follow the solution, or if there was no solution.
    """
    return plan.removeprefix(path) if plan and plan.startswith(path) else None


def request_par(act: Act, deal_id: int) -> None:
    """Have the solver find the best solution of a starting board, if it is not yet known.

    The solution's length is the deal's par. A 3×3 is solved at once, and a larger board by a job.
    """
    deal = act.tx.get(Deal, deal_id)
    if deal.solution is not None:
        return
    if deal.size == 3:
        path = exact.solve(read_board(deal.board))
        act.tx.change(deal, par=len(path), is_par_fewest=True, solution=path)
    else:
        jobs.request(act.tx, "par", deal.id, act.now, act.requester)
