"""Reads back what the bot has drawn, from the pixels alone."""

from functools import lru_cache
from io import BytesIO

import numpy as np
from PIL import Image

from bot.pictures.artwork import badge
from bot.pictures.layout import Layout
from bot.puzzle.board import GAP, Board

# A tile is compared as a grid of this many patches a side.
_PATCHES = 8
# A cell whose colours differ from a tile's by this much, on a scale of 255, is not that tile.
_WORST_MATCH = 14


def read_board(png, square, size):
    """Return the board that a PNG shows, and fail unless it has every tile of `square`.

    Tiles that look alike, such as those of a blank photo, are told apart by their numbers.
    """
    layout = Layout(size)
    image = Image.open(BytesIO(png)).convert("RGB")
    assert image.size == layout.canvas, f"A board is not {image.size} pixels"
    seen = np.array([_patches(image, cell, layout) for cell in layout.cells])
    errors = np.abs(seen[:, None] - _tiles(square, size)).mean(axis=-1)
    # The worst patches are left out, since they lie under a number or a hint's arrow.
    unlike = np.sort(errors)[..., : _PATCHES**2 * 5 // 8].mean(axis=-1)
    costs = unlike + _unlike_numbers(image, layout)
    cells = [GAP] * len(layout.cells)
    for _ in range(size**2):
        cell, tile = np.unravel_index(costs.argmin(), costs.shape)
        assert unlike[cell, tile] < _WORST_MATCH, f"Tile {tile + 1} is nowhere on the board"
        cells[cell] = int(tile) + 1
        costs[cell, :] = costs[:, tile] = np.inf
    return Board(size, tuple(cells))


def difference(image, square):
    """Return the mean absolute difference of two pictures, from 0 to 255, at 32 pixels across."""
    return float(np.abs(_small(image) - _small(square)).mean())


def _small(data):
    image = Image.open(BytesIO(data)).convert("RGB")
    return np.asarray(image.resize((32, 32), Image.Resampling.BOX), np.float32)


def _patches(image, cell, layout):
    """Return the mean colour of each patch in a grid that covers the face of one cell."""
    face = cell.grown(-3 * layout.scale)
    small = image.resize((_PATCHES, _PATCHES), Image.Resampling.BOX, face)
    return np.asarray(small, np.float32).reshape(-1, 3)


@lru_cache(maxsize=64)
def _tiles(square, size):
    """Return the patches of each tile of a picture, in the order of a solved board."""
    layout = Layout(size)
    solved = Image.new("RGB", layout.canvas)
    solved.paste(Image.open(BytesIO(square)).resize((layout.grid.width,) * 2), layout.grid.corner)
    return np.array([_patches(solved, cell, layout) for cell in layout.cells[:-1]])


def _unlike_numbers(image, layout):
    """Return a penalty for each cell and number, which is 0 for the number that the cell shows."""
    height, grey = layout.badge_height, np.asarray(image.convert("L"), np.float32)
    corners = [cell.grown(-layout.badge_inset).corner for cell in layout.cells]
    seen = np.array([grey[y : y + height, x : x + height] for x, y in corners])
    middle = np.s_[..., height // 6 : -height // 6, height // 6 : -height // 8]
    errors = np.abs(seen[middle][:, None] - _numbers(layout)[middle]).mean(axis=(2, 3))
    shown = (errors == errors.min(axis=1, keepdims=True)) & (errors < 32)
    return np.where(shown, 0, _WORST_MATCH)


@lru_cache
def _numbers(layout):
    """Return the badge of each tile's number, in grey levels."""
    height = layout.badge_height
    badges = [badge(tile + 1, height).convert("L") for tile in range(layout.size**2)]
    return np.array([np.asarray(each, np.float32)[:, :height] for each in badges])
