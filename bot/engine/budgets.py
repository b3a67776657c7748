"""Per-person rate limits, which count a person's requests in the chat and the Mini App together.

Each worker keeps its own counts in memory. They are kept by user id, so /forgetme does not reset
them.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from threading import Lock

from cachetools import TTLCache

from bot.base.clock import MINUTE, SECOND, Clock
from bot.play.act import Spend
from bot.play.refusals import Costly, OverBudget
from storage.transaction import Change, Transaction

# Every limit is well above what a player needs, so that only a script reaches it.

# A tap is a button press, a message, or a request from the app other than a slide.
MOST_TAPS = 100
# Taps are counted over a window of this length.
TAP_WINDOW = 10 * SECOND

# Slides in the app have a limit of their own. Those over the limit are delayed, not refused.
MOST_SLIDES = 200
# Those slides are counted over a window of this length.
SLIDE_WINDOW = 5 * SECOND

# Each entry gives the most that one person may spend, and the length of the window for that.
LIMITS: dict[Costly, tuple[int, int]] = {
    # This counts the slides in typed moves.
    "typed": (3000, 10 * MINUTE),
    # This counts new deals and further games on a deal, which may need a par and a solution.
    "deals": (30, MINUTE),
    # This counts the photos that a game or a race is started on.
    "photos": (10, 10 * MINUTE),
    # This counts the files that are fetched and decoded, whether or not they are then used.
    "files": (30, 10 * MINUTE),
    # This counts reviews, each of which takes the solver up to a few seconds.
    "reviews": (20, 10 * MINUTE),
    # This counts the replays and solutions in the chat, each of which is an animation to be drawn.
    "playbacks": (10, MINUTE),
    # This counts the searches for a member by name, each of which reads all of a group's members.
    "searches": (30, 5 * MINUTE),
    # This counts the pages of tables in the Mini App. Each may read all of a contest's finishers.
    "tables": (60, MINUTE),
    # This counts the cards that are made in the bot's chat or the Mini App. Cards that are offered
    # in answer to an inline query don't count.
    "cards": (60, 10 * MINUTE),
}
# These kinds of work are charged at once, and not at the commit. The work is done before the action
# can be refused, so it must count even if the transaction is rolled back.
CHARGED_AT_ONCE: tuple[Costly, ...] = ("searches",)


@dataclass
class _Window:
    """One person's usage in their current rate-limit window, and the time when the window ends."""

    ends_at: int
    spent: int = 0


class Budget:
    """A rate limit that allows each person `most` units of use in every `window` milliseconds.

    A person's window begins when they first spend, and their count is dropped when it ends.
    """

    def __init__(self, most: int, window: int, clock: Clock) -> None:
        self._most, self._window, self._clock = most, window, clock
        self._windows: TTLCache[Hashable, _Window] = TTLCache(100_000, window, clock)
        # The counts are used from the database's threads as well as from the event loop.
        self._lock = Lock()

    def spend(self, who: Hashable, cost: int = 1) -> int:
        """Count `cost` units against a person's rate limit if it allows them, and return 0.

        If the limit doesn't allow them, count nothing and return the milliseconds left to wait.
        """
        if wait := self.wait_for(who, cost):
            return wait
        self.charge(who, cost)
        return 0

    def wait_for(self, who: Hashable, cost: int) -> int:
        """Return how many milliseconds a person must wait before they can use `cost` more units.

        The result is 0 if they need not wait.
        """
        with self._lock:
            now = self._clock()
            window = self._windows.get(who) or _Window(now + self._window)
            if window.spent + cost <= self._most:
                return 0
            return max(1, window.ends_at - now)

    def charge(self, who: Hashable, cost: int) -> None:
        """Count `cost` units against a person's rate limit, even if that exceeds the limit."""
        with self._lock:
            window = self._windows.setdefault(who, _Window(self._clock() + self._window))
            window.spent += cost


@dataclass(frozen=True)
class Spent(Change):
    """An event that says how much of a person's rate limit a transaction has used.

    The amount is counted against the limit when the transaction commits.
    """

    who: int
    what: Costly
    cost: int


class Budgets:
    """The per-person rate limits on costly actions, such as starting a game or sending a photo.

    The game rules use them from inside a transaction. They are charged only when it commits, so a
    refusal or a rerun costs nothing, except for the work in `CHARGED_AT_ONCE`.
    """

    def __init__(self, clock: Clock) -> None:
        self._all = {name: Budget(most, window, clock) for name, (most, window) in LIMITS.items()}

    def of(self, tx: Transaction, who: int) -> Spend:
        """Return a function that counts a costly action in `tx` against one person's rate limits.

        That function raises OverBudget if there is not enough left. With a cost of 0, it spends
        nothing and only checks that one unit is left.
        """

        def spend(what: Costly, cost: int) -> None:
            uncommitted = sum(
                each.cost for each in tx.changes if isinstance(each, Spent) and each.what == what
            )
            if self._all[what].wait_for(who, uncommitted + max(cost, 1)):
                raise OverBudget(what)
            if what in CHARGED_AT_ONCE:
                self._all[what].charge(who, cost)
            elif cost:
                tx.emit(Spent(who, what, cost))

        return spend

    def on_commit(self, changes: list[Change]) -> None:
        """Count what a committed transaction has used against each person's rate limits."""
        for change in changes:
            if isinstance(change, Spent):
                self._all[change.what].charge(change.who, change.cost)
