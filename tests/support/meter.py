"""Counts the work that SQLite does for the bot, which unlike a timing is the same in every run."""

import sys
import threading
from collections import Counter
from contextlib import contextmanager

import sqlalchemy as sa

# SQLite reports its progress after this many steps. Scanning one row takes about five steps.
STEPS_A_REPORT = 50


class Meter:
    """The rows that the bot's threads have fetched, and the steps that SQLite has taken for them.

    Work done inside one of the functions `apart` is left out of `rows` and `steps`. Its rows are
    counted in `rows_in`, under the function's name.
    """

    def __init__(self, apart):
        self._apart = {function.__code__: function.__name__ for function in apart}
        self._inside, self._sql = None, ""
        self.reset()

    def reset(self):
        self.rows = self.steps = 0
        self.rows_in, self._by_statement = Counter(), Counter()

    @property
    def heaviest(self):
        """Return the end of the statement that has taken the most steps."""
        return [" ".join(sql.split())[-250:] for sql, _ in self._by_statement.most_common(1)]

    def attach(self, connection, *_):
        is_bots = threading.current_thread().name.startswith("database")
        connection.set_trace_callback(self._on_statement if is_bots else None)
        connection.set_progress_handler(self._on_progress if is_bots else None, STEPS_A_REPORT)
        connection.row_factory = self._on_row if is_bots else None

    def _on_statement(self, sql):
        frame, self._inside, self._sql = sys._getframe(), None, sql
        while (frame := frame.f_back) and not self._inside:
            self._inside = self._apart.get(frame.f_code)

    def _on_progress(self):
        if not self._inside:
            self.steps += STEPS_A_REPORT
            self._by_statement[self._sql] += 1

    def _on_row(self, cursor, row):
        if self._inside:
            self.rows_in[self._inside] += 1
        else:
            self.rows += 1
        return row


@contextmanager
def metered(*apart):
    """Yield a `Meter` of the bot's work on SQLite in this block."""
    meter = Meter(apart)
    sa.event.listen(sa.Pool, "checkout", meter.attach)
    try:
        yield meter
    finally:
        sa.event.remove(sa.Pool, "checkout", meter.attach)
