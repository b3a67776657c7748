"""The benchmarks' table of results, which is printed as Markdown one row at a time."""

import platform
from collections.abc import Sequence
from contextlib import suppress
from math import ceil, inf
from pathlib import Path

import psutil

# Under any load but uploads, the bot's process must stay below this much memory.
MOST_MEGABYTES = 400


class Report:
    """The results of one run: it prints their rows, and collects the faults that fail the run."""

    def __init__(self, is_quick: bool) -> None:
        self.is_quick = is_quick
        self.faults: list[str] = []

    def scaled(self, full: int, quick: int) -> int:
        """Return `quick` in a smoke run, and `full` otherwise."""
        return quick if self.is_quick else full

    def begin(self) -> None:
        """Print a description of the machine, and the table's heading."""
        if self.is_quick:
            print("A smoke run: too small and too short to judge the targets by.\n")
        print(
            f"{_machine()}\n\n| Measure | Target | slidebot | Baseline | |\n|---|---|---|---|---|"
        )

    def row(self, measure: str, target: str, figure: str, baseline: str, is_met: bool) -> None:
        """Print one measurement, with its target, its baseline and whether the target was met."""
        verdict = "met" if is_met else "**missed**"
        print(f"| {measure} | {target} | {figure} | {baseline} | {verdict} |", flush=True)

    def require(self, holds: bool, fault: str) -> bool:
        """Record `fault`, which fails the run, unless `holds` is true, and return `holds`.

        This is for faults that a slow machine doesn't excuse.
        """
        if not holds:
            self.faults.append(fault)
        return holds


def percentile(values: Sequence[float], share: float) -> float:
    """Return the value at or below which `share` of the values lie, or infinity with no values."""
    return sorted(values)[ceil(len(values) * share) - 1] if values else inf


def spread(delays: Sequence[float], decimals: int = 0) -> str:
    """Describe delays in milliseconds by their median and their 99th percentile.

    A delay of infinity stands for no answer. If over 1% are such, the text counts those instead.
    """
    p50, p99 = (percentile(delays, share) for share in (0.5, 0.99))
    if p99 == inf:
        return f"{delays.count(inf):,} of {len(delays):,} unanswered"
    return f"p50 {p50:,.{decimals}f} ms, p99 {p99:,.{decimals}f} ms"


def _machine() -> str:
    """Describe this machine's processor, memory and software in one line."""
    processor = platform.machine()
    with suppress(OSError, IndexError):
        processor = Path("/proc/cpuinfo").read_text().split("model name\t: ")[1].splitlines()[0]
    return (
        f"{processor}, {psutil.cpu_count()} cores, {psutil.virtual_memory().total / 1e9:.0f} GB,"
        f" {platform.system()}, Python {platform.python_version()}, SQLite."
    )
