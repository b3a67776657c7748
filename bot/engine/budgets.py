"""How much one person may ask for, from either front end. Each worker counts for itself.

The counts are in memory, under Telegram's ids, where /forgetme does not reset them.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from threading import Lock

from cachetools import TTLCache

from bot.base.clock import MINUTE, SECOND, Clock
from bot.play.act import Spend
from bot.play.refusals import Costly, OverBudget
from storage.transaction import Change, Transaction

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
        """Spend `cost` and return 0, or else return how long it is until there is enough."""
        if wait := self.wait_for(who, cost):
            return wait
        self.charge(who, cost)
        return 0

    def wait_for(self, who: Hashable, cost: int) -> int:
        """Return how long it is until `cost` can be spent, which is 0 if it can be now."""
        with self._lock:
            now = self._clock()
            window = self._windows.get(who) or _Window(now + self._window)
            return max(1, window.ends_at - now) if window.spent + cost > self._most else 0

    def charge(self, who: Hashable, cost: int) -> None:
        with self._lock:
            self._windows.setdefault(who, _Window(self._clock() + self._window)).spent += cost


@dataclass(frozen=True)
class Spent(Change):
    who: int
    what: Costly
    cost: int


class Budgets:
    """The budgets that play spends inside a transaction. They are charged when it commits."""

    def __init__(self, clock: Clock) -> None:
        self._all = {name: Budget(most, window, clock) for name, (most, window) in LIMITS.items()}

    def of(self, tx: Transaction, who: int) -> Spend:
        """Make the function that spends one person's budgets. A cost of 0 only asks for room."""

        def spend(what: Costly, cost: int) -> None:
            uncommitted = sum(
                each.cost for each in tx.changes if isinstance(each, Spent) and each.what == what
            )
            if self._all[what].wait_for(who, uncommitted + max(cost, 1)):
                raise OverBudget(what)
            if cost:
                tx.emit(Spent(who, what, cost))

        return spend

    def on_commit(self, changes: list[Change]) -> None:
        for change in changes:
            if isinstance(change, Spent):
                self._all[change.what].charge(change.who, change.cost)
