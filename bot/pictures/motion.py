"""Where the tiles are at each moment of an animation."""

from collections.abc import Callable
from dataclasses import dataclass

from bot.pictures.layout import Layout
from bot.pictures.tiles import Corner, TilePositions, positions_of
from bot.puzzle.board import GAP, Board

_FLIGHT = 0.2  # The share of the time that each tile is in the air.


@dataclass(frozen=True, slots=True)
class Motion:
    start: Board
    end: Board
    positions: Callable[[int], list[TilePositions]]
    """Draws the motion in at most so many frames. The last one shows `end`."""


def along(start: Board, path: str, layout: Layout) -> Motion:
    """Tiles glide if each move can have two frames or more, else jump, else skip moves."""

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
    """Tiles leave the solved board one after another, each for the place of the next to go."""
    solved = board.goal
    homes, targets, order = (
        positions_of(solved, layout),
        positions_of(board, layout),
        _chained(board),
    )
    wait = (1 - _FLIGHT) / max(len(order) - 1, 1)

    def positions_at(time: float) -> TilePositions:
        progress = {tile: (time - turn * wait) / _FLIGHT for turn, tile in enumerate(order)}
        placed = dict(homes)
        for tile in sorted(progress, key=lambda tile: (0 < progress[tile] < 1, progress[tile] > 0)):
            placed[tile] = _between(placed.pop(tile), targets[tile], progress[tile])
        return placed

    return Motion(
        solved, board, lambda frames: [positions_at((n + 1) / frames) for n in range(frames)]
    )


def _chained(board: Board) -> list[int]:
    """The misplaced tiles, each followed by the one whose home it takes."""
    order: list[int] = []
    displaces = {tile: index + 1 for index, tile in enumerate(board.cells) if tile != GAP}
    for tile in sorted(displaces):
        while displaces.get(tile, tile) != tile:
            order.append(tile)
            tile = displaces.pop(tile)
    return order


def _between(start: Corner, end: Corner, progress: float) -> Corner:
    if start == end or progress <= 0:
        return start
    if progress >= 1:
        return end
    eased = progress**2 * (3 - 2 * progress)
    (x, y), (to_x, to_y) = start, end
    return round(x + (to_x - x) * eased), round(y + (to_y - y) * eased)
