"""Simulated players who tap in chats, each remembering what their board should have become."""

import asyncio
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC
from math import inf
from random import Random

from benchmarks import photo
from benchmarks.stage import Stage, wait_for
from benchmarks.textbook import ARROW_KEYS, KEYBOARD
from bot import play
from bot.chat.messages.follow import follow_changes
from bot.demo.model import Chat, Content, Message, Press, User
from bot.pictures.gallery import Gallery
from bot.play.act import Context, act_in
from bot.play.games import lifecycle
from bot.play.games.deals import DealtPicture, GameOptions
from bot.puzzle.board import Board
from bot.puzzle.notation import read_board
from storage.transaction import Transaction

ANSWERABLE_S = 15


@dataclass(eq=False)
class Player:
    """A simulated player, with the taps that they made and the board that should result."""

    user: User
    chat: Chat
    board: Board
    game_id: int = 0
    earlier_moves: int = 0
    taps: list[Press] = field(default_factory=list)

    @property
    def message(self) -> Message:
        """Return the message that shows the player's board."""
        return self.chat.from_bot[0]

    def tap(self, stage: Stage, rng: Random) -> Press:
        """Tap a random arrow that doesn't win, on whatever keyboard is showing, however old."""
        boards = {way: self.board.play(way) for way in ARROW_KEYS if self.board.tile_for(way)}
        arrow = rng.choice([way for way, board in boards.items() if not board.is_solved])
        self.board = boards[arrow]
        self.taps.append(stage.telegram.tap(self.user, self.message, ARROW_KEYS[arrow]))
        return self.taps[-1]


def deal(stage: Stage, sizes: Sequence[int], *, groups: int = 0) -> list[Player]:
    """Store a game of each of `sizes`, each on its own photo, and return their players.

    The first `groups` games are in groups. The bot posts the boards when it starts.
    """
    with stage.database.transaction(writes=True) as tx:
        players = [
            _deal_one(tx, stage, size, in_group=number < groups)
            for number, size in enumerate(sizes)
        ]
        follow_changes(tx, stage.telegram.clock())
    return players


def _deal_one(tx: Transaction, stage: Stage, size: int, in_group: bool) -> Player:
    """Store a new player, their chat and a hard game for them, and return the player."""
    user, chat = stage.newcomer(in_group)
    row = tx.change(play.ensure_chat(tx, chat.id, in_group, "en", True), shows_shuffle=False)
    context = Context(
        tx=tx,
        now=stage.telegram.clock(),
        zone=UTC,
        rng=Random(user.id),
        gallery=Gallery([]),
        signing_key=b"",
    )
    player = play.ensure_player(context, row.id if in_group else None, user.id, user.first_name)
    act = act_in(context, row, player=player)
    square = photo.square(len(stage.telegram.chats))
    picture = DealtPicture(square, "upload", poster=player.telegram_id)
    game = lifecycle.replace_game(act, picture, GameOptions(size=size, level="hard"))
    return Player(user, chat, read_board(game.board), game.id)


async def start_slidebot(stage: Stage, players: Sequence[Player]) -> None:
    """Start the bot, and wait for every board to be posted."""
    await stage.start_slidebot()
    patience = 30 + len(players) / 10
    if not await wait_for(lambda: all(each.chat.messages for each in players), patience, 0.5):
        raise TimeoutError("Some boards were never posted.")


async def start_textbook(stage: Stage, count: int, size: int = 3) -> list[Player]:
    """Start the textbook bot, and return `count` players who each have a board to tap.

    The boards are posted on the bot's behalf, because drawing them all would take longer than the
    measurement.
    """
    telegram = stage.telegram
    await stage.start_textbook(size)
    file = telegram.files.add("photo", photo.square())
    content = Content(file=file, keyboard=KEYBOARD.to_dict()["inline_keyboard"])
    players = [Player(*stage.newcomer(), Board.solved(size)) for _ in range(count)]
    for player in players:
        telegram.post(telegram.bot, player.chat, content)
    return players


async def tap_at_random(
    stage: Stage, players: Sequence[Player], rate: float, seconds: float
) -> list[Press]:
    """Make random players tap at random times, at `rate` a second in all, and return the taps.

    Taps never wait for the bot, so a backlog shows as delay.
    """
    rng, start, taps = Random(len(stage.telegram.presses)), time.monotonic(), []
    for at in sorted(rng.uniform(0, seconds) for _ in range(round(rate * seconds))):
        await asyncio.sleep(start + at - time.monotonic())
        taps.append(rng.choice(players).tap(stage, rng))
    return taps


async def toast_delays(taps: Iterable[Press], patience: float = ANSWERABLE_S) -> list[float]:
    """Return the milliseconds from each tap to its answer, or infinity where none came in time."""
    taps = list(taps)
    await wait_for(lambda: all(tap.answer for tap in reversed(taps)), patience)
    return [tap.answer.at - tap.at if tap.answer else inf for tap in taps]
