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
    """The movement of the tiles from one board to another, which can be cut into frames."""

    start: Board
    end: Board
    # Given a limit on frames, this returns the tiles' positions in each. The last shows `end`.
    positions: Callable[[int], list[TilePositions]]


def along(start: Board, path: str, layout: Layout) -> Motion:
    """Return the motion of the tiles as `path` is played from `start`.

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
    """Return the motion of tiles that fly straight from the solved board to their cells on `board`.

    They leave one after another. Each flies to the cell of the tile that leaves next.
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
    """Return a tile's place in the drawing order: 0 if waiting, 1 if landed, 2 if in the air."""
    if progress <= 0:
        return 0
    return 1 if progress >= 1 else 2


def _chained(board: Board) -> list[int]:
    """Return the misplaced tiles, with each followed by the tile whose home cell it takes."""
    order: list[int] = []
    displaces = {tile: index + 1 for index, tile in enumerate(board.cells) if tile != GAP}
    for tile in sorted(displaces):
        while displaces.get(tile, tile) != tile:
            order.append(tile)
            tile = displaces.pop(tile)
    return order


def _between(start: Corner, end: Corner, progress: float) -> Corner:
    """Return the point at `progress` (0 to 1) of the way from `start` to `end`, with easing."""
    if start == end or progress <= 0:
        return start
    if progress >= 1:
        return end
    eased = progress**2 * (3 - 2 * progress)
    (x, y), (to_x, to_y) = start, end
    return round(x + (to_x - x) * eased), round(y + (to_y - y) * eased)
