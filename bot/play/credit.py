"""Who did what in a game, read from its log of slides."""

from collections import Counter, defaultdict
from itertools import pairwise

from bot.puzzle.board import Board
from storage.schema import Game, Slide
from storage.transaction import Transaction


def counted_slides(tx: Transaction, game: Game) -> list[Slide]:
    """The slides that make up the move count. In a contest that is all of them."""
    counted: list[Slide] = []
    for slide in tx.all(Slide, game_id=game.id):
        if slide.is_undo and game.contest_id is None:
            counted.pop()
        else:
            counted.append(slide)
    return counted


def moves_by_player(slides: list[Slide]) -> Counter[int | None]:
    moves: Counter[int | None] = Counter()
    for slide in slides:
        moves[slide.player_id] += len(slide.path)
    return moves


def useful_moves(start: Board, slides: list[Slide]) -> Counter[int | None]:
    """Each player's moves on the route that is left once every loop is cut out.

    A move goes to whoever made it more often than they took it back, so that going to and fro
    neither earns a move nor steals one.
    """
    route = {start: None}
    made: defaultdict[tuple[Board, Board], Counter[int | None]] = defaultdict(Counter)
    board = start
    for slide in slides:
        for arrow in slide.path:
            before, board = board, board.play(arrow)
            made[before, board][slide.player_id] += 1
            made[board, before][slide.player_id] -= 1
            while board in route:
                route.popitem()
            route[board] = None
    return Counter(made[step].most_common(1)[0][0] for step in pairwise(route))
