"""A benchmark of twenty uploads at once, of the largest accepted files, while other chats play."""

import asyncio
import time
from importlib.util import find_spec
from itertools import cycle, islice

from benchmarks import photo
from benchmarks.audit import audit
from benchmarks.players import start_slidebot, tap_at_random, toast_delays
from benchmarks.report import Report, percentile, spread
from benchmarks.stage import Stage, staged
from benchmarks.toasts import RATE, deal_crowd, has_game, send_file

MOST_MEGABYTES = 1000
PATIENCE_S = 120
# These sizes are 50 and 25 megapixels.
_PHONE, _OTHER = (8192, 6144), (5760, 4320)


async def run(report: Report) -> None:
    """Report the toasts' delays and the peak memory while the bot decodes the uploads."""
    files = list(islice(cycle(_large_files(report.is_quick)), report.scaled(20, 3)))
    async with staged() as stage:
        players = deal_crowd(stage)
        await start_slidebot(stage, players)
        stage.slow_down_edits()
        calm = await toast_delays(await tap_at_random(stage, players, RATE, report.scaled(10, 1)))
        totals, began, taps = [_total_megabytes(stage)], time.monotonic(), []
        senders = [send_file(stage, file) for file in files]
        watching = asyncio.create_task(_watch_memory(stage, totals))
        while not all(map(has_game, senders)) and time.monotonic() < began + PATIENCE_S:
            taps += await tap_at_random(stage, players, RATE, 2)
        took, delays = time.monotonic() - began, await toast_delays(taps)
        watching.cancel()
        peak, is_sound = max(totals), await audit(report, "uploads", stage, players)
    is_bounded = report.require(peak < MOST_MEGABYTES, f"uploads: memory reached {peak:.0f} MB")
    dealt = sum(map(has_game, senders))
    report.row(
        f"{len(files)} uploads of 25 to 50 megapixels at once, beside {RATE} taps a second",
        "toasts' p99 still under 150 ms; under 1 GB",
        f"{spread(delays)}; peak {peak:.0f} MB in all processes; {dealt} dealt in {took:.0f} s",
        f"just before: {spread(calm)}; {totals[0]:.0f} MB",
        is_sound and is_bounded and dealt == len(files) and percentile(delays, 0.99) < 150,
    )


def _total_megabytes(stage: Stage) -> float:
    """Return the memory of the bot and its child processes together."""
    return stage.bot.megabytes + stage.bot.children_megabytes


async def _watch_memory(stage: Stage, totals: list[float]) -> None:
    """Append the total memory to `totals` every 25 ms, until cancelled."""
    while True:
        totals.append(_total_megabytes(stage))
        await asyncio.sleep(0.025)


def _large_files(is_quick: bool) -> list[bytes]:
    """Return a file of about the most pixels allowed in each format, or one JPEG in a smoke run.

    Only a baseline JPEG can be decoded at a fraction of its size. The others cost far more.
    """
    files = [photo.camera_file(_PHONE, "JPEG", quality=90)]
    if is_quick:
        return files
    files += [
        photo.camera_file(_PHONE, "JPEG", quality=85, progressive=True, subsampling=0),
        photo.camera_file(_OTHER, "PNG", "RGBA"),
        photo.camera_file(_OTHER, "WEBP", method=0),
        photo.camera_file(_OTHER, "AVIF", speed=10),
    ]
    if find_spec("pillow_heif"):
        import pillow_heif

        pillow_heif.register_heif_opener()
        files.append(photo.camera_file(_PHONE, "HEIF", enc_params={"preset": "ultrafast"}))
    return files
