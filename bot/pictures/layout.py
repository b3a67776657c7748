"""The pixel geometry of a board's image: where its cells and the preview of the picture lie."""

from dataclasses import dataclass
from typing import NamedTuple

from bot.puzzle.board import Board

# Lengths are in points. A board is drawn at two pixels a point and an animation at one, so that
# the two match exactly when one replaces the other.
BOARD_SCALE = 2
ANIMATION_SCALE = 1
RIM = 4
_WIDTH, _HEIGHT = 336, 308
_MARGIN = 10


class Box(NamedTuple):
    """A rectangle of pixels, which includes its left and top edges but not its right and bottom."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def square(cls, left: int, top: int, side: int) -> "Box":
        return cls(left, top, left + side, top + side)

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def corner(self) -> tuple[int, int]:
        """Return the top-left corner."""
        return self.left, self.top

    @property
    def centre(self) -> tuple[int, int]:
        return (self.left + self.right) // 2, (self.top + self.bottom) // 2

    def grown(self, by: int) -> "Box":
        """Return the box grown on every side by some pixels. A negative number shrinks it."""
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)


@dataclass(frozen=True, slots=True)
class Layout:
    """The positions and sizes, in pixels, of the parts of a board's picture.

    The board is `size` by `size` tiles, and is drawn at `scale` pixels to the point.
    """

    size: int
    scale: int = BOARD_SCALE
    # A classic board has no pocket. It shows no goal either, since its numbers give the order.
    has_pocket: bool = True

    @classmethod
    def of(cls, board: Board, scale: int = BOARD_SCALE) -> "Layout":
        return cls(board.size, scale, board.has_pocket)

    @property
    def canvas(self) -> tuple[int, int]:
        """Return the width and height of the whole image."""
        return _WIDTH * self.scale, _HEIGHT * self.scale

    @property
    def tile_side(self) -> int:
        rows = self.size + 1 if self.has_pocket else self.size
        return (_HEIGHT - 2 * _MARGIN) // rows * self.scale

    @property
    def badge_height(self) -> int:
        """Return the height in pixels of the number label on a tile.

        On larger boards the label shrinks less than the tile does, to stay readable on a phone.
        """
        return (24 - 3 * self.size // 2) * self.scale

    @property
    def badge_inset(self) -> int:
        """Return the distance in pixels from a tile's edge to its number label."""
        return (3 if self.size < 5 else 2) * self.scale

    @property
    def grid(self) -> Box:
        """Return the rectangle that the board's square grid of cells covers in the image.

        The pocket, which is the extra cell under the grid, lies outside it.
        """
        margin, side = _MARGIN * self.scale, self.size * self.tile_side
        return Box.square(margin if self.has_pocket else (self.canvas[0] - side) // 2, margin, side)

    @property
    def goal(self) -> Box:
        """Return the rectangle beside the board that shows a preview of the finished picture."""
        left = self.grid.right + (_MARGIN + RIM) * self.scale
        return Box.square(left, self.grid.top, (_WIDTH - _MARGIN) * self.scale - left)

    @property
    def cells(self) -> list[Box]:
        """Return the pixel rectangle of each of the board's cells, in reading order.

        The pocket, if there is one, comes last.
        """
        board = Board.solved(self.size, self.has_pocket)
        side, (left, top) = self.tile_side, self.grid.corner
        places = map(board.place, range(len(board.cells)))
        return [Box.square(left + column * side, top + row * side, side) for row, column in places]
