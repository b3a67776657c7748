"""One line an event, with no token, and nothing that a player wrote."""

import logging
import re
import traceback
from pathlib import Path

from bot.base import metrics

_TOKEN = re.compile(r"\d+(:|%3A)[\w-]{20,}", re.IGNORECASE)
# Only these are known to keep players' words out of their messages.
_QUOTABLE = ("telegram.error", "storage.")


class _OneLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = f"{self.formatTime(record)} {record.levelname} {record.getMessage()}"
        if record.exc_info and record.exc_info[1]:
            line += f": {describe(record.exc_info[1])}"
        return " ".join(without_token(line).split())


def configure() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLine())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.captureWarnings(True)
    logging.getLogger("bot").setLevel(logging.INFO)
    # It quotes whole updates and replies when it can't parse them.
    logging.getLogger("telegram").setLevel(logging.CRITICAL + 1)


def without_token(text: str) -> str:
    return _TOKEN.sub("<token>", text)


def describe(error: BaseException) -> str:
    name = type(error).__name__
    if type(error).__module__.startswith(_QUOTABLE):
        return without_token(f"{name}: {error}")
    frames = traceback.extract_tb(error.__traceback__)[-5:]
    return f"{name} at " + " > ".join(f"{Path(at.filename).name}:{at.lineno}" for at in frames)


def report(part: str, error: BaseException) -> None:
    metrics.ERRORS.labels(part).inc()
    logging.getLogger("bot").warning("%s failed: %s", part, describe(error))
