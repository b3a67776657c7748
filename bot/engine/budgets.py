"""How much one person may ask for, from either front end. Each worker counts for itself.

The counts are in memory, under Telegram's ids, where /forgetme does not reset them.
"""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Lock

from cachetools import TTLCache

from bot.base.clock import MINUTE, SECOND, Clock
from bot.play.act import Spend
from bot.play.refusals import Costly, OverBudget

# All are well above what a player needs, so that only a script meets them.
MOST_TAPS, TAP_WINDOW = 100, 10 * SECOND  # presses, messages, and the app's requests but slides
MOST_SLIDES, SLIDE_WINDOW = 200, 5 * SECOND  # in the app
LIMITS: dict[Costly, tuple[int, int]] = {
    "typed": (3000, 10 * MINUTE),  # slides
    "deals": (30, MINUTE),  # each may need a par and a solution
    "photos": (10, 10 * MINUTE),  # that are played
    "files": (30, 10 * MINUTE),  # that are fetched and decoded, whatever comes of them
    "reviews": (20, 10 * MINUTE),  # each takes the solver up to a few seconds
}


@dataclass
class _Window:
    ends_at: int
    spent: int = 0


class Budget:
    def __init__(self, most: int, window: int, clock: Clock) -> None:
        self._most, self._window, self._clock = most, window, clock
        self._windows: TTLCache[Hashable, _Window] = TTLCache(100_000, window, clock)
        self._lock = Lock()  # transactions run in threads

    def spend(self, who: Hashable, cost: int = 1) -> int:
        """0 if it is spent; else how long until there is more. A cost of 0 only asks."""
        with self._lock:
            now = self._clock()
            window = self._windows.setdefault(who, _Window(now + self._window))
            if window.spent + max(cost, 1) > self._most:
                return max(1, window.ends_at - now)
            window.spent += cost
            return 0

    def refund(self, who: Hashable, cost: int = 1) -> None:
        with self._lock:
            if window := self._windows.get(who):
                window.spent -= cost


class Budgets:
    """Those that play spends, inside a transaction."""

    def __init__(self, clock: Clock) -> None:
        self._all = {name: Budget(most, window, clock) for name, (most, window) in LIMITS.items()}

    @contextmanager
    def of(self, who: int) -> Iterator[Spend]:
        """An exception takes back what was spent, as it does what was stored."""
        spent: list[tuple[Budget, int]] = []

        def spend(what: Costly, cost: int) -> None:
            if self._all[what].spend(who, cost):
                raise OverBudget(what)
            spent.append((self._all[what], cost))

        try:
            yield spend
        except Exception:
            for budget, cost in spent:
                budget.refund(who, cost)
            raise
