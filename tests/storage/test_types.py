"""mypy catches a misspelt column, status or kind."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

HEADING = """
from bot.chat import button_data
from storage import jobs, outbox
from storage.schema import Game
from storage.transaction import NULL, Transaction

def use(tx: Transaction, game: Game) -> None:
    tx.change(game, status="won", moves=3)
    tx.find(Game, status="won")
    tx.find(Game, id=game.contest_id, score=NULL)
    outbox.mark_stale(tx, "board", 1, 0)
"""
MISTAKES = [
    'tx.change(game, status="wonn")',
    'tx.change(game, moves="three")',
    'tx.find(Game, stauts="won")',
    'tx.all(Game, status="wonn")',
    'tx.lock(Game, id="1")',
    "tx.remove(Game, game_id=1)",
    "tx.find(Game, moves=NULL)",
    "tx.change(game, score=NULL)",
    'outbox.mark_stale(tx, "baord", 1, 0)',
    'jobs.request(tx, "parr", 1, 0)',
    'button_data.Top("weak")',
]


@pytest.mark.slow
def test_each_mistake_is_an_error_and_nothing_else_is(tmp_path):
    script = tmp_path / "mistakes.py"
    script.write_text(HEADING + "".join(f"    {line}\n" for line in MISTAKES))
    command = [sys.executable, "-m", "mypy", script]
    found = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    lines = script.read_text().splitlines()
    numbers = re.findall(r":(\d+): error", found.stdout)
    assert [lines[int(number) - 1].strip() for number in numbers] == MISTAKES
