"""The table of results, printed as Markdown a row at a time."""

import platform
from collections.abc import Sequence
from contextlib import suppress
from math import ceil, inf
from pathlib import Path

import psutil


class Report:
    def __init__(self, is_quick: bool) -> None:
        self.is_quick = is_quick
        self.faults: list[str] = []

    def scaled(self, full: int, quick: int) -> int:
        return quick if self.is_quick else full

    def begin(self) -> None:
        if self.is_quick:
            print("A smoke run: too small and too short to judge the targets by.\n")
        print(
            f"{_machine()}\n\n| Measure | Target | slidebot | Baseline | |\n|---|---|---|---|---|"
        )

    def row(self, measure: str, target: str, figure: str, baseline: str, is_met: bool) -> None:
        verdict = "met" if is_met else "**missed**"
        print(f"| {measure} | {target} | {figure} | {baseline} | {verdict} |", flush=True)

    def require(self, holds: bool, fault: str) -> bool:
        """For what no slow machine excuses. A fault fails the run."""
        if not holds:
            self.faults.append(fault)
        return holds


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[ceil(len(values) * share) - 1] if values else inf


def spread(delays: Sequence[float], decimals: int = 0) -> str:
    """Of delays in milliseconds, where infinity stands for no answer."""
    p50, p99 = (percentile(delays, share) for share in (0.5, 0.99))
    if p99 == inf:
        return f"{delays.count(inf):,} of {len(delays):,} unanswered"
    return f"p50 {p50:,.{decimals}f} ms, p99 {p99:,.{decimals}f} ms"


def _machine() -> str:
    processor = platform.machine()
    with suppress(OSError, IndexError):
        processor = Path("/proc/cpuinfo").read_text().split("model name\t: ")[1].splitlines()[0]
    return (
        f"{processor}, {psutil.cpu_count()} cores, {psutil.virtual_memory().total / 1e9:.0f} GB,"
        f" {platform.system()}, Python {platform.python_version()}, SQLite."
    )
