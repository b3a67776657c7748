"""Time is epoch milliseconds from an injected clock. All waiting goes through asyncio."""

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
    return time.time_ns() // 1_000_000


def steady_clock() -> Clock:
    """For spans that are kept in memory. It tells no date, and never steps back."""
    loop = asyncio.get_running_loop()
    return lambda: round(loop.time() * SECOND)


async def sleep(milliseconds: int) -> None:
    await asyncio.sleep(milliseconds / SECOND)


async def sleep_unless(milliseconds: int, event: asyncio.Event) -> None:
    """Sleep until the time has passed or the event is set."""
    with suppress(TimeoutError):
        async with asyncio.timeout(milliseconds / SECOND):
            await event.wait()
