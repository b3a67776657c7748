"""How much one person may ask for. Each worker counts for itself."""

from dataclasses import dataclass

from cachetools import TTLCache

from bot.base.clock import Clock


@dataclass
class _Window:
    ends_at: int
    spent: int = 0


class Budget:
    def __init__(self, most: int, window: int, clock: Clock) -> None:
        self._most, self._window, self._clock = most, window, clock
        self._windows: TTLCache[int, _Window] = TTLCache(100_000, window, clock)

    def spend(self, user_id: int, cost: int = 1) -> int:
        """0 if it is spent; else how long until there is more."""
        now = self._clock()
        window = self._windows.setdefault(user_id, _Window(now + self._window))
        if window.spent + cost > self._most:
            return max(1, window.ends_at - now)
        window.spent += cost
        return 0
