"""Tracks whether players' updates are reaching the bot from Telegram, and since when."""

from bot.base.clock import MINUTE, Clock

# The health check fails when updates have not been confirmed to arrive for this long.
SILENCE_LIMIT = 2 * MINUTE


class UpdateHealth:
    """A tracker of whether Telegram's updates are reaching the bot, and since when.

    /healthz reports it. Deadlines use it too, so that nobody loses a turn or a round for time in
    which the bot could not hear them.
    """

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._since: int | None = None
        self._confirmed_at: int | None = None
        # This names a known reason why updates can't arrive, and fails the health check at once.
        self.obstacle: str | None = None

    def confirm(self) -> None:
        """Record that Telegram's updates are able to reach the bot at this moment."""
        self._confirmed_at = self._clock()
        self._since = self._since or self._confirmed_at

    def mark_down(self) -> None:
        """Record that Telegram's updates have stopped reaching the bot.

        That holds until `confirm` is next called.
        """
        self._since = None

    def note_interruption(self) -> None:
        """Record that an update from Telegram may have been missed, by resetting `since` to now.

        It is called when an update may have arrived and not been acted on.
        """
        if self._since:
            self._since = self._clock()

    @property
    def since(self) -> int:
        """The time since which Telegram's updates have reached the bot without a break.

        During an outage, it is the current time.
        """
        return self._since or self._clock()

    @property
    def trouble(self) -> str | None:
        """The reason why Telegram's updates are not reaching the bot, or None if all is well.

        An outage shorter than `SILENCE_LIMIT` doesn't count, unless its cause is known.
        """
        if self.obstacle:
            return self.obstacle
        if self._confirmed_at is None or self._clock() - self._confirmed_at >= SILENCE_LIMIT:
            return "updates are not arriving from Telegram"
        return None
