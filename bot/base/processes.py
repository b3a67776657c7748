"""Runs work in child processes, for tasks that would hold Python's GIL or might never end.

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
    """The error for a child process that couldn't start, died, ran out of time or was stopped."""


class TooSlow(NoAnswer):
    """The error for a child process that did not answer within its time limit."""


class Child:
    """A child process that answers each request on its standard input with one line of output.

    It is run as `python -m MODULE NICENESS`. It starts at the first request, and is started again
    if it has ended. Only one thread at a time may call `ask`.
    """

    def __init__(self, module: str, niceness: int) -> None:
        self._command = ["-m", module, str(niceness)]
        self._process: Popen[bytes] | None = None
        self._is_stopped = False
        self._starting = Lock()

    def ask(self, request: bytes, timeout_s: float) -> bytes:
        """Send a request to the child process, and block until it answers with one line.

        Raises `NoAnswer` if the child fails. After `timeout_s` the child is killed, and the error
        is `TooSlow`.
        """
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
        """Kill the child, and never start it again. Any thread may call this.

        The thread that calls `ask` should still call `close`, to release the pipes.
        """
        with self._starting:
            self._is_stopped = True
            if process := self._process:
                process.kill()

    def close(self) -> None:
        """Kill the child if it is running, and close its pipes. A later request restarts it."""
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()

    def _start(self) -> Popen[bytes]:
        """Return the running process, starting a new one if there is none."""
        with self._starting:
            if self._is_stopped:
                raise NoAnswer("it was stopped")
            if self._process is None or self._process.returncode is not None:
                self.close()
                self._process = self._spawn()
                # This thread notices a child that ends by itself, so that it leaves no zombie.
                Thread(target=self._process.wait, daemon=True).start()
            return self._process

    def _spawn(self) -> Popen[bytes]:
        """Start the child process, or raise `NoAnswer` if the system can't."""
        try:
            return Popen(
                [sys.executable, *self._command],
                stdin=PIPE,
                stdout=PIPE,
                # From this folder, `-m` finds the same copy of the package as the parent's.
                cwd=Path(__file__).parents[2],
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                # In its own group, the child gets no Ctrl+C, even while it is still starting.
                process_group=0,
            )
        except OSError as error:
            raise NoAnswer(f"it could not start ({error.strerror})") from error
