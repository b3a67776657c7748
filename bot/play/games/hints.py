"""Gives hints, and stores what the solver has worked out.

A game's plan is a path from its present board to the solved one. A deal's par is the length of the
shortest solution that is known for it.
"""

from typing import Any

from bot.play.act import Act, Context
from bot.play.changes import GameChanged
from bot.play.contests import contest_state
from bot.play.games import coaching, pasting, state
from bot.play.games.coaching import Hint
from bot.play.points import records, standings, wins
from bot.play.refusals import HintCosts, NotInContests
from bot.puzzle import exact, method
from bot.puzzle.board import Board, cancel, reverse
from bot.puzzle.notation import read_board
from bot.puzzle.solver import Solution
from storage import jobs, queries
from storage.schema import Assist, Deal, Game
from storage.transaction import Transaction


def take_hint(act: Act, game_id: int, is_sure: bool = True) -> Hint | None:
    """Return a hint for a game's next move, and record that the player has had help.

    The result is None while the solver is still working out a shortest path. A hint that would cost
    the player something is refused unless `is_sure` is set. A contest's board has hints only once
    nobody can earn a place on it.
    """
    game, chat = state.game_in_play(act, game_id), act.chat
    if contest_state.is_secret(act, game):
        raise NotInContests
    if not is_sure and _needs_consent(act, game):
        raise HintCosts(chat.is_group)
    board = read_board(game.board)
    if chat.hints == "shortest" and game.plan is None and board.size == 3:
        game = act.tx.change(game, plan=exact.solve(board))
    if (hint := coaching.hint_on(chat, board, game.plan)) is None:
        jobs.request(act.tx, "plan", game.id, act.now, act.requester)
        return None
    pasting.note_solver_used(act, game)
    act.tx.add_if_new(Assist(deal_id=game.deal_id, player_id=act.known_player.id))
    if coaching.offered_until(game):
        game = act.tx.change(game, coach_offered_until=game.revision)
    # Skip the redraw if the coach is already on. The board is then marked already, and the Mini App
    # asks for hints repeatedly.
    if _marks_board(act, game, hint) and not coaching.is_on(chat, game):
        act.tx.change(game, shows_hint=True, shows_shuffle=False, panel=None)
        act.tx.emit(GameChanged(game.id))
    return hint


def _needs_consent(act: Act, game: Game) -> bool:
    """Tell whether a player must agree to a hint's cost before they are given the hint.

    They must agree if the hint costs points. In a private game in the Mini App, they must also
    agree if it costs only personal bests, since a thumb can slip from a tile onto the hint button.
    """
    if standings.can_earn_points(act, game):
        return True
    is_alone_in_app = act.front_end == "app" and not act.chat.is_group
    return is_alone_in_app and records.is_unaided(act.tx, game, act.player_id)


def _marks_board(act: Act, game: Game, hint: Hint) -> bool:
    """Tell whether a hint is to be marked on the chat's board.

    A group's board shows only a coach's step that was asked for in the chat, and only if the game
    is worth no points. Everyone sees that board, but only the asker would lose points for the hint.
    """
    if not act.chat.is_group:
        return hint.step is not None or act.front_end == "chat"
    has_points = not game.earns_nothing and standings.pot(act.tx.get(Deal, game.deal_id)) > 0
    return hint.step is not None and act.front_end == "chat" and not has_points


def stop_coach(act: Act, game_id: int) -> None:
    """Take the hint off a game's board, which turns the coach off."""
    game = state.game_in_play(act, game_id)
    if coaching.is_on(act.chat, game):
        act.tx.change(game, shows_hint=False)
        act.tx.emit(GameChanged(game.id))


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


# The functions below are internal to `bot.play`. Their callers must check the game's rules first.


def deal_at_win(tx: Transaction, game: Game) -> Deal:
    """Return the deal of a game that is being won.

    A deal that has no par yet is locked, because another worker may be storing its par. Then either
    this win sees the par, or that worker sees this win.
    """
    deal = tx.get(Deal, game.deal_id)
    return deal if deal.par is not None else tx.lock(Deal, id=deal.id) or deal


def after_slides(act: Act, game: Game, path: str, after: Board, revision: int) -> dict[str, Any]:
    """Return the new values of a game's hint columns, once `path` has led to the board `after`.

    The plan is kept only if the moves followed it. Progress is tracked only while the coach might
    still be offered, which saves that work on a contest's slides.
    """
    plan = game.plan
    may_offer = game.contest_id is None and game.coach_offered_until is None
    return {
        "plan": plan.removeprefix(path) if plan and plan.startswith(path) else None,
        "shows_hint": coaching.is_on(act.chat, game),
        **(_progress(act, game, len(path), after, revision) if may_offer else {}),
    }


def _progress(act: Act, game: Game, moves: int, after: Board, revision: int) -> dict[str, int]:
    """Return the new values of the columns that track a game's progress, after some moves.

    A player who has gone many moves without finishing a new task is offered the coach, unless they
    have already had help with this deal.
    """
    if (done := method.tasks_done(after)) > game.most_tasks_done:
        return {"most_tasks_done": done, "moves_since_progress": 0}
    stuck_for = game.moves_since_progress + moves
    is_stuck = game.moves_since_progress < coaching.STUCK_MOVES_A_ROW * after.size <= stuck_for
    if is_stuck and not state.is_assisted(act.tx, game.deal_id, act.player_id):
        return {"coach_offered_until": revision + coaching.OFFER_SLIDES}
    return {"moves_since_progress": stuck_for}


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
