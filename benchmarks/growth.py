"""A benchmark of whether many stored games or a long game slow the bot, and of its idle CPU."""

import asyncio
from dataclasses import dataclass

from benchmarks import history
from benchmarks.audit import audit
from benchmarks.moves import cpu_per_move
from benchmarks.players import deal, start_slidebot
from benchmarks.report import Report
from benchmarks.stage import Stage, staged

# Figures within this ratio count as the same, since two identical runs can differ by nearly that.
SAME = 1.25
TARGET = f"the same, within {SAME - 1:.0%}"
CHATS = 40
SLIDES_EACH = 20


@dataclass(frozen=True)
class Costs:
    """The bot's CPU costs with one size of database: to start, for a move, and while idle."""

    startup_ms: float
    early_move_ms: float
    late_move_ms: float
    idle_share: float


async def run(report: Report) -> None:
    """Report the CPU costs with a large database, beside those with a small one."""
    many = report.scaled(100_000, 2000)
    small, large = await _costs(report, 100, is_thorough=False), await _costs(report, many, True)
    for measure, figure, baseline, other in (
        (f"A move's CPU, {many:,} games stored", large.early_move_ms, small.early_move_ms, "100"),
        ("A move's CPU, on move 5,000", large.late_move_ms, large.early_move_ms, "move 5"),
        (f"CPU to start, {many:,} games stored", large.startup_ms, small.startup_ms, "100"),
    ):
        shown = (f"{figure:,.1f} ms", f"{other}: {baseline:,.1f} ms")
        report.row(measure, TARGET, *shown, figure <= SAME * baseline)
    async with staged() as stage:
        await stage.start_textbook()
        theirs = await _idle_share(stage, report.scaled(10, 1))
    shown = (f"{large.idle_share:.2%} of a core", f"textbook: {theirs:.2%}")
    report.row(f"Idle, {many:,} games stored", "under 0.5%", *shown, large.idle_share < 0.005)


async def _costs(report: Report, games: int, is_thorough: bool) -> Costs:
    """Measure the bot's CPU costs with this many games stored.

    A late move and idling are measured only if `is_thorough`. Otherwise those figures are 0.
    """
    rounds, late, idle = report.scaled(7, 1), 0.0, 0.0
    async with staged() as stage:
        history.fill(stage, games, SLIDES_EACH)
        startups = []
        for _ in range(report.scaled(3, 1)):
            await stage.start_slidebot()
            # The figure includes the work that follows the first poll, such as pruning.
            await asyncio.sleep(1)
            startups.append(stage.bot.cpu_ms)
        await stage.running.aclose()
        fresh = deal(stage, [3] * CHATS)
        old = deal(stage, [3] * CHATS if is_thorough else [])
        history.lengthen(stage, old, 4996)
        await start_slidebot(stage, fresh + old)
        early = await cpu_per_move(stage, fresh, rounds)
        if is_thorough:
            late = await cpu_per_move(stage, old, rounds)
            idle = await _idle_share(stage, report.scaled(15, 1))
        await audit(report, "growth", stage, fresh + old)
    return Costs(min(startups), early, late, idle)


async def _idle_share(stage: Stage, seconds: float) -> float:
    """Return the share of one core that the bot uses while it is left alone for `seconds`."""
    before = stage.bot.cpu_ms
    await asyncio.sleep(seconds)
    return (stage.bot.cpu_ms - before) / 1000 / seconds
