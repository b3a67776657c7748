"""Decoding picture files in a child process, under a time limit.

The child is run as `python -m bot.pictures.decoder NICENESS`. A request is a line with the seconds
that the child may live and the file's size, followed by the file. The answer is a line of JSON with
the file's flaw and its stored square in base64. One of the two is null.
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
# The child ends by itself this many seconds after its last request's time limit.
_IDLE_S = 10

log = logging.getLogger(__name__)


class Decoder:
    """A child process that converts picture files to the bot's square JPEGs, under a time limit.

    It decodes one file at a time, because a large one takes hundreds of megabytes.
    """

    def __init__(self, limit_s: float) -> None:
        self._limit_s = limit_s
        self._child = Child("bot.pictures.decoder", _NICENESS)
        self._lock = Lock()

    def to_square(self, data: bytes) -> bytes:
        """Convert a picture file to the bot's square JPEG, in the child process.

        An unusable file raises `BadPicture`. The call blocks, and any thread may make it.
        """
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
    """Convert each picture file on standard input, and print the result or why it failed."""
    # Pillow's warnings about players' files don't belong in the log.
    warnings.simplefilter("ignore")
    if sys.platform != "win32":
        # If the parent has gone, writing to it ends this process with no traceback.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.nice(niceness)
    for line in sys.stdin.buffer:
        seconds, size = map(int, line.split())
        if sys.platform != "win32":
            # The alarm ends a decoder that is idle, or still at work after the bot was killed.
            signal.alarm(seconds)
        print(json.dumps(_answer(sys.stdin.buffer.read(size))), flush=True)


def _answer(data: bytes) -> tuple[Flaw | None, str | None]:
    """Convert a picture file to a square JPEG, and return the reply for the parent process.

    The reply is `(None, the JPEG in base64)`, or `(the reason, None)` if the file is unusable.
    """
    try:
        return None, b64encode(to_square(data)).decode()
    except BadPicture as refusal:
        return refusal.reason, None


if __name__ == "__main__":
    main(int(sys.argv[1]))
