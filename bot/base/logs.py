"""Sets up logging that writes one line per event, and omits the bot token and players' text."""

import logging
import re
import traceback
from pathlib import Path

from bot.base import metrics

_TOKEN = re.compile(r"\d+(:|%3A)[\w-]{20,}", re.IGNORECASE)
# Only exceptions from these modules are known to keep players' words out of their messages.
_QUOTABLE = ("telegram.error", "storage.")


class _OneLine(logging.Formatter):
    """A log formatter that puts a record and its exception on one line, and hides the token."""

    def format(self, record: logging.LogRecord) -> str:
        line = f"{self.formatTime(record)} {record.levelname} {record.getMessage()}"
        if record.exc_info and record.exc_info[1]:
            line += f": {describe(record.exc_info[1])}"
        return " ".join(without_token(line).split())


def configure() -> None:
    """Send the log to standard error: the bot's own events, and the libraries' warnings."""
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLine())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.captureWarnings(True)
    logging.getLogger("bot").setLevel(logging.INFO)
    # Silence python-telegram-bot, which logs whole updates and replies that it can't parse.
    logging.getLogger("telegram").setLevel(logging.CRITICAL + 1)


def without_token(text: str) -> str:
    """Replace anything that looks like a bot token with "<token>"."""
    return _TOKEN.sub("<token>", text)


def describe(error: BaseException) -> str:
    """Return a description of an exception that is safe to log.

    Most exceptions' messages could quote a player, so only the type and the last few frames are
    given.
    """
    name = type(error).__name__
    if type(error).__module__.startswith(_QUOTABLE):
        return without_token(f"{name}: {error}")
    frames = traceback.extract_tb(error.__traceback__)[-5:]
    return f"{name} at " + " > ".join(f"{Path(at.filename).name}:{at.lineno}" for at in frames)


def report(part: str, error: BaseException) -> None:
    """Log an error and count it in the metrics, labelled with `part`, the component that failed."""
    metrics.ERRORS.labels(part).inc()
    logging.getLogger("bot").warning("%s failed: %s", part, describe(error))
