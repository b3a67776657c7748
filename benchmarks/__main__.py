"""The benchmarks' command, which measures the real bot beside a simple "textbook" bot.

Each runs as a process, against a stand-in for Telegram. The exit status is 1 after a lost move, a
wrong board, a flood limit or unbounded memory. Timings depend on the machine, so a missed target
for time is shown but never fails the run.
"""

import argparse
import asyncio
import gc
import os
import subprocess
import sys
from pathlib import Path

from benchmarks import (
    crowds,
    drawing,
    growth,
    live,
    memory,
    moves,
    newgame,
    overload,
    phone,
    queries,
    release,
    tables,
    toasts,
    uploads,
    worst,
)
from benchmarks.report import Report

PARTS = {
    "drawing": drawing.run,
    "moves": moves.run,
    "toasts": toasts.run,
    "queries": queries.run,
    "newgame": newgame.run,
    "overload": overload.run,
    "uploads": uploads.run,
    "memory": memory.run,
    "growth": growth.run,
    "tables": tables.run,
    "live": live.run,
    "crowds": crowds.run,
    "worst": worst.run,
    "release": release.run,
    "phone": phone.run,
}
EVERYTHING = [*PARTS, "solver"]


def main() -> int:
    """Run the chosen benchmarks, print their results, and return the exit status."""
    options = _options()
    chosen, report = options.parts or EVERYTHING, Report(options.quick)
    # Checking each call against the Bot API's spec would slow the stand-in.
    os.environ.pop("BOT_API_SPEC", None)
    if parts := [run for name, run in PARTS.items() if name in chosen]:
        # A full collection stops the stand-in for 0.2 s, which would be read as the bot's delay.
        gc.set_threshold(700, 10, 1_000_000)
        report.begin()
        for run in parts:
            asyncio.run(run(report))
            gc.collect()
        print(flush=True)
    if "solver" in chosen:
        arguments = ["--quick"] if options.quick else []
        if options.data:
            arguments += ["--data", options.data]
        solver = subprocess.run([sys.executable, "-m", "benchmarks.solver", *arguments])
        report.require(solver.returncode == 0, "solver: see above")
    for fault in report.faults:
        print(f"FAILED {fault}", file=sys.stderr)
    return 1 if report.faults else 0


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    names = ", ".join(EVERYTHING)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{names}; by default, all")
    parser.add_argument("--data", type=Path, metavar="DIR", help="the solver's published boards")
    parser.add_argument("--quick", action="store_true", help="a short smoke run")
    options = parser.parse_intermixed_args()
    if unknown := set(options.parts) - set(EVERYTHING):
        parser.error(f"no part is called {min(unknown)}: choose from {names}")
    return options


if __name__ == "__main__":
    sys.exit(main())
