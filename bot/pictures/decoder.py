"""Decoding picture files in a child process, under a time limit.

The child is run as `python -m bot.pictures.decoder NICENESS`. A request is a line with the seconds
that the child may live, the file's size and the position of the square, followed by the file. The
answer is a line of JSON with the file's flaw and its cuts. One of the two is null.
"""

import logging
import os
import signal
import sys
import warnings
from threading import Lock

import msgspec

from bot.base.processes import Child, NoAnswer, TooSlow
from bot.pictures.intake import BadPicture, Cuts, Flaw, cut

_Answer = tuple[Flaw | None, Cuts | None]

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

    def cut(self, data: bytes, position: float | None) -> Cuts:
        """Cut squares from a picture file as `intake.cut` does, in the child process.

        An unusable file raises `BadPicture`. The call blocks, and any thread may make it.
        """
        request = (
            msgspec.json.encode((int(self._limit_s + _IDLE_S), len(data), position)) + b"\n" + data
        )
        try:
            with self._lock:
                flaw, cuts = msgspec.json.decode(
                    self._child.ask(request, self._limit_s), type=_Answer
                )
        except TooSlow:
            raise BadPicture(Flaw.TOO_SLOW) from None
        except NoAnswer as error:
            log.warning("The picture decoder failed: %s", error)
            raise BadPicture(Flaw.DECODER_FAILED) from None
        if cuts is None:
            raise BadPicture(flaw or Flaw.DECODER_FAILED)
        return cuts


def main(niceness: int) -> None:
    """Convert each picture file on standard input, and print the result or why it failed."""
    # Pillow's warnings about players' files don't belong in the log.
    warnings.simplefilter("ignore")
    if sys.platform != "win32":
        # If the parent has gone, writing to it ends this process with no traceback.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.nice(niceness)
    for line in sys.stdin.buffer:
        seconds, size, position = msgspec.json.decode(line)
        if sys.platform != "win32":
            # The alarm ends a decoder that is idle, or still at work after the bot was killed.
            signal.alarm(seconds)
        print(
            msgspec.json.encode(_answer(sys.stdin.buffer.read(size), position)).decode(), flush=True
        )


def _answer(data: bytes, position: float | None) -> _Answer:
    """Cut a picture file, and return the reply for the parent process."""
    try:
        return None, cut(data, position)
    except BadPicture as refusal:
        return refusal.reason, None


if __name__ == "__main__":
    main(int(sys.argv[1]))
