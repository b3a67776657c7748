"""Answers to presses. They are not flood-limited, so they never wait for the painter."""

from collections.abc import Awaitable

from cachetools import TTLCache
from telegram.error import BadRequest, NetworkError, RetryAfter

from bot import metrics
from bot.chat.api import Api, flood_wait
from bot.chat.event import Toast
from bot.chat.incoming import Incoming
from bot.chat.text import plain
from bot.clock import SECOND, Clock, sleep
from bot.tasks import Tasks

ANSWERABLE_FOR = 10 * SECOND
MOST_TAPS = 100
TAP_WINDOW = 10 * SECOND


class Toaster:
    def __init__(self, api: Api, clock: Clock) -> None:
        self._api, self._clock = api, clock
        self.tasks = Tasks("Answering a press")

    def answer(self, press: Incoming, toast: Toast | Awaitable[Toast]) -> None:
        self.tasks.start(self._answer(press, toast))

    async def _answer(self, press: Incoming, answer: Toast | Awaitable[Toast]) -> None:
        toast = answer if isinstance(answer, Toast) else await answer
        query = press.update.callback_query
        while query:
            try:
                await self._api.answer_callback_query(
                    query.id, plain(toast.text) or None, toast.is_alert or None
                )
            except BadRequest:
                return  # too old, as is normal after downtime, or answered already
            except (NetworkError, RetryAfter) as error:
                wait = flood_wait(error) if isinstance(error, RetryAfter) else 2 * SECOND
                if self._clock() + wait > press.arrived_at + ANSWERABLE_FOR:
                    raise
                await sleep(wait)
            else:
                metrics.TOAST_DELAY.observe((self._clock() - press.arrived_at) / SECOND)
                return


class TapLimit:
    """Far above any thumb, so that only a script meets it."""

    def __init__(self, clock: Clock) -> None:
        self._taps: TTLCache[int, list[int]] = TTLCache(100_000, TAP_WINDOW, clock)

    def allows(self, user_id: int) -> bool:
        # Changed in place, since storing it anew would put off the end of the window.
        count = self._taps.setdefault(user_id, [0])
        count[0] += 1
        return count[0] <= MOST_TAPS
