"""Flood limits. `wait` tells how many milliseconds a call must be held, and `spend` counts it."""

import math
from collections import deque

from bot.demo.model import ApiError


def too_many_requests(seconds):
    return ApiError(429, f"Too Many Requests: retry after {seconds}", retry_after=seconds)


class Window:
    """At most `calls` in any `seconds`."""

    def __init__(self, calls, seconds):
        self._span = round(seconds * 1000)
        self._times = deque(maxlen=calls)

    def wait(self, now):
        is_full = len(self._times) == self._times.maxlen
        return max(0, self._times[0] + self._span - now) if is_full else 0

    def spend(self, at):
        self._times.append(at)


class Bucket:
    """`per_second` on average, after a first `burst`."""

    def __init__(self, per_second, burst):
        self._gap = 1000 / per_second
        self._slack = (burst - 1) * self._gap
        self._due = 0

    def wait(self, now):
        return max(0, math.ceil(self._due - self._slack - now))

    def spend(self, at):
        self._due = max(self._due, at) + self._gap


def equal_size_limit(size):
    """Large uploads of one byte size are spaced 0.2 to 0.9 s apart, the larger the wider."""
    return Bucket(per_second=1 / min(max(size / 10_000_000, 0.2), 0.9), burst=3)
