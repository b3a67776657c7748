"""A benchmark of the time from an inline query to its answer, beside a busy day's taps."""

import asyncio
from collections.abc import Sequence
from itertools import cycle, islice
from math import inf
from random import Random

from benchmarks import toasts
from benchmarks.audit import audit
from benchmarks.players import Player, start_slidebot, start_textbook, tap_at_random, toast_delays
from benchmarks.report import Report, percentile, spread
from benchmarks.stage import Stage, staged, wait_for

# This many queries are asked in a second.
RATE = 5
# Telegram sends a new query as a player types. The empty query has the longest answer.
TYPED = ("", "re", "reef", "reef 4", "reef 4 together")


async def run(report: Report) -> None:
    """Report the delays of inline queries for slidebot and the textbook bot, and of our toasts."""
    async with staged(has_app=True) as stage:
        players = toasts.deal_crowd(stage)
        await start_slidebot(stage, players)
        answers, taps = await _measure(stage, players, report.scaled(60, 4))
        is_sound = await audit(report, "queries", stage, players)
    async with staged() as stage:
        players = await start_textbook(stage, toasts.CHATS)
        textbook, _ = await _measure(stage, players, report.scaled(toasts.TEXTBOOK_S, 1))
    report.row(
        f"Inline query to answer: {RATE} a second, beside {toasts.RATE} taps a second",
        "p99 under 100 ms",
        f"{spread(answers)}; the toasts: {spread(taps)}",
        f"textbook: {spread(textbook)}",
        is_sound and inf not in answers and percentile(answers, 0.99) < 100,
    )


async def _measure(
    stage: Stage, players: Sequence[Player], seconds: int
) -> tuple[list[float], list[float]]:
    """Have players type queries while others tap, and return the milliseconds that each waited."""
    stage.slow_down_edits()
    tapping = asyncio.create_task(tap_at_random(stage, players, toasts.RATE, seconds))
    rng, queries = Random(1), []
    for text in islice(cycle(TYPED), RATE * seconds):
        player = rng.choice(players)
        queries.append(stage.telegram.inline.ask(player.user, player.chat, text))
        await asyncio.sleep(1 / RATE)
    taps = await tapping
    await wait_for(lambda: all(query.answer for query in queries), 10)
    # An answer with no results counts as never arriving, or quick refusals would improve the
    # figures.
    answers = [query.answered_at - query.at if query.results else inf for query in queries]
    return answers, await toast_delays(taps, 1)
