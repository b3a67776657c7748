"""A benchmark of the work from /newgame to its first message, the shuffle's animation."""

import asyncio
from itertools import cycle, product
from pathlib import Path
from statistics import fmean

import images
from benchmarks.report import Report
from benchmarks.stage import Stage, staged
from bot.puzzle.board import SIZES
from bot.puzzle.shuffles import Level

GALLERY = sorted(Path(images.__file__).parent.glob("*.jpg"))


async def run(report: Report) -> None:
    """Report the CPU time and the animation's size for new games of every size and level."""
    choices = zip(cycle(GALLERY), [*product(SIZES, Level)] * 2)
    words = [f"{path.stem} {size} {level}" for path, (size, level) in choices]
    async with staged() as stage:
        await stage.start_slidebot()
        # The bot goes on starting up for a moment after its first poll.
        await asyncio.sleep(1)
        ours = [await _new_game(stage, each) for each in words[:: report.scaled(1, 8)]]
    async with staged() as stage:
        await stage.start_textbook(3, GALLERY[0].read_bytes())
        their_ms, their_kb = await _new_game(stage, "")
    times, sizes = zip(*ours, strict=True)
    report.row(
        f"`/newgame` to first message: {len(ours)} games, of every size and level",
        "under 300 ms of CPU and 1 MB",
        f"mean {fmean(times):.0f} ms, at most {max(times):.0f} ms and {max(sizes):.0f} kB",
        f"textbook, 3×3: {their_ms:,.0f} ms, {their_kb:,.0f} kB",
        max(times) < 300 and max(sizes) < 1000,
    )


async def _new_game(stage: Stage, words: str) -> tuple[float, float]:
    """Start a game, and return the CPU milliseconds that it took and its animation's kilobytes."""
    before = stage.bot.cpu_ms
    message = await stage.ask(*stage.newcomer(), "newgame", words)
    if message.file is None or message.file.kind != "animation":
        raise ValueError(f"/newgame {words} was answered with: {message.text}")
    return stage.bot.cpu_ms - before, message.file.size / 1000
