"""Working out where the tiles are in each frame of an animation."""

from collections.abc import Callable
from dataclasses import dataclass

from bot.pictures.layout import Layout
from bot.pictures.tiles import Corner, TilePositions, positions_of
from bot.puzzle.board import GAP, Board

# Each tile is in the air for this share of a flight's time.
_FLIGHT = 0.2


@dataclass(frozen=True, slots=True)
class Motion:
    """An animation from one board to another, which gives the tiles' positions in each frame."""

    start: Board
    end: Board
    # Given a limit on frames, this returns the tiles' positions in each. The last shows `end`.
    positions: Callable[[int], list[TilePositions]]


def along(start: Board, path: str, layout: Layout) -> Motion:
    """Work out how the tiles move in an animation of `path` being played on the board `start`.

    Tiles glide if each move can have two frames or more. With one frame for each move they jump,
    and with fewer, some moves are skipped.
    """

    def positions(frames: int) -> list[TilePositions]:
        stops = min(frames, len(path))
        board, before = start, positions_of(start, layout)
        drawn: list[TilePositions] = []
        for stop in range(stops):
            board = board.play(path[len(path) * stop // stops : len(path) * (stop + 1) // stops])
            after, steps = positions_of(board, layout), frames // stops
            for step in range(1, steps + 1):
                drawn.append({t: _between(before[t], after[t], step / steps) for t in after})
            before = after
        return drawn or [before]

    return Motion(start, start.play(path), positions)


def flight(board: Board, layout: Layout) -> Motion:
    """Work out how the tiles move in a shuffle where each flies straight to its cell on `board`.

    The tiles leave the solved board one after another. Each flies to the cell of the tile that
    leaves next.
    """
    solved = board.goal
    homes, targets = positions_of(solved, layout), positions_of(board, layout)
    order = _chained(board)
    wait = (1 - _FLIGHT) / max(len(order) - 1, 1)

    def positions_at(time: float) -> TilePositions:
        progress = {tile: (time - turn * wait) / _FLIGHT for turn, tile in enumerate(order)}
        placed = dict(homes)
        for tile in sorted(progress, key=lambda tile: _layer(progress[tile])):
            # Removing the tile and adding it again draws it on top of those before it.
            placed[tile] = _between(placed.pop(tile), targets[tile], progress[tile])
        return placed

    return Motion(
        solved, board, lambda frames: [positions_at((n + 1) / frames) for n in range(frames)]
    )


def _layer(progress: float) -> int:
    """Return a sort key that makes a shuffle animation draw the flying tiles on top of the rest.

    The key is 0 for a tile that is waiting, 1 for one that has landed, and 2 for one in the air.
    """
    if progress <= 0:
        return 0
    return 1 if progress >= 1 else 2


def _chained(board: Board) -> list[int]:
    """Return the misplaced tiles in the order in which they take off in a shuffle animation.

    Each tile is followed by the tile whose home cell it lands on.
    """
    order: list[int] = []
    displaces = {tile: index + 1 for index, tile in enumerate(board.cells) if tile != GAP}
    for tile in sorted(displaces):
        while displaces.get(tile, tile) != tile:
            order.append(tile)
            tile = displaces.pop(tile)
    return order


def _between(start: Corner, end: Corner, progress: float) -> Corner:
    """Return the point that lies the fraction `progress` of the way from `start` to `end`.

    The fraction is eased, so that a tile starts and stops gently.
    """
    if start == end or progress <= 0:
        return start
    if progress >= 1:
        return end
    eased = progress**2 * (3 - 2 * progress)
    (x, y), (to_x, to_y) = start, end
    return round(x + (to_x - x) * eased), round(y + (to_y - y) * eased)
