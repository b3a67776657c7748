"""A solver that works as a person does, finishing one row or column at a time.

It solves the top row, the left column, and so on down to a 3×3 corner. Its path is long, but it
always finds one. Each stage searches a finite space, and the stage's goal can always be reached
because a line's last two tiles are placed together.
"""

from collections.abc import Iterator
from heapq import heappop, heappush

from bot.puzzle import exact
from bot.puzzle.board import GAP, Board, cancel
from bot.puzzle.grid import exits, open_grid


def solve(board: Board) -> str:
    """Solve a board one row or column at a time, and return the moves.

    The board must be solvable. The solution is not usually a short one.
    """
    path, _ = open_grid(board)
    board = board.play(path)
    free = set(range(board.pocket))
    for homes in _stages(board.size):
        moves = _bring_home(board, homes, free)
        board, path = board.play(moves), path + moves
        free -= set(homes)
    return cancel(path + exact.solve(_corner(board, sorted(free))))


def _stages(size: int) -> Iterator[tuple[int, ...]]:
    """Yield the cells of a board in the order in which the solver fills them.

    They come one at a time, except that the last two of a row or column come together. The final
    3×3 corner is left out.
    """
    for ring in range(size - 3):
        row = [ring * size + column for column in range(ring, size)]
        column = [row * size + ring for row in range(ring + 1, size)]
        for line in (row, column):
            yield from ((cell,) for cell in line[:-2])
            yield tuple(line[-2:])


def _bring_home(board: Board, homes: tuple[int, ...], free: set[int]) -> str:
    """Return moves that put the correct tiles into the cells `homes`.

    The moves disturb only the cells in `free`. The search is best-first, and tracks only the gap
    and those tiles.
    """
    start = (board.gap, tuple(board.cells.index(home + 1) for home in homes))
    seen, queue = {start}, [(0, "", start)]
    while True:
        _, path, (gap, places) = heappop(queue)
        if places == homes:
            return path
        for arrow, source in exits(board.size)[gap].items():
            moved = tuple(gap if place == source else place for place in places)
            if source in free and (source, moved) not in seen:
                seen.add((source, moved))
                # It takes about five moves to bring a tile one cell nearer.
                guess = len(path) + 5 * sum(map(board.steps, moved, homes))
                heappush(queue, (guess, path + arrow, (source, moved)))


def _corner(board: Board, cells: list[int]) -> Board:
    """Return the bottom-right 3×3 corner of a larger board as a board of its own.

    `cells` are the corner's nine cells. The tiles are renumbered, and the pocket is kept.
    """
    numbers = {GAP: GAP} | {cell + 1: number for number, cell in enumerate(cells, 1)}
    return Board(3, tuple(numbers[board.cells[cell]] for cell in (*cells, board.pocket)))
