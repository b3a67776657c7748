"""The stand-in's flood limits.

Each has a method `wait`, which tells for how many milliseconds a call must be held, and a method
`spend`, which counts the call.
"""

import math
from collections import deque

from bot.demo.model import ApiError


def too_many_requests(seconds):
    return ApiError(429, f"Too Many Requests: retry after {seconds}", retry_after=seconds)


class Window:
    """A rate limit that allows at most `calls` calls in any span of `seconds`."""

    def __init__(self, calls, seconds):
        self._span = round(seconds * 1000)
        self._times = deque(maxlen=calls)

    def wait(self, now):
        is_full = len(self._times) == self._times.maxlen
        return max(0, self._times[0] + self._span - now) if is_full else 0

    def spend(self, at):
        self._times.append(at)


class Bucket:
    """A rate limit that allows a first `burst` of calls, and then `per_second` on average."""

    def __init__(self, per_second, burst):
        self._gap = 1000 / per_second
        self._slack = (burst - 1) * self._gap
        self._due = 0

    def wait(self, now):
        return max(0, math.ceil(self._due - self._slack - now))

    def spend(self, at):
        self._due = max(self._due, at) + self._gap


def equal_size_limit(size):
    """Return the rate limit for large uploads that all have this size in bytes.

    After the first three, they are spaced 0.2 to 0.9 seconds apart. Larger ones are spaced wider.
    """
    return Bucket(per_second=1 / min(max(size / 10_000_000, 0.2), 0.9), burst=3)
