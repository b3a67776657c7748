"""A picture cut into tiles, ready to paste.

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
TilePositions = dict[int, Corner]
"""Where each tile lies, from the lowest to the one on top."""

_PATCHES = 4  # Tiles are compared as this many patches across.
_ALIKE = 13  # The root-mean-square difference, of 255, that is hard to see on a phone.


@dataclass(frozen=True, slots=True)
class TileSet:
    layout: Layout
    palette: bytes
    goal: Image.Image | None
    tiles: dict[int, Image.Image]

    @property
    def bytes_held(self) -> int:
        return self.layout.grid.width**2 + (self.goal.width**2 if self.goal else 0)

    def draw(self, placed: TilePositions) -> Image.Image:
        canvas = artwork.backdrop(self.layout).copy()
        if self.goal:
            canvas.paste(self.goal, self.layout.goal.corner)
        for tile, corner in placed.items():
            canvas.paste(self.tiles[tile], corner)
        return canvas


def positions_of(board: Board, layout: Layout) -> TilePositions:
    pairs = zip(board.cells, layout.cells, strict=True)
    return {tile: cell.corner for tile, cell in pairs if tile != GAP}


@cached(LRUCache(64 * MEGABYTE, getsizeof=lambda tiles: tiles.bytes_held), lock=Lock())
def cut(picture: Picture, layout: Layout, numbers: bool) -> TileSet:
    """Without `numbers`, only tiles that look like another carry theirs."""
    square = square_of(picture)
    image = open_square(square, layout.grid.width)
    goal = [shrink(image, layout.goal.width)] if layout.has_pocket else []
    boxes = _boxes(layout)
    numbered = boxes if numbers else lookalikes(square, layout.size)
    _add_edges_and_numbers(image, layout, numbered if layout.has_pocket else [])
    palette = palette_for(image)
    entries, *goal = in_palette(palette, image, *goal)
    tiles = {tile: entries.crop(box) for tile, box in boxes.items()}
    return TileSet(layout, palette, next(iter(goal), None), tiles)


def lookalikes(square: bytes, size: int) -> list[int]:
    """The tiles that can hardly be told from some other."""
    small = np.asarray(open_square(square, size * _PATCHES), np.float32)
    tiles = small.reshape(size, _PATCHES, size, -1).swapaxes(1, 2).reshape(size**2, -1)
    differences = np.sqrt(((tiles[:, None] - tiles) ** 2).mean(axis=2))
    np.fill_diagonal(differences, np.inf)
    return [int(index) + 1 for index in np.flatnonzero(differences.min(axis=1) < _ALIKE)]


def _boxes(layout: Layout) -> dict[int, Box]:
    size, side = layout.size, layout.tile_side
    return {n + 1: Box.square(n % size * side, n // size * side, side) for n in range(size**2)}


def _add_edges_and_numbers(image: Image.Image, layout: Layout, numbered: Iterable[int]) -> None:
    boxes, edges = _boxes(layout), artwork.tile_edges(layout)
    for box in boxes.values():
        image.paste(edges, box.corner, edges)
    for tile in numbered:
        badge = artwork.badge(tile, layout.badge_height)
        image.paste(badge, boxes[tile].grown(-layout.badge_inset).corner, badge)
