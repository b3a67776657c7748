"""A benchmark of the bot's cost per player in large races and dailies, compared with small ones."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from random import Random
from typing import Any

from benchmarks.audit import audit
from benchmarks.pages import Page, Phones, count_lost, phones_on
from benchmarks.players import Player, deal, start_slidebot, tap_at_random, toast_delays
from benchmarks.report import MOST_MEGABYTES, Report, percentile, spread
from benchmarks.stage import Stage, staged, wait_for
from bot.chat.button_data import EndRace
from bot.demo.model import Press
from bot.puzzle import exact
from bot.puzzle.board import SIZES, reverse
from storage.schema import Scoreboard, Share
from tests.support.crowds import fill_contest

RACERS, PLAYING, FEW_RACERS = 5000, 500, 200
FINISHERS, FEW_FINISHERS = 20_000, 1000
# A racer takes about this many seconds, and makes about this many slides.
SOLVE_S, SLIDES = 24, 40
# A racer looks at their result for this many seconds, and then leaves.
LOOK_S = 2
# While the cost of a finish is measured, this many players finish in a second.
FINISH_RATE = 40
# Meanwhile, this many other chats send this many taps a second in all.
CHATS, TAP_RATE = 48, 10


@dataclass(frozen=True)
class Costs:
    """The bot's CPU milliseconds for one slide, and for one finish with its result."""

    slide: float
    finish: float


async def run(report: Report) -> None:
    """Report the cost of a player in a large race and a large daily, and the delay for others."""
    await _race(report)
    await _daily(report)


