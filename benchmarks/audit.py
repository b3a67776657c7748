"""The checks that follow any load: every move kept, every board right, and no flood limit met."""

import asyncio
import re
import time
from collections.abc import Sequence

from benchmarks.players import Player
from benchmarks.report import Report
from benchmarks.stage import Stage, wait_for
from bot.demo.model import Content
from storage import queries
from storage.schema import Deal, Game
from storage.transaction import Transaction
from tests.support import pixels

# The bot is taken to be stuck after this many seconds with no progress.
QUIET_S = 15


def moves_shown(content: Content) -> int:
    """Return the number of moves that a board's caption shows, or 0 if it shows none."""
    found = re.search(r"(\d+) moves?", content.text)
    return int(found[1]) if found else 0


async def caught_up(stage: Stage, players: Sequence[Player]) -> float:
    """Wait for every caption to show its player's last move, and return the seconds that took.

    The wait lasts as long as the bot makes progress, so that a slow bot is not taken for a wrong
    one.
    """
    began, behind = time.monotonic(), list(players)
    updates = stage.telegram.updates
    while oldest := updates.pending[:1]:
        if not await wait_for(lambda: updates.pending[:1] != oldest, QUIET_S):
            break
    while behind and await wait_for(lambda: any(map(_is_drawn, behind)), QUIET_S):
        behind[:] = [player for player in behind if not _is_drawn(player)]
        await asyncio.sleep(0.1)
    return time.monotonic() - began


async def audit(report: Report, part: str, stage: Stage, players: Sequence[Player]) -> bool:
    """Check that every move was stored and drawn within Telegram's limits.

    The result is True if all is well. Each failure is recorded in `report` under the name `part`.
    """
    await caught_up(stage, players)
    with stage.database.transaction(writes=False) as tx:
        lost = sum(not _is_stored(tx, player) for player in players)
        wrong = sum(not _is_pictured(tx, player) for player in players)
    # A call that Telegram holds is a flood wait too, only a shorter one.
    throttled, violations = stage.telegram.throttled, stage.telegram.violations
    checks = [
        report.require(not lost, f"{part}: {lost} games lack a move, or have one too many"),
        report.require(not wrong, f"{part}: {wrong} boards show the wrong position"),
        report.require(not throttled, f"{part}: {len(throttled)} calls met a flood limit"),
        report.require(not violations, f"{part}: Telegram's rules were broken: {violations[:3]}"),
    ]
    return all(checks)


def picture_hash(tx: Transaction, player: Player) -> str:
    """Return the hash of the picture in a player's game."""
    return tx.get(Deal, tx.get(Game, player.game_id).deal_id).picture_hash


def _moves(player: Player) -> int:
    """Return how many moves a simulated player has made in their game."""
    return player.earlier_moves + len(player.taps)


def _is_drawn(player: Player) -> bool:
    """Tell whether a board's caption shows all of its player's moves."""
    return moves_shown(player.message.content) == _moves(player)


def _is_stored(tx: Transaction, player: Player) -> bool:
    """Tell whether the database holds the board and the count of moves that the player expects."""
    game = tx.get(Game, player.game_id)
    return (game.board, game.moves) == (str(player.board), _moves(player))


def _is_pictured(tx: Transaction, player: Player) -> bool:
    """Tell whether a board's message shows the position that its player expects.

    The position is read from the pixels. If the stand-in has dropped the file to save memory, only
    the caption is checked.
    """
    file = player.message.file
    if file is None or not _is_drawn(player):
        return False
    if not file.data:
        return True
    square = queries.square(tx, picture_hash(tx, player))
    try:
        return bool(pixels.read_board(file.data, square, player.board.size) == player.board)
    except AssertionError:
        return False
