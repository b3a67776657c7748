"""A benchmark of live play in the app, over real sockets, beside the plainest possible server."""

import asyncio
import os
import tempfile
import time
from dataclasses import dataclass
from functools import partial
from typing import Any

from benchmarks.audit import audit
from benchmarks.pages import Page, count_lost, opened, slide_at_random
from benchmarks.players import deal, start_slidebot, tap_at_random, toast_delays
from benchmarks.report import MOST_MEGABYTES, Report, percentile, spread
from benchmarks.stage import Stage, staged
from benchmarks.toasts import RATE, deal_crowd
from bot.puzzle.board import SIZES
from storage.schema import Scoreboard
from tests.support import postgres

PLAYERS, SLIDES_EACH = 200, 5
RACERS_SLIDES_EACH = 3
WATCHERS, MANY_WATCHERS = 50, 500
IDLE = 2000
# The disk is timed on writes of sixteen of SQLite's pages, which stand for one commit.
COMMIT_BYTES = 64 << 10


async def run(report: Report) -> None:
    """Report on each kind of live play: alone, on a shared board, in a race and idle."""
    for part in (_disk, _solo, _shared, _race, _idle):
        await part(report)


async def _disk(report: Report) -> None:
    """Report how long the disk takes over the sync that each commit waits for.

    It is the same disk that the other parts use.
    """
    synced, unsynced = (_write_times(report.scaled(500, 50), each) for each in (True, False))
    title = f"Writing {COMMIT_BYTES >> 10} kB and syncing it, on this disk"
    is_met = percentile(synced, 0.99) < 50
    report.row(
        title, "p99 under 50 ms", spread(synced, 2), f"with no sync: {spread(unsynced, 2)}", is_met
    )


def _write_times(count: int, syncs: bool) -> list[float]:
    """Return the milliseconds that each of `count` writes takes, with or without a sync."""
    times, block = [], os.urandom(COMMIT_BYTES)
    with tempfile.TemporaryFile(buffering=0) as file:
        for _ in range(count):
            began = time.perf_counter()
            file.write(block)
            if syncs:
                os.fsync(file.fileno())
            times.append((time.perf_counter() - began) * 1000)
    return times


@dataclass(frozen=True)
class Load:
    """The measurements from one period of sliding under load: delays, CPU, rate and losses.

    `delays` are the milliseconds until each slide was confirmed, and `cpu_ms` is the CPU for one
    slide. `rate` is the slides stored in a second, up to the last confirmation. `lost` counts the
    games that differ from their page.
    """

    delays: list[float]
    cpu_ms: float
    rate: float
    lost: int

    def __str__(self) -> str:
        return f"{self.rate:,.0f} a second, {self.lost} lost; confirmed {spread(self.delays)}"


async def _load(stage: Stage, pages: list[Page], rate: float, seconds: int) -> Load:
    """Slide on the pages at `rate` slides a second in all, and return the measurements."""
    earlier, cpu_ms, began = [len(page.made) for page in pages], stage.bot.cpu_ms, time.monotonic()
    await slide_at_random(pages, rate, seconds)
    lost, took = await count_lost(stage, pages), time.monotonic() - began
    delays = [
        each for page, skip in zip(pages, earlier, strict=True) for each in page.delays[skip:]
    ]
    return Load(delays, (stage.bot.cpu_ms - cpu_ms) / len(delays), len(delays) / took, lost)


