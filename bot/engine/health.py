"""Whether players' updates are reaching us, and since when."""

from bot.base.clock import MINUTE, Clock

SILENCE_LIMIT = 2 * MINUTE


class UpdateHealth:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._since: int | None = None
        self._confirmed_at: int | None = None
        self.obstacle: str | None = None  # A known cause, which fails the health check at once.

    def confirm(self) -> None:
        self._confirmed_at = self._clock()
        self._since = self._since or self._confirmed_at

    def mark_down(self) -> None:
        self._since = None

    def note_interruption(self) -> None:
        """Some update was heard but could not be acted on."""
        self._since = self._since and self._clock()

    @property
    def since(self) -> int:
        """The start of the present unbroken stretch; now, while updates are not arriving."""
        return self._since or self._clock()

    @property
    def trouble(self) -> str | None:
        """Say what keeps updates from arriving, if anything. A short outage doesn't count."""
        if self.obstacle:
            return self.obstacle
        if self._confirmed_at is None or self._clock() - self._confirmed_at >= SILENCE_LIMIT:
            return "updates are not arriving from Telegram"
        return None
