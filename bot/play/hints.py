"""Plans and par: what the solver knows of a game."""

from dataclasses import dataclass

from bot.play import games, kinds, scores
from bot.play.act import Act
from bot.puzzle import exact
from bot.puzzle.board import cancel, reverse
from bot.puzzle.notation import read_board, tiles_of
from bot.puzzle.solver import Solution
from storage import jobs, outbox
from storage.schema import Assist, Deal, Game, Slide
from storage.transaction import Transaction


@dataclass(frozen=True)
class Hint:
    tile: int
    arrow: str
    moves_left: int
    is_first: bool  # the one that marked the player as assisted


def take(act: Act, game: Game) -> Hint | None:
    """None while the plan is being worked out."""
    games.check_ordinary(game)
    board = read_board(game.board)
    plan = game.plan or (exact.solve(board) if board.size == 3 else None)
    if plan is None:
        jobs.request(act.tx, kinds.PLAN, game.id, act.now)
        return None
    if act.chat.is_group:
        act.tx.change(game, plan=plan)
    elif not game.shows_hint:
        games.show(act, game, plan=plan, shows_hint=True, shows_shuffle=False)
    is_first = act.tx.add_if_new(Assist(deal_id=game.deal_id, player_id=act.known_player.id))
    return Hint(tiles_of(board, plan[0])[0], plan[0], len(plan), is_first)


def follow(plan: str | None, path: str) -> str | None:
    """What is left of a plan after `path`; None if the player has gone another way."""
    return plan.removeprefix(path) if plan and plan.startswith(path) else None


def store_plan(tx: Transaction, game: Game, revision: int, path: str, now: int) -> None:
    """`path` solves the game as it stood at `revision`; tiles may have moved since."""
    later = range(revision + 1, game.revision + 1)
    since = "".join(
        slide.path for each in later for slide in tx.all(Slide, game_id=game.id, revision=each)
    )
    tx.change(game, plan=game.plan or cancel(reverse(since) + path))
    if game.status == "given_up":
        outbox.mark_stale(tx, kinds.BOARD, game.id, now)


def want_par(tx: Transaction, deal_id: int, now: int) -> None:
    deal = tx.get(Deal, deal_id)
    if deal.par is not None:
        return
    if deal.size == 3:
        tx.change(deal, par=exact.distance(read_board(deal.board)), is_par_fewest=True)
    else:
        jobs.request(tx, kinds.PAR, deal.id, now)


def store_par(tx: Transaction, deal: Deal, solution: Solution, now: int) -> None:
    par = min(len(cancel(path)) for path in (solution.path, deal.path) if path is not None)
    deal = tx.change(deal, par=par, is_par_fewest=solution.is_fewest)
    for game in tx.all(Game, deal_id=deal.id):
        # Locked, so that a win under way on another worker either sees the par or is seen here.
        if (locked := tx.lock(Game, id=game.id)) and locked.status == "won":
            scores.record_moves(tx, locked, deal)
            outbox.mark_stale(tx, kinds.BOARD, game.id, now)
