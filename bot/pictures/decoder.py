"""Decodes files in a child process, under a time limit: `python -m bot.pictures.decoder NICENESS`.

In come a line with the seconds to live and a file's size, and then the file. Out goes a line of
JSON: the file's flaw, and its square in base64. One of the two is null.
"""

import json
import logging
import os
import signal
import sys
import warnings
from base64 import b64decode, b64encode
from threading import Lock

from bot.base.processes import Child, NoAnswer, TooSlow
from bot.pictures.intake import BadPicture, Flaw, to_square

_NICENESS = 10
_IDLE_S = 10

log = logging.getLogger(__name__)


class Decoder:
    """One file at a time, since a large one takes hundreds of megabytes."""

    def __init__(self, limit_s: float) -> None:
        self._limit_s = limit_s
        self._child = Child("bot.pictures.decoder", _NICENESS)
        self._lock = Lock()

    def to_square(self, data: bytes) -> bytes:
        """Like `intake.to_square`. It blocks, and any thread may call it."""
        request = b"%d %d\n%b" % (self._limit_s + _IDLE_S, len(data), data)
        try:
            with self._lock:
                flaw, square = json.loads(self._child.ask(request, self._limit_s))
        except TooSlow:
            raise BadPicture(Flaw.TOO_SLOW) from None
        except NoAnswer as error:
            log.warning("The picture decoder failed: %s", error)
            raise BadPicture(Flaw.DECODER_FAILED) from None
        if flaw:
            raise BadPicture(Flaw(flaw))
        return b64decode(square)


def main(niceness: int) -> None:
    warnings.simplefilter("ignore")  # Pillow's remarks on players' files don't belong in the log.
    if sys.platform != "win32":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # With the parent gone, end quietly.
        os.nice(niceness)
    for line in sys.stdin.buffer:
        seconds, size = map(int, line.split())
        if sys.platform != "win32":
            # The alarm ends a decoder that is idle, or still at work after the bot was killed.
            signal.alarm(seconds)
        print(json.dumps(_answer(sys.stdin.buffer.read(size))), flush=True)


def _answer(data: bytes) -> tuple[Flaw | None, str | None]:
    try:
        return None, b64encode(to_square(data)).decode()
    except BadPicture as refusal:
        return refusal.reason, None


if __name__ == "__main__":
    main(int(sys.argv[1]))