async def _solo(report: Report) -> None:
    """Measure and report the delays and CPU when many players slide on their own boards.

    They slide at the usual rate, and then at five times that.
    """
    rate, seconds, long = PLAYERS * SLIDES_EACH, report.scaled(20, 2), report.scaled(60, 2)
    async with staged() as stage:
        targets = [(each.user, f"g{each.game_id}") for each in deal(stage, [4] * PLAYERS)]
        await stage.start_plain()
        async with opened(stage, targets) as pages:
            plain = await _load(stage, pages, rate, seconds)
            plain_flooded = await _load(stage, pages, 5 * rate, seconds)
    async with staged(has_app=True) as stage:
        players, crowd = deal(stage, SIZES * (PLAYERS // len(SIZES))), deal_crowd(stage)
        await start_slidebot(stage, crowd + players)
        stage.slow_down_edits()
        async with opened(stage, [(each.user, f"g{each.game_id}") for each in players]) as pages:
            alone = await _load(stage, pages, rate, seconds)
            beside, taps = await asyncio.gather(
                _load(stage, pages, rate, seconds), tap_at_random(stage, crowd, RATE, seconds)
            )
            toasts = await toast_delays(taps)
            flooded, taps = await asyncio.gather(
                _load(stage, pages, 5 * rate, long), tap_at_random(stage, crowd, 5 * RATE, long)
            )
            late_toasts = await toast_delays(taps)
        for player, page in zip(players, pages, strict=True):
            player.board, player.earlier_moves = page.board, len(page.made)
        began, peak = time.monotonic(), stage.bot.peak_megabytes
        is_sound = await audit(report, "live", stage, crowd + players)
        behind_s = time.monotonic() - began
    is_sound &= report.require(not flooded.lost, f"live: {flooded.lost} games lack a slide")
    is_sound &= report.require(peak < MOST_MEGABYTES, f"live: memory reached {peak:.0f} MB")
    report.row(
        f"{PLAYERS} players at {SLIDES_EACH} slides a second, beside {RATE} taps a second in chats",
        "all stored; p99 under 500 ms; toasts' p99 under 150 ms",
        f"{beside}; toasts {spread(toasts)}",
        f"plain, with no chats: {plain}",
        percentile(beside.delays, 0.99) < 500 and percentile(toasts, 0.99) < 150 and is_sound,
    )
    report.row(
        "CPU for a stored slide at that rate, with no chats",
        "within 3 times the baseline's",
        f"{alone.cpu_ms:.2f} ms ({alone.cpu_ms / plain.cpu_ms:.1f}×)",
        f"plain: {plain.cpu_ms:.2f} ms",
        alone.cpu_ms <= 3 * plain.cpu_ms,
    )
    report.row(
        f"Five times those slides and taps, for {long} s",
        "none lost, memory bounded, boards right soon after",
        f"{flooded}; toasts {spread(late_toasts)}; peak {peak:.0f} MB;"
        f" all boards read back right {behind_s:.0f} s after",
        f"plain, with no chats: {plain_flooded}",
        is_sound,
    )


async def _shared(report: Report) -> None:
    """Report how long a slide on a shared board takes to reach everyone who watches it."""
    for watchers in (report.scaled(MANY_WATCHERS, 100), WATCHERS):
        plain = await _broadcast(report, staged(), watchers, is_plain=True)
        one = await _broadcast(report, staged(has_app=True), watchers)
        p99, is_many = percentile(one, 0.99), watchers > WATCHERS
        report.row(
            f"A slide to each of {watchers} who watch a shared board",
            "p99 under 50 ms" + (", and within 3 times the baseline's" if is_many else ""),
            spread(one),
            f"plain: {spread(plain)}",
            p99 < 50 and not (is_many and p99 > 3 * percentile(plain, 0.99)),
        )
    if postgres.is_installed():
        with postgres.Server() as server:
            two = await _broadcast(report, staged(has_app=True, postgres_url=server.url), WATCHERS)
        title, is_met = "The same, across two workers on PostgreSQL", percentile(two, 0.99) < 100
        report.row(title, "p99 under 100 ms", spread(two), f"one, on SQLite: {spread(one)}", is_met)


async def _broadcast(
    report: Report, staging: Any, count: int, is_plain: bool = False
) -> list[float]:
    """Slide on a shared board, and return the milliseconds that each slide took to each watcher.

    A slide has reached a watcher once they have a board that includes it.
    """
    delays: list[float] = []
    shown: dict[Page, int] = {}

    def note(page: Page, message: dict[str, Any]) -> None:
        fresh = mover.made[shown.get(page, 0) : message.get("revision", 0)]
        delays.extend((time.monotonic() - at) * 1000 for at in fresh)
        shown[page] = shown.get(page, 0) + len(fresh)

    async with staging as stage:
        (player,) = deal(stage, [4], groups=1)
        await (stage.start_plain() if is_plain else start_slidebot(stage, [player]))
        users = [player.user, *(stage.telegram.add_user("Owl") for _ in range(count))]
        async with opened(stage, [(user, f"g{player.game_id}") for user in users]) as pages:
            mover, *watchers = pages
            mover.send_gap_s = 0
            await asyncio.sleep(1)
            for page in watchers:
                page.on_push = partial(note, page)
            await slide_at_random([mover], SLIDES_EACH, report.scaled(40, 2))
            await asyncio.sleep(1)
            is_whole = not await count_lost(stage, [mover])
    is_whole &= len(delays) == count * len(mover.made)
    report.require(is_whole, "live: a slide on a shared board did not reach everyone")
    return delays


async def _race(report: Report) -> None:
    """Report how fresh the rivals' progress is in a large race, and how many bytes it takes."""
    seconds, ages = report.scaled(20, 2), [0.0]
    tables: dict[Page, list[dict[str, Any]]] = {}

    def note(page: Page, message: dict[str, Any]) -> None:
        """Record how stale a page's table of rivals had become when a new one replaced it."""
        if message["type"] == "rivals":
            for row in tables.get(page, ()):
                unshown = by_game[row["game"]].made[row["moves"] : row["moves"] + 1]
                ages.extend((time.monotonic() - at) * 1000 for at in unshown)
        tables[page] = message.get("rows", tables.get(page, []))

    async with staged(has_app=True) as stage:
        await stage.start_slidebot()
        await stage.ask(*stage.newcomer(in_group=True), "race", "4 hard 1h")
        with stage.database.transaction(writes=False) as tx:
            (scoreboard,) = tx.all(Scoreboard)
        racers = [(stage.telegram.add_user("Owl"), scoreboard.token) for _ in range(PLAYERS)]
        async with opened(stage, racers) as pages:
            by_game = {page.game_id: page for page in pages}
            for page in pages:
                page.on_push, page.bytes_heard = partial(note, page), 0
            load = await _load(stage, pages, PLAYERS * RACERS_SLIDES_EACH, seconds)
    report.require(not load.lost, f"live: {load.lost} racers lack a slide")
    kilobytes = max(page.bytes_heard for page in pages) / seconds / 1000
    report.row(
        f"A race of {PLAYERS}, at {RACERS_SLIDES_EACH} slides a second each",
        "rivals' progress at most 1 s old; under 5 kB a second to each",
        f"at most {max(ages):,.0f} ms old; at most {kilobytes:.1f} kB a second",
        f"one's own slides: {spread(load.delays)}",
        max(ages) <= 1000 and kilobytes < 5,
    )


async def _idle(report: Report) -> None:
    """Report the memory and CPU that many open, idle sockets take."""
    count, seconds, found = report.scaled(IDLE, 80), report.scaled(30, 2), []
    for is_plain in (False, True):
        async with staged(has_app=True) as stage:
            players = deal(stage, [4] * (count // 8))
            await (stage.start_plain() if is_plain else start_slidebot(stage, players))
            before = stage.bot.megabytes
            async with opened(stage, [(each.user, f"g{each.game_id}") for each in players] * 8):
                cpu_ms = stage.bot.cpu_ms
                await asyncio.sleep(seconds)
                found.append(
                    (stage.bot.megabytes - before, (stage.bot.cpu_ms - cpu_ms) / seconds / 10)
                )
    ours, plain = (f"{megabytes:.0f} MB more, {share:.1f}% of a core" for megabytes, share in found)
    is_met = found[0][0] < 100 and found[0][1] < 5
    report.row(
        f"{count:,} open, idle sockets", "under 100 MB and 5%", ours, f"plain: {plain}", is_met
    )
