"""The real bot and a real database, talking over HTTP to the strict stand-in, in virtual time.

Tests take the fixtures `chat` (Fox's private chat), `group` (Fox is its admin) or `world`:

    await chat.start_game("4 hard")  # or position="1 2 3 / 4 5 6 / 7 _ 8 / 9"
    toast = await chat.tap(8)  # a tile, or a button's label
    assert chat.pictured == chat.position  # the PNG's pixels, and the database

Each action then waits long enough for its effect to be drawn; `press` doesn't.
"""

import asyncio
import contextlib
import re
from dataclasses import replace
from datetime import datetime
from random import Random

from bot import app
from bot.base.clock import DAY
from bot.puzzle.notation import read_board, tiles_of
from bot.puzzle.solver import Effort, solve
from bot.settings import Settings
from storage import queries
from storage.schema import Deal, Game
from tests.support import pixels, virtual_time
from tests.support.telegram.strict import StrictTelegram
from tests.support.virtual_time import settle

NEAR_THE_END = "1 2 3 / 4 5 6 / 7 _ 8 / 9"  # tap 8, then 9
ARROW_KEYS = {"L": "⬅️", "U": "⬆️", "D": "⬇️", "R": "➡️"}


class World:
    def __init__(self, database_url, solvers):
        self._skipped = self._behind = 0
        self._solvers = solvers
        self._rng = Random(2)
        self.task = None
        self.telegram = StrictTelegram(self.clock)
        self.fox, self.owl, self.bear, self.hare = map(
            self.telegram.add_user, ("Fox", "Owl", "Bear", "Hare")
        )
        self.settings = Settings(database_url=database_url)
        self.database = app.open_database(self.settings)

    def clock(self):
        return virtual_time.clock() + self._skipped

    async def start(self, **settings):
        telegram = self.telegram
        self.settings = replace(
            self.settings, **{"bot_token": telegram.token, "bot_api_url": telegram.url} | settings
        )
        self.task = asyncio.create_task(
            app.run(self.settings, lambda: self.clock() - self._behind, self._rng, self._solvers)
        )
        await settle()

    async def stop(self):
        task, self.task = self.task, None
        if task:
            task.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await task

    async def restart(self, *, down_for=0, **settings):
        """`down_for` is in seconds."""
        await self.stop()
        await asyncio.sleep(down_for)
        await self.start(**settings)

    async def skip_days(self, days):
        """Jump the calendar, with none of the polling that living through it would take."""
        self._skipped += round(days * DAY)
        await asyncio.sleep(30)

    async def skip_to(self, time):
        """Jump to just before a time in UTC, such as "06-16 09:00", and live through it."""
        moment = datetime.fromisoformat(f"2026-{time}Z"[-len("2026-06-16 09:00Z") :])
        self._skipped += round(moment.timestamp() * 1000) - 10_000 - self.clock()
        await asyncio.sleep(30)

    def step_clock_back(self, seconds):
        """Only the bot's: Telegram's goes on."""
        self._behind += round(seconds * 1000)

    def rows(self, row_type, **where):
        with self.database.transaction(writes=False) as tx:
            return tx.all(row_type, **where)

    def private(self, user):
        return Room(self, self.telegram.private_chat(user), user)

    async def group(self, kind="supergroup"):
        chat = self.telegram.add_group("Den", admins=[self.fox], kind=kind)
        self.telegram.add_bot(self.fox, chat)
        room = Room(self, chat, self.fox)
        await room.wait()
        return room


