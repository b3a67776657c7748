"""A benchmark of overload: ten times a busy day's taps, and one user far past the tap limit."""

import asyncio
from collections.abc import Sequence
from math import inf
from random import Random

from benchmarks.audit import audit, caught_up, moves_shown
from benchmarks.players import Player, deal, start_slidebot, tap_at_random, toast_delays
from benchmarks.report import MOST_MEGABYTES, Report, percentile, spread
from benchmarks.stage import Stage, staged
from benchmarks.toasts import RATE, deal_crowd, textbook_toasts
from bot.base.clock import SECOND
from bot.engine.budgets import MOST_TAPS, TAP_WINDOW
from storage.schema import Game

SOON_S = 10
EXCESS = 50


async def run(report: Report) -> None:
    """Report how the bot copes with a crowd's taps, and then with one user's flood of taps."""
    seconds = report.scaled(60, 3)
    async with staged() as stage:
        players, (script,) = deal_crowd(stage), deal(stage, [3])
        await start_slidebot(stage, [*players, script])
        stage.slow_down_edits()
        taps = await tap_at_random(stage, players, 10 * RATE, seconds)
        behind_s, delays = await asyncio.gather(caught_up(stage, players), toast_delays(taps))
        peak, (early, drawn) = stage.bot.peak_megabytes, _early_pictures(stage, players)
        is_sound = await audit(report, "overload", stage, players)
        counted, accepted, refused = await _flood(stage, script)
    is_bounded = report.require(peak < MOST_MEGABYTES, f"overload: memory reached {peak:.0f} MB")
    report.row(
        f"{10 * RATE} taps a second for {seconds} s",
        "no move lost, memory bounded, toasts first, boards right soon after",
        f"{len(taps):,} moves, {'none lost' if is_sound else 'with faults'}; peak {peak:.0f} MB;"
        f" toasts {spread(delays)}; {early} of {drawn:,} pictures ahead of their toast;"
        f" all boards right {behind_s:.1f} s after",
        f"textbook: {await textbook_toasts(report, 10 * RATE)}",
        is_sound and is_bounded and inf not in delays and not early and behind_s < SOON_S,
    )
    report.row(
        f"One user's {MOST_TAPS + EXCESS} taps, 50 a second",
        f"past {MOST_TAPS} in {TAP_WINDOW // SECOND} s, refused at once",
        f"{counted} counted; {len(refused)} refused, {spread(refused)}",
        f"those that counted: {spread(accepted)}",
        report.require(counted == len(accepted), "overload: a tap's toast belied what was stored")
        and len(refused) == EXCESS
        and percentile(refused, 0.5) <= percentile(accepted, 0.5),
    )


def _early_pictures(stage: Stage, players: Sequence[Player]) -> tuple[int, int]:
    """Return how many edits appeared before their last move's toast, and how many there were."""
    taps = {player.chat: player.taps for player in players}
    edits = [c for c in stage.telegram.calls if c.method == "editMessageMedia" and c.content]
    answers = [taps[edit.chat][moves_shown(edit.content) - 1].answer for edit in edits]
    pairs = zip(edits, answers, strict=True)
    return sum(not answer or answer.at > edit.landed_at for edit, answer in pairs), len(edits)


async def _flood(stage: Stage, player: Player) -> tuple[int, list[float], list[float]]:
    """Have one player tap past the limit, and return the moves stored and two lists of delays.

    The first list is for the taps that were accepted, and the second for those that were refused.
    """
    rng = Random(1)
    for _ in range(MOST_TAPS + EXCESS):
        player.tap(stage, rng)
        await asyncio.sleep(1 / 50)
    await toast_delays(player.taps)
    refused = [tap for tap in player.taps if tap.answer and "Too fast" in tap.answer.text]
    accepted = [tap for tap in player.taps if tap not in refused]
    with stage.database.transaction(writes=False) as tx:
        counted = tx.get(Game, player.game_id).moves
    return counted, await toast_delays(accepted), await toast_delays(refused)
