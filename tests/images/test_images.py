"""The bundled pictures make good puzzles. Distances are in RGB levels, 0 to 255."""

from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import images
from images.sources.render import SIDE, SOURCES, render

FOLDER = Path(images.__file__).parent
NAMES = sorted(source.stem for source in SOURCES.glob("*.svg"))

GRID = 6
# A tile is about 33 px wide on a phone, so only what survives at 8×8 cells counts as detail.
CELLS = 8
BADGE_CELLS = 3
ROWS, COLUMNS = np.indices((CELLS, CELLS))
VISIBLE = (ROWS >= BADGE_CELLS) | (COLUMNS >= BADGE_CELLS)

LEAST_DIFFERENCE = 28
LEAST_DETAIL = 15
MOST_SHARED_PALETTE = 0.6


@cache
def bundled(name):
    with Image.open(FOLDER / f"{name}.jpg") as picture:
        return picture.convert("RGB")


def tiles(picture):
    """The colours of each tile's cells, less those under its number badge."""
    small = picture.resize((GRID * CELLS, GRID * CELLS), Image.Resampling.BOX)
    cells = np.asarray(small, float).reshape(GRID, CELLS, GRID, CELLS, 3).swapaxes(1, 2)
    return cells.reshape(GRID * GRID, CELLS, CELLS, 3)[:, VISIBLE]


def rms(values):
    return np.sqrt(np.mean(values**2))


def least_difference(picture):
    """How far apart the two most alike tiles are."""
    return min(rms(one - other) for one, other in combinations(tiles(picture), 2))


def least_detail(picture):
    """How far the plainest tile is from the smooth gradient that fits it best."""
    plane = np.column_stack([ROWS[VISIBLE], COLUMNS[VISIBLE], np.ones(VISIBLE.sum())])
    fit = plane @ np.linalg.pinv(plane)
    return min(rms(tile - fit @ tile) for tile in tiles(picture))


def palette(picture):
    """The share of the picture in each of 64 broad colours."""
    colours = np.asarray(picture.reduce(8)).reshape(-1, 3) // 64
    return np.bincount(colours @ [16, 4, 1], minlength=64) / len(colours)


def shared_palette(one, other):
    return np.minimum(palette(one), palette(other)).sum()


def test_there_are_sixteen_pictures_and_each_has_a_source():
    assert sorted(picture.stem for picture in FOLDER.glob("*.jpg")) == NAMES
    assert len(NAMES) == 16


@pytest.mark.parametrize("name", NAMES)
def test_no_two_tiles_look_alike(name):
    assert least_difference(bundled(name)) > LEAST_DIFFERENCE


@pytest.mark.parametrize("name", NAMES)
def test_no_tile_is_flat(name):
    assert least_detail(bundled(name)) > LEAST_DETAIL


def test_the_palettes_differ():
    for one, other in combinations(NAMES, 2):
        assert shared_palette(bundled(one), bundled(other)) < MOST_SHARED_PALETTE, (one, other)


def test_a_gradient_fails_both_measures():
    ramp = Image.linear_gradient("L")
    gradient = Image.merge("RGB", [ramp, ramp.rotate(90), ramp.rotate(180)])
    assert least_difference(gradient) < LEAST_DIFFERENCE
    assert least_detail(gradient) < LEAST_DETAIL


def test_a_half_empty_picture_fails_both_measures():
    picture = bundled("harbour").copy()
    picture.paste("skyblue", (0, 0, SIDE, SIDE // 2))
    assert least_difference(picture) < LEAST_DIFFERENCE
    assert least_detail(picture) < LEAST_DETAIL


def test_a_repeated_tile_is_caught_whatever_its_badge_hides():
    picture, tile = bundled("market").copy(), SIDE // GRID
    picture.paste(picture.crop((0, 0, tile, tile)), (tile, tile))
    badge = tile * BADGE_CELLS // CELLS
    picture.paste("white", (0, 0, badge, badge))
    assert least_difference(picture) == 0


def test_a_rearranged_and_dimmed_picture_has_the_same_palette():
    twin = bundled("reef").rotate(90).point(lambda level: level * 0.95)
    assert shared_palette(bundled("reef"), twin) > MOST_SHARED_PALETTE


@pytest.mark.parametrize("name", NAMES)
def test_a_picture_is_a_plain_square_jpeg(name):
    with Image.open(FOLDER / f"{name}.jpg") as picture:
        assert (picture.format, picture.mode, picture.size) == ("JPEG", "RGB", (SIDE, SIDE))
        assert not {"exif", "icc_profile", "comment", "progressive"} & picture.info.keys()


def test_a_source_renders_to_a_full_size_picture(tmp_path):
    source = tmp_path / "flag.svg"
    source.write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2">'
        '<path fill="red" d="M0 0h2v1H0z"/><path fill="blue" d="M0 1h2v1H0z"/></svg>'
    )
    half = SIDE * SIDE // 2
    assert sorted(render(source).getcolors()) == [(half, (0, 0, 255)), (half, (255, 0, 0))]
