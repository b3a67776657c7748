"""Child processes, for work that would hold the interpreter's lock or might never end.

The pools of `multiprocessing`, and those built on it, would import the whole bot into each child,
and leave it running if the bot were killed.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE, Popen
from threading import Lock, Thread, Timer


class NoAnswer(RuntimeError):
    """The child could not start, died, ran out of time or was stopped."""


class TooSlow(NoAnswer):
    pass


class Child:
    """`python -m MODULE NICENESS`, which answers each request on its input with one line.

    It starts at the first request, and again once it has ended. One thread at a time may ask.
    """

    def __init__(self, module: str, niceness: int) -> None:
        self._command = ["-m", module, str(niceness)]
        self._process: Popen[bytes] | None = None
        self._is_stopped = False
        self._starting = Lock()

    def ask(self, request: bytes, timeout_s: float) -> bytes:
        process = self._start()
        assert process.stdin and process.stdout
        failure = NoAnswer("it died")

        def time_out() -> None:
            nonlocal failure
            failure = TooSlow("it ran out of time")
            process.kill()

        deadline = Timer(timeout_s, time_out)
        deadline.daemon = True
        deadline.start()
        try:
            with suppress(OSError):
                process.stdin.write(request)
                process.stdin.flush()
                if (answer := process.stdout.readline()).endswith(b"\n"):
                    return answer
        finally:
            deadline.cancel()
        self.close()
        raise failure

    def stop(self) -> None:
        """For good, and from any thread. Whoever asks should still `close`."""
        with self._starting:
            self._is_stopped = True
            if process := self._process:
                process.kill()

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()

    def _start(self) -> Popen[bytes]:
        with self._starting:
            if self._is_stopped:
                raise NoAnswer("it was stopped")
            if self._process is None or self._process.returncode is not None:
                self.close()
                self._process = self._spawn()
                # A child that ends by itself is noticed, and leaves no zombie.
                Thread(target=self._process.wait, daemon=True).start()
            return self._process

    def _spawn(self) -> Popen[bytes]:
        try:
            return Popen(
                [sys.executable, *self._command],
                stdin=PIPE,
                stdout=PIPE,
                cwd=Path(__file__).parents[2],  # So that `-m` finds this very copy of the package.
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                process_group=0,  # Out of reach of Ctrl-C, even before it can ignore that.
            )
        except OSError as error:
            raise NoAnswer(f"it could not start ({error.strerror})") from error
