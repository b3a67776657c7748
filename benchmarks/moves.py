"""A benchmark of the whole process's CPU for a move that is stored, answered and drawn."""

import asyncio
from collections.abc import Sequence
from random import Random

from benchmarks.audit import audit
from benchmarks.players import Player, deal, start_slidebot, start_textbook
from benchmarks.report import Report
from benchmarks.stage import Stage, staged

CHATS = 8
# Players tap no faster than a private chat is redrawn, so that no two moves share a drawing.
PAUSE_S = 1.1


async def run(report: Report) -> None:
    """Report the CPU time of a drawn move, beside the textbook bot's."""
    rounds = report.scaled(10, 2)
    for size in (3, 6)[: report.scaled(2, 1)]:
        async with staged() as stage:
            players = deal(stage, [size] * CHATS)
            await start_slidebot(stage, players)
            ours = await cpu_per_move(stage, players, rounds)
            await audit(report, "moves", stage, players)
        async with staged() as stage:
            theirs = await cpu_per_move(stage, await start_textbook(stage, CHATS, size), rounds)
        report.row(
            f"Whole process, a drawn {size}×{size} move",
            "7× less CPU",
            f"{ours:.1f} ms ({theirs / ours:.1f}× less)",
            f"textbook: {theirs:.1f} ms",
            theirs >= 7 * ours,
        )


async def cpu_per_move(stage: Stage, players: Sequence[Player], rounds: int) -> float:
    """Return the bot's mean CPU milliseconds for a move, with each player making `rounds` moves.

    One more round comes first, to warm up. The taps are spread out, so that no two share a poll.
    """
    rng = Random(1)

    async def play(player: Player, wait: float, moves: int) -> None:
        await asyncio.sleep(wait)
        for _ in range(moves):
            shown, pause = player.message.content, asyncio.create_task(asyncio.sleep(PAUSE_S))
            player.tap(stage, rng)
            await stage.telegram.until(lambda: player.message.content is not shown)  # noqa: B023
            await pause

    async def play_all(moves: int) -> None:
        step = PAUSE_S / len(players)
        await asyncio.gather(*(play(each, n * step, moves) for n, each in enumerate(players)))

    await play_all(1)
    before = stage.bot.cpu_ms
    await play_all(rounds)
    return (stage.bot.cpu_ms - before) / (rounds * len(players))
