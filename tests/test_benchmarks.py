"""The benchmarks are not run with the tests, so a rename in the source could break them unseen."""

import pkgutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.mark.slow
def test_every_benchmark_can_be_imported():
    names = [each.name for each in pkgutil.iter_modules([ROOT / "benchmarks"], "benchmarks.")]
    command = [sys.executable, "-c", f"import {', '.join(names)}"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert "benchmarks.live" in names
    assert (result.returncode, result.stderr) == (0, "")
