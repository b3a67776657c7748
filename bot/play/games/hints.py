"""Plans and par: what the solver knows of a game."""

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
    tile: int
    arrow: str
    moves_left: int
    is_first: bool  # the one that marked the player as assisted


def take_hint(act: Act, game_id: int, is_sure: bool = True) -> Hint | None:
    """None while the plan is being worked out. One that would cost points needs `is_sure`."""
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
    """`path` solves the game as it stood at `revision`; tiles may have moved since."""
    tx = context.tx
    if (game := tx.find(Game, id=game_id)) is None:
        return
    since = "".join(slide.path for slide in queries.slides(tx, game.id, revision, game.revision))
    tx.change(game, plan=game.plan or cancel(reverse(since) + path))
    if game.status == "given_up":
        tx.emit(GameChanged(game.id))


def store_par(context: Context, deal_id: int, solution: Solution) -> None:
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


# Steps for the other modules of play.


def rest_of_plan(plan: str | None, path: str) -> str | None:
    """What is left of a plan after `path`; None if the player has gone another way."""
    return plan.removeprefix(path) if plan and plan.startswith(path) else None


def request_par(act: Act, deal_id: int) -> None:
    deal = act.tx.get(Deal, deal_id)
    if deal.solution is not None:
        return
    if deal.size == 3:
        path = exact.solve(read_board(deal.board))
        act.tx.change(deal, par=len(path), is_par_fewest=True, solution=path)
    else:
        jobs.request(act.tx, "par", deal.id, act.now, act.requester)