async def _race(report: Report) -> None:
    """Run a large race from its first racer to its payout, beside taps in other chats."""
    racers, playing = report.scaled(RACERS, 300), report.scaled(PLAYING, 100)
    seconds = report.scaled(SOLVE_S, 3)
    async with staged(has_app=True) as stage, _contest(stage, [], "race") as (phones, scoreboard):
        few = await _costs(
            report, stage, await _enter(stage, phones, scoreboard, FEW_RACERS), seconds // 2
        )
    async with staged(has_app=True) as stage:
        others = deal(stage, SIZES * (CHATS // len(SIZES)), groups=CHATS // 4)
        async with _contest(stage, others, "race") as (phones, scoreboard):
            began = time.monotonic()
            async with _tapping(stage, others) as taps:
                last = await _fill(stage, phones, scoreboard, racers, playing, seconds)
            many = await _costs(report, stage, last, seconds // 2)
            took_s, lost = time.monotonic() - began, await count_lost(stage, phones.pages)
            async with _tapping(stage, others) as taps_at_close:
                closing_s, paid = await _close(stage, others[0], scoreboard)
        during, at_close = await toast_delays(taps), await toast_delays(taps_at_close)
        await audit(report, "crowds", stage, others)
        peak = stage.bot.peak_megabytes
    report.require(not lost, f"crowds: {lost} racers lack a slide")
    report.require(paid == racers, f"crowds: {paid} of {racers} racers were paid")
    report.require(peak < MOST_MEGABYTES, f"crowds: memory reached {peak:.0f} MB")
    report.row(
        f"CPU for a slide and for a finish, in a race of {racers:,} with {playing} playing",
        "within twice the baseline's",
        f"{many.slide:.2f} ms and {many.finish:.1f} ms",
        f"a race of {FEW_RACERS}: {few.slide:.2f} ms and {few.finish:.1f} ms",
        many.slide <= 2 * few.slide and many.finish <= 2 * few.finish,
    )
    report.row(
        "Other chats' toasts while that race fills and finishes, and while it closes",
        "within 5 minutes; p99 under 150 ms",
        f"over {took_s:.0f} s: {spread(during)}; closing, over {closing_s:.0f} s:"
        f" {spread(at_close)}; peak {peak:.0f} MB",
        "with no race: see `worst`",
        took_s <= 300 and max(percentile(each, 0.99) for each in (during, at_close)) < 150,
    )


async def _daily(report: Report) -> None:
    """Report the cost of finishing a daily on a group's scoreboard that has many finishers."""
    counts, costs = (report.scaled(FINISHERS, 2000), FEW_FINISHERS), []
    for count in counts:
        async with staged(has_app=True) as stage, _contest(stage, [], "daily") as (phones, board):
            with stage.database.transaction(writes=True) as tx:
                fill_contest(tx, board, won=count)
            pages = await _enter(stage, phones, board, report.scaled(200, 40))
            costs.append((await _costs(report, stage, pages, report.scaled(12, 3))).finish)
    report.row(
        f"CPU for a finish and its place, in a daily with {counts[0]:,} finishers in one group",
        "within twice the baseline's",
        f"{costs[0]:.1f} ms",
        f"{counts[1]:,} finishers: {costs[1]:.1f} ms",
        costs[0] <= 2 * costs[1],
    )


@asynccontextmanager
async def _contest(
    stage: Stage, others: Sequence[Player], command: str
) -> AsyncIterator[tuple[Phones, Scoreboard]]:
    """Start the bot and a contest in a group, and yield phones and the scoreboard."""
    await start_slidebot(stage, others)
    user, chat = (others[0].user, others[0].chat) if others else stage.newcomer(in_group=True)
    await stage.ask(user, chat, command, "3 hard 1h" if command == "race" else "")
    stage.slow_down_edits()
    async with phones_on(stage) as phones:
        yield phones, _scoreboard(stage)


def _scoreboard(stage: Stage) -> Scoreboard:
    with stage.database.transaction(writes=False) as tx:
        (scoreboard,) = tx.all(Scoreboard)
    return scoreboard


@asynccontextmanager
async def _tapping(stage: Stage, players: Sequence[Player]) -> AsyncIterator[list[Press]]:
    """Have players tap in their chats during a `with` block, and yield a list of their taps."""
    taps: list[Press] = []

    async def keep_tapping() -> None:
        while True:
            second = asyncio.create_task(asyncio.sleep(1))
            taps.extend(await tap_at_random(stage, players, TAP_RATE, 1))
            await second

    task = asyncio.create_task(keep_tapping())
    try:
        yield taps
    finally:
        task.cancel()


async def _enter(stage: Stage, phones: Phones, scoreboard: Scoreboard, count: int) -> list[Page]:
    """Have new players follow a scoreboard's link, one after another, and return their pages."""
    users = (stage.telegram.add_user("Owl") for _ in range(count))
    return [await phones.open(user, scoreboard.token) for user in users]


async def _fill(
    stage: Stage, phones: Phones, scoreboard: Scoreboard, racers: int, playing: int, seconds: int
) -> list[Page]:
    """Have racers join, solve and leave, `playing` at a time.

    Return the pages of the last `playing` racers, who have joined but not yet moved.
    """

    async def one_after_another(delay_s: float) -> Page:
        await asyncio.sleep(delay_s)
        for _ in range(racers // playing - 1):
            (page,) = await _enter(stage, phones, scoreboard, 1)
            await _finish(page, await _approach(page, seconds))
            page.tasks.append(asyncio.create_task(_leave(page)))
        return (await _enter(stage, phones, scoreboard, 1))[0]

    return await asyncio.gather(*(one_after_another(seconds * n / playing) for n in range(playing)))


async def _leave(page: Page) -> None:
    await asyncio.sleep(LOOK_S)
    await asyncio.shield(page.close())


async def _approach(page: Page, seconds: float) -> str:
    """Play all but the winning move, at random times within `seconds`, and return that move.

    The solution is padded with moves to and fro, so that the game has about `SLIDES` slides.
    """
    rng, solution = Random(page.game_id), exact.solve(page.board)
    pairs = max(0, SLIDES - len(solution)) // 2 + rng.randrange(-3, 4)
    *path, last = (solution[0] + reverse(solution[0])) * pairs + solution
    began = time.monotonic()
    for arrow, at in zip(path, sorted(rng.uniform(0, seconds) for _ in path), strict=True):
        await asyncio.sleep(began + at - time.monotonic())
        await page.move(arrow)
    return last


async def _finish(page: Page, last: str, delay_s: float = 0) -> None:
    """Make the winning move, and wait to be told the place that it earns."""
    placed = asyncio.Event()

    def note(message: dict[str, Any]) -> None:
        if any("Place" in line for line in (message.get("result") or {}).get("notes", ())):
            placed.set()

    await asyncio.sleep(delay_s)
    page.on_push = note
    await page.move(last)
    await asyncio.wait_for(placed.wait(), 60)


async def _costs(report: Report, stage: Stage, pages: Sequence[Page], seconds: int) -> Costs:
    """Have players slide together and finish in turn, and return the CPU per slide and finish."""
    await asyncio.sleep(LOOK_S)
    before = stage.bot.cpu_ms
    lasts = await asyncio.gather(*(_approach(page, seconds) for page in pages))
    await wait_for(lambda: all(page.is_saved for page in pages), 60)
    slid, slides = stage.bot.cpu_ms, sum(len(page.made) for page in pages)
    await asyncio.gather(
        *(_finish(page, lasts[n], n / FINISH_RATE) for n, page in enumerate(pages))
    )
    finish = (stage.bot.cpu_ms - slid) / len(pages)
    report.require(not await count_lost(stage, pages), "crowds: a player lacks a slide")
    return Costs((slid - before) / slides, finish)


async def _close(stage: Stage, starter: Player, scoreboard: Scoreboard) -> tuple[float, int]:
    """End a race, and return the seconds until it was paid out, and the number of racers paid."""
    began, press = time.monotonic(), str(EndRace(scoreboard.contest_id))
    stage.telegram.press(starter.user, starter.message, press, inaccessible=True)
    await wait_for(lambda: _scoreboard(stage).is_paid_out, 120, every=0.5)
    took_s = time.monotonic() - began
    # Wait while the bot redraws the result screens that are still open after the payout.
    await asyncio.sleep(3)
    with stage.database.transaction(writes=False) as tx:
        return took_s, len(tx.all(Share))
