"""Cutting a picture into tiles that are ready to paste onto a board.

The images here hold palette entries as grey levels, and get their palette only when saved.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached
from PIL import Image

from bot.pictures import artwork
from bot.pictures.layout import Box, Layout
from bot.pictures.palette import in_palette, palette_for
from bot.pictures.picture import MEGABYTE, Picture, open_square, shrink, square_of
from bot.puzzle.board import GAP, Board

Corner = tuple[int, int]
# This maps each tile to its top-left corner. Later tiles are drawn on top of earlier ones.
TilePositions = dict[int, Corner]

# To be compared, tiles are shrunk to this many pixels across.
_PATCHES = 4
# A root-mean-square difference below this, out of 255, is hard to see on a phone.
_ALIKE = 13


@dataclass(frozen=True, slots=True)
class TileSet:
    """The tile images cut from one picture at one size, with the palette that they use.

    `goal` is the small copy of the finished picture. It is None for a classic board.
    """

    layout: Layout
    palette: bytes
    goal: Image.Image | None
    tiles: dict[int, Image.Image]

    @property
    def bytes_held(self) -> int:
        """Return how many bytes of memory the tile images take, for the cache's size limit."""
        return self.layout.grid.width**2 + (self.goal.width**2 if self.goal else 0)

    def draw(self, placed: TilePositions) -> Image.Image:
        """Draw the board with its tiles at the given pixel positions.

        The image's pixels are palette indexes.
        """
        canvas = artwork.backdrop(self.layout).copy()
        if self.goal:
            canvas.paste(self.goal, self.layout.goal.corner)
        for tile, corner in placed.items():
            canvas.paste(self.tiles[tile], corner)
        return canvas


def positions_of(board: Board, layout: Layout) -> TilePositions:
    """Return the pixel position of each tile's top-left corner when no tile is moving."""
    pairs = zip(board.cells, layout.cells, strict=True)
    return {tile: cell.corner for tile, cell in pairs if tile != GAP}


@cached(LRUCache(64 * MEGABYTE, getsizeof=lambda tiles: tiles.bytes_held), lock=Lock())
def cut(picture: Picture, layout: Layout, numbers: bool) -> TileSet:
    """Cut a picture into tiles, with their edges and numbers drawn on.

    If `numbers` is False, only the tiles that look like another tile are numbered.
    """
    square = square_of(picture)
    image = open_square(square, layout.grid.width)
    goal = shrink(image, layout.goal.width) if layout.has_pocket else None
    boxes = _boxes(layout)
    numbered = boxes if numbers else lookalikes(square, layout.size)
    # The classic puzzle's picture has its numbers already.
    _add_edges_and_numbers(image, layout, numbered if layout.has_pocket else [])
    palette = palette_for(image)
    if goal is None:
        [entries] = in_palette(palette, image)
    else:
        entries, goal = in_palette(palette, image, goal)
    tiles = {tile: entries.crop(box) for tile, box in boxes.items()}
    return TileSet(layout, palette, goal, tiles)


def lookalikes(square: bytes, size: int) -> list[int]:
    """Return the numbers of the tiles that look almost the same as another tile of the picture."""
    small = np.asarray(open_square(square, size * _PATCHES), np.float32)
    tiles = small.reshape(size, _PATCHES, size, -1).swapaxes(1, 2).reshape(size**2, -1)
    differences = np.sqrt(((tiles[:, None] - tiles) ** 2).mean(axis=2))
    np.fill_diagonal(differences, np.inf)
    return [int(index) + 1 for index in np.flatnonzero(differences.min(axis=1) < _ALIKE)]


def _boxes(layout: Layout) -> dict[int, Box]:
    """Return the rectangle of the picture that each tile shows, keyed by the tile's number."""
    size, side = layout.size, layout.tile_side
    return {n + 1: Box.square(n % size * side, n // size * side, side) for n in range(size**2)}


def _add_edges_and_numbers(image: Image.Image, layout: Layout, numbered: Iterable[int]) -> None:
    """Paint every tile's edges onto `image`, and a number label on each tile in `numbered`."""
    boxes, edges = _boxes(layout), artwork.tile_edges(layout)
    for box in boxes.values():
        image.paste(edges, box.corner, edges)
    for tile in numbered:
        badge = artwork.badge(tile, layout.badge_height)
        image.paste(badge, boxes[tile].grown(-layout.badge_inset).corner, badge)
