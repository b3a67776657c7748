"""Running a bot as a separate process, and measuring its CPU and memory."""

import asyncio
import os
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).parent.parent
SAMPLE_EVERY_S = 0.1


class Process:
    """A running bot's process, whose CPU and memory can be read."""

    def __init__(self, pid: int) -> None:
        self._process = psutil.Process(pid)
        self._sampled_peak = 0.0

    @property
    def cpu_ms(self) -> float:
        """Return the CPU milliseconds that all the process's threads have used so far.

        Solver processes are left out, since they work only once for each game or hint.
        """
        return sum(self._process.cpu_times()[:2]) * 1000

    @property
    def is_listening(self) -> bool:
        return any(each.status == psutil.CONN_LISTEN for each in self._process.net_connections())

    @property
    def megabytes(self) -> float:
        """Return the process's resident memory."""
        return self._process.memory_info().rss / 1e6

    @property
    def children_megabytes(self) -> float:
        """Return the total resident memory of the process's descendants."""
        total = 0
        for child in self._process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                total += child.memory_info().rss
        return total / 1e6

    @property
    def peak_megabytes(self) -> float:
        """Return the most resident memory that the process has had.

        Linux keeps the true peak. Elsewhere, a brief peak may fall between samples.
        """
        with suppress(OSError):
            status = Path(f"/proc/{self._process.pid}/status").read_text()
            return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6
        return self._sampled_peak

    async def sample(self) -> None:
        """Track the process's peak memory by sampling it, until the process ends."""
        with suppress(psutil.NoSuchProcess):
            while True:
                self._sampled_peak = max(self._sampled_peak, self.megabytes)
                await asyncio.sleep(SAMPLE_EVERY_S)

    def end(self) -> None:
        """Kill the process and its descendants."""
        with suppress(psutil.NoSuchProcess):
            for each in (*self._process.children(recursive=True), self._process):
                with suppress(psutil.NoSuchProcess):
                    each.kill()


@asynccontextmanager
async def launched(module: list[str], folder: Path, **settings: str) -> AsyncIterator[Process]:
    """Run a Python module as a process for the length of a `with` block, and yield the process.

    It runs in `folder` and is given only `settings`, so it can't pick up a real token, proxy or
    .env.
    """
    environment = {"PATH": os.environ["PATH"], "PYTHONPATH": str(ROOT), **settings}
    with (folder / "log").open("w") as log:
        child = await asyncio.create_subprocess_exec(
            sys.executable, "-m", *module, cwd=folder, env=environment, stdout=log,
            stderr=subprocess.STDOUT,
        )  # fmt: skip
    process = Process(child.pid)
    sampling = asyncio.create_task(process.sample())
    try:
        yield process
    except Exception as error:
        error.add_note(f"The bot's log ends:\n{(folder / 'log').read_text()[-2000:]}")
        raise
    finally:
        sampling.cancel()
        process.end()
        await child.wait()
