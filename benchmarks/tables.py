"""A benchmark of /top, /stats and standings, with a thousand finished games and with a million."""

import asyncio
import time
from statistics import median

from benchmarks import history
from benchmarks.growth import SAME, TARGET
from benchmarks.report import Report
from benchmarks.stage import staged

# Each command has a name in the report, and a text that its reply holds unless the table is empty.
_TABLES = {
    "top": ("`/top`", "🥇"),
    "stats": ("`/stats`", "in a row"),
    "daily": ("A group's daily standings", "🥇"),
    "board": ("A race's standings", "🥇"),
}
# The next group sends its command this long after a reply. The reply to /daily is followed by ten
# redrawn results, which the next reply must not wait behind. The pause also spaces each group's own
# commands, so that none waits for the chat's rate limit.
PAUSE_S = 0.4


async def run(report: Report) -> None:
    """Report each table's reply time with a large history, beside its time with a small one."""
    many = report.scaled(1_000_000, 10_000)
    small, large = await _reply_times(1000), await _reply_times(many)
    for command, (name, _) in _TABLES.items():
        report.row(
            f"{name}, command to reply, {many:,} finished games",
            TARGET,
            f"{large[command]:.1f} ms",
            f"1,000: {small[command]:.1f} ms",
            large[command] <= SAME * small[command],
        )


async def _reply_times(games: int) -> dict[str, float]:
    """Return each command's median milliseconds to reply, with this many games stored.

    Each of twenty groups sends each command once.
    """
    times: dict[str, list[float]] = {command: [] for command in _TABLES}
    async with staged() as stage:
        groups = history.fill(stage, games)
        await stage.start_slidebot()
        await asyncio.sleep(2)
        for command, (_, mark) in _TABLES.items():
            for user, chat in groups:
                began = time.perf_counter()
                reply = await stage.ask(user, chat, command)
                times[command].append((time.perf_counter() - began) * 1000)
                if mark not in reply.text:
                    raise ValueError(f"/{command} was answered with: {reply.text}")
                await asyncio.sleep(PAUSE_S)
    return {command: median(each) for command, each in times.items()}
