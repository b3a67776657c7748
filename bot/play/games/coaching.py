"""Read-only lookups of the hint that a game is showing, and of when to offer the coach."""

from dataclasses import dataclass

from bot.puzzle import coach
from bot.puzzle.board import Board
from bot.puzzle.notation import read_board, tiles_of
from storage.schema import Chat, Game

# The coach is offered when a player has finished no new task in this many moves, multiplied by the
# board's number of rows.
STUCK_MOVES_A_ROW = 15
# The offer stays for this many slides.
OFFER_SLIDES = 8


@dataclass(frozen=True)
class Hint:
    """The tile to move next, and the way that it goes."""

    tile: int
    arrow: str
    # A hint from the coach has a `step`. A shortest-path hint has `moves_left` instead, which is
    # the length of that path.
    step: coach.Step | None = None
    moves_left: int | None = None


def hint_on(chat: Chat, board: Board, plan: str | None) -> Hint | None:
    """Return a hint for a board, of the kind that the chat has chosen.

    The result is None if the chat wants the shortest path and there is no `plan` yet.
    """
    if chat.hints == "coach":
        step = coach.next_step(board)
        return Hint(tiles_of(board, step.path[0])[0], step.path[0], step=step)
    return Hint(tiles_of(board, plan[0])[0], plan[0], moves_left=len(plan)) if plan else None


def shown_hint(chat: Chat, game: Game) -> Hint | None:
    """Return the hint that the board of a game in play is marked with, if any."""
    return hint_on(chat, read_board(game.board), game.plan) if game.shows_hint else None


def is_on(chat: Chat, game: Game) -> bool:
    """Tell whether the coach is on, giving a hint after each slide. In a group it never is."""
    return game.shows_hint and chat.hints == "coach" and not chat.is_group


def offered_until(game: Game) -> int | None:
    """Return the revision at which a game's offer of the coach ends, or None if it has none now."""
    until = game.coach_offered_until
    return until if until and game.revision < until else None
