"""A benchmark of the CPU for a stored slide and a drawn move, compared with the last release.

Both bots run at once and are measured by turns, so that a change in the machine's speed affects
both alike. The last release's source comes from git's history.
"""

import asyncio
import sqlite3
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass
from pathlib import Path
from shutil import unpack_archive
from statistics import median

from benchmarks.moves import CHATS, cpu_per_move
from benchmarks.pages import Page, phones_on, slide_at_random
from benchmarks.players import Player
from benchmarks.process import ROOT
from benchmarks.report import Report
from benchmarks.stage import Stage, staged, wait_for
from bot.puzzle.notation import read_board

RELEASE, COMMIT = "1.1.0", "b42533ccdf3703d61e7b6a5c3b97c508a57df208"
PAGES, SLIDES_EACH = 100, 5
MOST_SLOWER = 1.15


@dataclass(frozen=True)
class Bot:
    """A running bot, with players who tap in its chats and pages that slide in its app."""

    stage: Stage
    players: list[Player]
    pages: list[Page]


async def run(report: Report) -> None:
    """Report the CPU for a stored slide and for a drawn move, in this source and the release's."""
    turns, seconds = report.scaled(5, 1), report.scaled(5, 2)
    async with AsyncExitStack() as stack:
        old = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        archive: list[str | Path] = ["git", "-C", ROOT, "archive", "-o", old / "source.tar", COMMIT]
        if await (await asyncio.create_subprocess_exec(*archive)).wait():
            report.require(False, f"release: git's history here lacks {RELEASE}")
            return
        unpack_archive(old / "source.tar", old)
        bots = [await stack.enter_async_context(_running(source)) for source in (ROOT, old)]
        moves = [[await cpu_per_move(b.stage, b.players, 4) for b in bots] for _ in range(turns)]
        slides = [[await _cpu_per_slide(each, seconds) for each in bots] for _ in range(turns)]
        for bot in bots:
            stored = _boards(bot.stage)
            expected = [str(each.board) for each in (*bot.players, *bot.pages)]
            report.require(stored == expected, "release: a game lacks a move")
    for title, figures in (("a stored slide", slides), ("a drawn move", moves)):
        ours, theirs = map(median, zip(*figures, strict=True))
        report.row(
            f"CPU for {title}",
            "within 15% of the baseline's",
            f"{ours:.2f} ms ({ours / theirs - 1:+.0%})",
            f"{RELEASE}: {theirs:.2f} ms",
            ours <= MOST_SLOWER * theirs,
        )


@asynccontextmanager
async def _running(source: Path) -> AsyncIterator[Bot]:
    """Run the bot from the folder `source`, let it create its own database, and start its games."""
    async with staged(has_app=True) as stage:
        await stage.start_slidebot(PYTHONPATH=str(source), DATA_DIR="own")
        people = [stage.newcomer() for _ in range(CHATS + PAGES)]
        for user, chat in people:
            await stage.ask(user, chat, "newgame", "3 hard harbour")
        # Wait until the bot has replaced each shuffle animation with the board's picture.
        await asyncio.sleep(8)
        boards = map(read_board, _boards(stage)[:CHATS])
        players = [Player(*each, board) for each, board in zip(people, boards, strict=False)]
        async with phones_on(stage) as phones:
            yield Bot(stage, players, [await phones.open(user, "") for user, _ in people[CHATS:]])


def _boards(stage: Stage) -> list[str]:
    """Return every game's board, by SQL that suits the tables of both versions."""
    with closing(sqlite3.connect(stage.folder / "own" / "slidebot.db")) as database:
        return [board for (board,) in database.execute("SELECT board FROM games ORDER BY id")]


async def _cpu_per_slide(bot: Bot, seconds: int) -> float:
    """Slide on every page for some seconds, and return the bot's CPU milliseconds for a slide."""
    cpu_ms, earlier = bot.stage.bot.cpu_ms, sum(len(page.made) for page in bot.pages)
    await slide_at_random(bot.pages, PAGES * SLIDES_EACH, seconds)
    await wait_for(lambda: all(page.is_saved for page in bot.pages), 60)
    cpu_ms = bot.stage.bot.cpu_ms - cpu_ms
    # Wait for this bot to redraw the boards in their chats, which it does some seconds after the
    # last slide. Otherwise that work would run while the other bot is being measured.
    await asyncio.sleep(7)
    return cpu_ms / (sum(len(page.made) for page in bot.pages) - earlier)