class Room:
    """A chat, or one topic of it. Whoever acts is `user`, unless `by` says otherwise."""

    def __init__(self, world, chat, user, topic=None):
        self.world, self.telegram = world, world.telegram
        self.chat, self.user, self.topic = chat, user, topic

    # What there is to see

    @property
    def messages(self):
        return [message for message in self.chat.from_bot if message.topic == self.topic]

    @property
    def last(self):
        return self.messages[-1]

    @property
    def boards(self):
        """Leaves out a replay or a solution, whose only button belongs to the game too."""
        return [
            message
            for message in self.messages
            if message.file and _game_id(message) and message.text[0] not in "🎞🎓"
        ]

    @property
    def board(self):
        return self.boards[-1]

    @property
    def game(self):
        (game,) = self.world.rows(Game, id=_game_id(self.board))
        return game

    @property
    def deal(self):
        (deal,) = self.world.rows(Deal, id=self.game.deal_id)
        return deal

    @property
    def square(self):
        with self.world.database.transaction(writes=False) as tx:
            return queries.square(tx, self.deal.picture_hash)

    @property
    def position(self):
        return read_board(self.game.board)

    @property
    def pictured(self):
        return pixels.read_board(self.board.file.data, self.square, self.position.size)

    def button(self, label, on=None):
        """A tile's by its number, or the newest whose label holds the given text."""
        pattern = rf"\D*{label}\D*" if isinstance(label, int) else f".*{re.escape(label)}.*"
        for message in [on] if on else reversed(self.messages):
            for row in message.content.keyboard:
                for button in row:
                    if re.fullmatch(pattern, button["text"]):
                        return message, button
        raise LookupError(f"no button {label!r} among {[each.labels for each in self.messages]}")

    # What people do

    async def wait(self, draws=1):
        await asyncio.sleep(draws * (1.1 if self.chat.is_private else 3.6))

    def write(self, text, by=None, **how):
        """In a group a command is addressed to the bot, as the app's menu does it."""
        if not self.chat.is_private:
            text = re.sub(r"^(/\w+)(?!\S)", rf"\1@{self.telegram.bot.username}", text)
        return self.telegram.send_text(by or self.user, self.chat, text, topic=self.topic, **how)

    async def send(self, text, by=None, **how):
        """Returns the text of the bot's newest message."""
        self.write(text, by, **how)
        await self.wait(2)
        return self.last.text if self.messages else None

    def press(self, label, by=None, on=None):
        return self.telegram.tap(by or self.user, *self.button(label, on))

    async def tap(self, label, by=None, on=None, pause=0):
        """Returns the toast. `pause` comes between seeing the button and tapping it."""
        seen = self.button(label, on)
        await asyncio.sleep(pause)
        press = self.telegram.tap(by or self.user, *seen)
        await self.wait()
        await self.telegram.until(lambda: press.answer, seconds=3)
        return press.answer.text

    async def confirm(self, label, by=None):
        """Tap a button whose first tap only says what it would cost. Returns the second toast."""
        self.press(label, by)
        return await self.tap(label, by, pause=0.6)

    async def agree(self, by=None):
        """Say yes to the newest question, and wait for what that sets off. Returns the toast."""
        question = next(each for each in reversed(self.messages) if "Cancel" in str(each.labels))
        toast = await self.tap(question.labels[0][0], by, on=question)
        await self.wait(4)
        return toast

    async def follow_link(self, label="▶️", by=None, on=None):
        """Returns the private chat that the link opens."""
        user = by or self.user
        self.telegram.open_link(user, self.button(label, on)[1]["url"])
        room = self.world.private(user)
        await room.wait()
        return room

    async def start_game(self, words="", by=None, position=None):
        self.write(f"/newgame {words}".strip(), by)
        await self.watch_shuffle()
        if position:
            await self.arrange(position)

    async def watch_shuffle(self):
        await asyncio.sleep(4)
        await self.wait(2)

    async def arrange(self, position):
        """Rig the deal of a game that has no moves yet."""
        game, deal = self.game, self.deal
        with self.world.database.transaction(writes=True) as tx:
            tx.change(deal, board=position, path=None)
            tx.change(game, board=position)
        await self.send("/board")

    async def solve(self, by=None, pause=0.05):
        """Type ahead on the arrows to the win, and return the number of moves."""
        path = self.solution
        message = self.board
        keys = {arrow: message.button(label) for arrow, label in ARROW_KEYS.items()}
        for arrow in path:
            self.telegram.tap(by or self.user, message, keys[arrow])
            await asyncio.sleep(max(pause, 0.11 if len(path) > 90 else 0))  # under the tap limit
        await self.wait(2)
        return len(path)

    @property
    def solution(self):
        return solve(self.position, Effort.QUICK).path

    @property
    def next_tile(self):
        return tiles_of(self.position, self.solution)[0]


def _game_id(message):
    data = (button.get("callback_data", "") for row in message.content.keyboard for button in row)
    return next((int(each.split(":")[1]) for each in data if each.startswith("game:")), None)
