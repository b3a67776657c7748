"""A benchmark of the cost of drawing one board, measured in this process."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from io import BytesIO
from random import Random
from statistics import fmean
from typing import TypeVar

import numpy as np
from PIL import Image

from benchmarks import photo
from benchmarks.report import Report
from benchmarks.textbook import Tiles
from bot.pictures.boards import draw_board
from bot.pictures.layout import Layout
from bot.pictures.picture import Picture
from bot.puzzle.board import GAP, Board
from bot.puzzle.shuffles import random_board

T = TypeVar("T")


async def run(report: Report) -> None:
    """Report a board's CPU time, file size and fidelity, beside the textbook bot's."""
    picture = Picture("drawing", photo.square)
    for size in (3, 6):
        rng = Random(size)
        boards = [random_board(size, rng) for _ in range(report.scaled(40, 4))]
        draw_board(picture, boards[0])
        our_ms, ours = timed(partial(draw_board, picture), boards * 10)
        their_ms, theirs = timed(Tiles(photo.square(), size).png, boards)
        our_kb, their_kb = (fmean(map(len, pngs)) / 1000 for pngs in (ours, theirs))
        fidelity = _psnr(ours[0], theirs[0], boards[0])
        report.row(
            f"Drawing a {size}×{size} board",
            "15× less CPU, half the bytes, 33 dB",
            f"{our_ms:.2f} ms ({their_ms / our_ms:.0f}× less), {our_kb:.0f} kB"
            f" ({our_kb / their_kb:.0%}), {fidelity:.1f} dB",
            f"textbook: {their_ms:.1f} ms, {their_kb:.0f} kB",
            their_ms >= 15 * our_ms and 2 * our_kb <= their_kb and fidelity >= 33,
        )


def timed(draw: Callable[[T], bytes], subjects: Iterable[T]) -> tuple[float, list[bytes]]:
    """Draw each subject, and return the mean CPU milliseconds and the files that were drawn."""
    start = time.process_time()
    drawn = [draw(subject) for subject in subjects]
    return (time.process_time() - start) * 1000 / len(drawn), drawn


def _psnr(ours: bytes, theirs: bytes, board: Board) -> float:
    """Return the peak signal-to-noise ratio, in dB, of our board against the textbook's.

    The textbook's tiles are lossless. The bevels and numbers, which they lack, are left out.
    """
    layout = Layout(board.size)
    is_picture = np.zeros(layout.canvas[::-1], bool)
    for tile, cell in zip(board.cells, layout.cells, strict=True):
        face, number = cell.grown(-4 * layout.scale), cell.grown(-layout.badge_inset)
        is_picture[face.top : face.bottom, face.left : face.right] = tile != GAP
        left, top, tall = number.left, number.top, layout.badge_height
        is_picture[top : top + tall, left : left + tall * 5 // 4] = False
    a, b = (np.asarray(Image.open(BytesIO(png)).convert("RGB"), float) for png in (ours, theirs))
    return float(10 * np.log10(255**2 / ((a - b)[is_picture] ** 2).mean()))
