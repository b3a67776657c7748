"""A benchmark of memory: when idle, with 10,000 games on different photos, and as play goes on."""

import asyncio
from functools import partial
from random import Random
from statistics import fmean

from benchmarks import photo
from benchmarks.audit import audit, picture_hash
from benchmarks.drawing import timed
from benchmarks.players import Player, deal, start_slidebot, tap_at_random, toast_delays
from benchmarks.report import MOST_MEGABYTES, Report
from benchmarks.stage import Stage, staged, wait_for
from benchmarks.textbook import Tiles
from benchmarks.toasts import has_game, send_file
from bot.demo.files import FileStore
from bot.pictures.boards import draw_board
from bot.pictures.picture import Picture
from bot.puzzle.board import SIZES
from bot.puzzle.shuffles import random_board
from storage import queries

MOST_DRIFT = 1.05
RATE = 50
SAMPLES = 6


async def run(report: Report) -> None:
    """Report the bot's memory when idle, at its peak with many games, and during further play."""
    count, seconds = report.scaled(10_000, 400), report.scaled(60, 3)
    their_idle, their_each = await _textbook(report.scaled(40, 4))
    async with staged() as stage:
        await stage.start_slidebot()
        await asyncio.sleep(2)
        idle = stage.bot.megabytes
    report.row(
        "Memory, idle",
        "under 150 MB",
        f"{idle:.0f} MB",
        f"textbook: {their_idle:.0f} MB",
        idle < 150,
    )
    async with staged() as stage:
        # The stand-in keeps only the newest pictures, even if messages still show older ones.
        stage.telegram.files = FileStore(200 << 20, set)
        players = deal(stage, SIZES * (count // len(SIZES)))
        _report_misses(report, stage, players[: report.scaled(100, 12)])
        await start_slidebot(stage, players)
        levels = await _levels(stage, players, seconds)
        peak, solvers = stage.bot.peak_megabytes, stage.bot.children_megabytes
        is_sound = await audit(report, "memory", stage, players)
    report.row(
        f"Memory, {count:,} games on different photos, every one drawn",
        f"under {MOST_MEGABYTES} MB",
        f"peak {peak:.0f} MB, and {solvers:.0f} MB in solver processes",
        f"textbook: {their_each:.1f} MB more for each photo",
        report.require(peak < MOST_MEGABYTES, f"memory: it reached {peak:.0f} MB") and is_sound,
    )
    drift = fmean(levels[-2:]) / fmean(levels[1:3])
    report.row(
        f"Memory, over {RATE * seconds:,} more moves in those games",
        f"flat, within {MOST_DRIFT - 1:.0%}",
        f"{', '.join(f'{level:.0f}' for level in levels[1:])} MB",
        f"before them: {levels[0]:.0f} MB",
        report.require(drift < MOST_DRIFT, f"memory: it grew by {drift - 1:.0%} during play"),
    )


async def _levels(stage: Stage, players: list[Player], seconds: float) -> list[float]:
    """Tap at random for `seconds`, and return the bot's megabytes at the start and at intervals."""
    levels = [stage.bot.megabytes]
    for _ in range(SAMPLES):
        await toast_delays(await tap_at_random(stage, players, RATE, seconds / SAMPLES))
        levels.append(stage.bot.megabytes)
    return levels


def _report_misses(report: Report, stage: Stage, players: list[Player]) -> None:
    """Report how much longer a board takes to draw when its tiles are not in the cache.

    A miss reads the photo from the database, decodes it, finds its palette, and cuts it up.
    """
    with stage.database.transaction(writes=False) as tx:

        def draw(player: Player) -> bytes:
            key = keys[player]
            return draw_board(Picture(key, partial(queries.square, tx, key)), player.board)

        keys = {player: picture_hash(tx, player) for player in players}
        first, rest = players[: len(SIZES)], players[len(SIZES) :]
        # Each size's frame is drawn only once, so that is done before the timing.
        timed(draw, first)
        (missed, _), (hit, _) = timed(draw, rest), timed(draw, rest)
    board, square = random_board(3, Random(1)), photo.square()
    theirs, _ = timed(lambda size: Tiles(square, size).png(board), [3] * 5)
    report.row(
        "A cache miss, mean of all sizes",
        "costs under 10 ms",
        f"{missed - hit:.1f} ms: a board takes {missed:.1f} ms instead of {hit:.1f}",
        f"textbook, a new photo: {theirs:.0f} ms",
        missed - hit < 10,
    )


async def _textbook(photos: int) -> tuple[float, float]:
    """Return the textbook bot's megabytes when idle, and how many each further photo adds."""
    async with staged() as stage:
        await stage.start_textbook()
        levels = [stage.bot.megabytes]
        for number in range(photos + 1):
            await wait_for(partial(has_game, send_file(stage, photo.square(number))), 30)
            levels.append(stage.bot.megabytes)
    return levels[0], (levels[-1] - levels[1]) / photos
