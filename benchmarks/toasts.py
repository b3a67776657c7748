"""A benchmark of the time from tap to toast in 200 chats, with and without hints and photos."""

import asyncio
from collections.abc import Sequence
from math import inf

from benchmarks import photo
from benchmarks.audit import audit
from benchmarks.players import (
    Player,
    deal,
    start_slidebot,
    start_textbook,
    tap_at_random,
    toast_delays,
)
from benchmarks.report import Report, percentile, spread
from benchmarks.stage import Stage, staged, wait_for
from bot.demo.model import Chat, Press
from bot.puzzle.board import SIZES
from storage.schema import Chat as ChatRow
from storage.schema import Game

CHATS = 200
RATE = 40
HEAVY_EVERY_S = 2
# The textbook bot is so far behind after this long that a longer run would show nothing new.
TEXTBOOK_S = 5


def deal_crowd(stage: Stage) -> list[Player]:
    """Store games for a crowd of chats, a quarter of them groups, and return the players.

    Each board size is used equally often.
    """
    return deal(stage, SIZES * (CHATS // len(SIZES)), groups=CHATS // 4)


async def run(report: Report) -> None:
    """Report the toasts' delays on a busy day, and then beside hints and uploads of photos."""
    seconds, file = report.scaled(30, 4), photo.camera_file((4000, 3000), "JPEG", quality=92)
    async with staged() as stage:
        players, stuck = deal_crowd(stage), deal(stage, [6] * (seconds // HEAVY_EVERY_S))
        await start_slidebot(stage, players + stuck)
        stage.slow_down_edits()
        plain = await toast_delays(await tap_at_random(stage, players, RATE, seconds))
        taps, hints, senders = await asyncio.gather(
            tap_at_random(stage, players, RATE / 2, seconds),
            _ask_for_hints(stage, stuck),
            _send_photos(stage, file, seconds),
        )
        mixed, hinted = await toast_delays(taps), await toast_delays(hints)
        dealt = await wait_for(lambda: all(map(has_game, senders)), 30)
        is_sound = await audit(report, "toasts", stage, players)
    report.row(
        f"Tap to toast: {CHATS} chats, {RATE} taps a second, edits taking 300 ms",
        "p99 under 150 ms, all answered, no 429",
        f"{spread(plain)}, {plain.count(inf)} unanswered",
        f"textbook: {await textbook_toasts(report, RATE)}",
        is_sound and inf not in plain and percentile(plain, 0.99) < 150,
    )
    report.row(
        "Half that rate, with a 6×6 hint and a 12-megapixel photo every 2 s",
        "p99 under 250 ms",
        f"{spread(mixed)}; the hints themselves: {spread(hinted)}"
        + ("" if dealt else "; some photos were not dealt"),
        f"textbook, with no hints: {await textbook_toasts(report, RATE / 2, file)}",
        dealt and is_sound and percentile(mixed, 0.99) < 250,
    )


async def textbook_toasts(report: Report, rate: float, file: bytes | None = None) -> str:
    """Measure the baseline bot's toasts at `rate` taps a second, and describe their delays.

    If `file` is given, it is sent as a photo at intervals meanwhile.
    """
    seconds, patience = report.scaled(TEXTBOOK_S, 1), report.scaled(10, 1)
    async with staged() as stage:
        players = await start_textbook(stage, CHATS)
        stage.slow_down_edits()
        taps, _ = await asyncio.gather(
            tap_at_random(stage, players, rate, seconds),
            _send_photos(stage, file or b"", seconds if file else 0),
        )
        return f"{spread(await toast_delays(taps, patience))} {patience} s after {seconds} s of it"


def send_file(stage: Stage, file: bytes) -> Chat:
    """Send a file to the bot from a new user, and return that user's chat."""
    user, chat = stage.newcomer()
    stage.telegram.send_file(user, chat, file, "picture")
    return chat


def has_game(chat: Chat) -> bool:
    """Tell whether the bot has posted a picture in a chat, which shows that a game was dealt."""
    return any(message.is_from_a_bot and message.file for message in chat.messages.values())


async def _ask_for_hints(stage: Stage, players: Sequence[Player]) -> list[Press]:
    """Have each player in turn ask for a hint, and return the presses that asked."""
    with stage.database.transaction(writes=True) as tx:
        for player in players:
            # Take hints from the solver, because the coach's use too little CPU to measure.
            tx.change(tx.get(ChatRow, tx.get(Game, player.game_id).chat_id), hints="shortest")
    # A player's first tap only tells them what a hint costs.
    for player in players:
        stage.telegram.tap(player.user, player.message, "💡")
    await asyncio.sleep(1)
    presses = []
    for player in players:
        presses.append(stage.telegram.tap(player.user, player.message, "💡"))
        await asyncio.sleep(HEAVY_EVERY_S)
    return presses


async def _send_photos(stage: Stage, file: bytes, seconds: int) -> list[Chat]:
    """Send `file` from a new user at intervals for `seconds`, and return those users' chats."""
    chats = []
    for _ in range(seconds // HEAVY_EVERY_S):
        chats.append(send_file(stage, file))
        await asyncio.sleep(HEAVY_EVERY_S)
    return chats
