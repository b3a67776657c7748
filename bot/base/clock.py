"""Provides the clocks, units of time and sleep functions, all of which work in milliseconds.

Code reads the time from a clock that is passed to it, and does all its waiting through asyncio.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

Clock = Callable[[], int]

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR


def system_clock() -> int:
    """Return the current time, in milliseconds since the Unix epoch."""
    return time.time_ns() // 1_000_000


def steady_clock() -> Clock:
    """Return a monotonic clock, for measuring spans of time that are kept only in memory.

    The clock never steps back, but its readings are not dates.
    """
    loop = asyncio.get_running_loop()
    return lambda: round(loop.time() * SECOND)


async def sleep(milliseconds: int) -> None:
    await asyncio.sleep(milliseconds / SECOND)


async def sleep_unless(milliseconds: int, event: asyncio.Event) -> None:
    """Sleep for `milliseconds`, or until `event` is set if that comes first."""
    with suppress(TimeoutError):
        async with asyncio.timeout(milliseconds / SECOND):
            await event.wait()
