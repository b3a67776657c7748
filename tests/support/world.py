"""The real bot and a real database, talking over HTTP to the strict stand-in, in virtual time.

Tests take the fixtures `chat` (Fox's private chat), `group` (Fox is its admin) or `world`:

    await chat.start_game("3 hard", position="1 2 3 / 4 5 6 / 7 _ 8 / 9")
    toast = await chat.tap(8)  # A number names a tile, and a text names a button.
    assert chat.pictured == chat.position  # The PNG's pixels agree with the database.

Each action waits long enough for its effect to be drawn, except for `press` and `write`.
"""

import asyncio
import contextlib
import re
from dataclasses import replace
from datetime import datetime
from functools import cache
from random import Random

from bot import app
from bot.base.clock import DAY
from bot.chat.botapi import profile
from bot.chat.botapi.client import Api
from bot.puzzle.notation import read_board, tiles_of
from bot.puzzle.solver import Effort, solve
from bot.settings import Settings
from bot.texts.language import languages
from storage import queries
from storage.schema import Deal, Game, ProfilePart
from tests.support import pixels, virtual_time
from tests.support.telegram.strict import StrictTelegram
from tests.support.virtual_time import until_quiet

# Tapping 8 and then 9 solves this board.
NEAR_THE_END = "1 2 3 / 4 5 6 / 7 _ 8 / 9"
# This is the first position of the lesson on the trap, with a pocket.
TRAP = "1 2 4 3 / 10 15 _ 8 / 11 7 6 14 / 9 12 13 5 / 16"
ARROW_KEYS = {"L": "⬅️", "U": "⬆️", "D": "⬇️", "R": "➡️"}


class World:
    """The bot, its database and the stand-in for Telegram, with four users to act as."""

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
        """Start the bot with these changes to its settings, and wait until it has gone quiet."""
        telegram = self.telegram
        self.settings = replace(
            self.settings, **{"bot_token": telegram.token, "bot_api_url": telegram.url} | settings
        )
        self.task = asyncio.create_task(
            app.run(self.settings, lambda: self.clock() - self._behind, self._rng, self._solvers)
        )
        await until_quiet()

    def store_profile(self):
        """Record that the bot has published every part of its profile, as on an earlier run."""
        with self.database.transaction(writes=True) as tx:
            for name, fingerprint in _fingerprints().items():
                tx.add(ProfilePart(bot=self.telegram.bot.id, name=name, fingerprint=fingerprint))

    async def stop(self):
        task, self.task = self.task, None
        if task:
            task.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await task

    async def restart(self, *, down_for=0, **settings):
        """Stop the bot, and start it again after `down_for` seconds with these settings changed."""
        await self.stop()
        await asyncio.sleep(down_for)
        await self.start(**settings)

    async def skip_days(self, days):
        """Move the clock forward by some days at once, and then let 30 seconds pass.

        Living through the days would take a great deal of polling.
        """
        self._skipped += round(days * DAY)
        await asyncio.sleep(30)

    async def skip_to(self, time):
        """Jump to 10 seconds before a time in UTC, such as "06-16 09:00", and wait 30 seconds."""
        moment = datetime.fromisoformat(f"2026-{time}Z"[-len("2026-06-16 09:00Z") :])
        self._skipped += round(moment.timestamp() * 1000) - 10_000 - self.clock()
        await asyncio.sleep(30)

    def step_clock_back(self, seconds):
        """Set the bot's clock back. Telegram's clock goes on as before."""
        self._behind += round(seconds * 1000)

    def rows(self, row_type, **where):
        with self.database.transaction(writes=False) as tx:
            return tx.all(row_type, **where)

    def private(self, user):
        """Return the room of a user's private chat with the bot."""
        return Room(self, self.telegram.private_chat(user), user)

    async def group(self, kind="supergroup"):
        """Make a group with Fox as its admin, add the bot to it, and return its room."""
        chat = self.telegram.add_group("Den", admins=[self.fox], kind=kind)
        self.telegram.add_bot(self.fox, chat)
        room = Room(self, chat, self.fox)
        await room.wait()
        return room


class Room:
    """A chat, or one topic of it, as its members see and use it.

    Each action is done by `user`, unless its argument `by` names someone else.
    """

    def __init__(self, world, chat, user, topic=None):
        self.world, self.telegram = world, world.telegram
        self.chat, self.user, self.topic = chat, user, topic

    # These members tell what there is to see.

    @property
    def messages(self):
        """Return the bot's messages that are still in this room, oldest first."""
        return [message for message in self.chat.from_bot if message.topic == self.topic]

    @property
    def last(self):
        return self.messages[-1]

    @property
    def posts(self):
        """Return each call by which the bot has sent a new message to this chat."""
        calls = self.telegram.writes(self.chat)
        return [call for call in calls if call.method.startswith("send") and call.message]

    @property
    def ringing(self):
        """Return those of the `posts` that made a sound on people's phones."""
        return [call for call in self.posts if not call.params.get("disable_notification")]

    @property
    def boards(self):
        """Return the messages that show a game's board, oldest first.

        Replays and solutions are left out, though their only button belongs to a game too.
        """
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
        """Return the stored game of the newest board."""
        (game,) = self.world.rows(Game, id=_game_id(self.board))
        return game

    @property
    def deal(self):
        (deal,) = self.world.rows(Deal, id=self.game.deal_id)
        return deal

    @property
    def square(self):
        """Return the stored picture of the newest board's deal."""
        with self.world.database.transaction(writes=False) as tx:
            return queries.square(tx, self.deal.picture_hash)

    @property
    def position(self):
        """Return the newest game's board as the database has it."""
        return read_board(self.game.board)

    @property
    def pictured(self):
        """Return the board that the pixels of the newest board's picture show."""
        return pixels.read_board(self.board.file.data, self.square, self.position.size)

    def button(self, label, on=None):
        """Return the newest message that has a matching button, and that button.

        A number matches a tile's button, and a text matches any label that holds it. `on` limits
        the search to one message.
        """
        pattern = rf"\D*{label}\D*" if isinstance(label, int) else f".*{re.escape(label)}.*"
        for message in [on] if on else reversed(self.messages):
            for row in message.content.keyboard:
                for button in row:
                    if re.fullmatch(pattern, button["text"]):
                        return message, button
        raise LookupError(f"no button {label!r} among {[each.labels for each in self.messages]}")

    # These members do what people do.

    async def wait(self, draws=1):
        """Wait as long as the bot needs to draw so many times at this chat's pace."""
        await asyncio.sleep(draws * (1.1 if self.chat.is_private else 3.6))

    def write(self, text, by=None, **how):
        """Send a text without waiting for the bot, and return the message.

        In a group, a command is addressed to the bot, as Telegram's menu of commands does it.
        """
        if not self.chat.is_private:
            text = re.sub(r"^(/\w+)(?!\S)", rf"\1@{self.telegram.bot.username}", text)
        return self.telegram.send_text(by or self.user, self.chat, text, topic=self.topic, **how)

    async def send(self, text, by=None, **how):
        """Send a text, wait, and return the text of the bot's newest message, or None if none."""
        self.write(text, by, **how)
        await self.wait(2)
        return self.last.text if self.messages else None

    def press(self, label, by=None, on=None):
        """Press a button without waiting for the bot, and return the press."""
        return self.telegram.tap(by or self.user, *self.button(label, on))

    async def tap(self, label, by=None, on=None, pause=0):
        """Tap a button, wait for the redraw, and return the toast.

        `pause` is the number of seconds between seeing the button and tapping it.
        """
        seen = self.button(label, on)
        await asyncio.sleep(pause)
        press = self.telegram.tap(by or self.user, *seen)
        await self.wait()
        await self.telegram.until(lambda: press.answer, seconds=3)
        return press.answer.text

    async def confirm(self, label, by=None):
        """Tap a button twice, and return the second toast.

        Use it for a button whose first tap only says what it would cost.
        """
        self.press(label, by)
        return await self.tap(label, by, pause=0.6)

    async def agree(self, by=None):
        """Say yes to the newest question, wait for what that sets off, and return the toast."""
        question = next(each for each in reversed(self.messages) if "Cancel" in str(each.labels))
        toast = await self.tap(question.labels[0][0], by, on=question)
        await self.wait(4)
        return toast

    async def follow_link(self, label="▶️", by=None, on=None):
        """Follow a button's link to the bot, and return the room of the private chat that opens."""
        user = by or self.user
        self.telegram.open_link(user, self.button(label, on)[1]["url"])
        room = self.world.private(user)
        await room.wait()
        return room

    async def start_game(self, words="", by=None, position=None):
        """Send /newgame with these words, wait out the shuffle, and rig any given position."""
        self.write(f"/newgame {words}".strip(), by)
        await self.watch_shuffle()
        if position:
            await self.arrange(position)

    async def use_shortest_hints(self):
        await self.send("/settings")
        await self.tap("Hints: the coach")

    async def choose_language(self, name):
        """Choose a language in the settings, which must be open, and return the toast."""
        await self.tap("🌐")
        return await self.tap(name)

    async def watch_shuffle(self):
        await asyncio.sleep(4)
        await self.wait(2)

    async def arrange(self, position):
        """Give the newest game and its deal another starting board. The game must have no moves."""
        game, deal = self.game, self.deal
        with self.world.database.transaction(writes=True) as tx:
            tx.change(deal, board=position, path=None)
            tx.change(game, board=position)
        await self.send("/board")

    async def solve(self, by=None, pause=0.05):
        """Tap the arrows to the win without waiting for redraws, and return the number of moves."""
        path = self.solution
        message = self.board
        keys = {arrow: message.button(label) for arrow, label in ARROW_KEYS.items()}
        if len(path) > 90:
            # A long path must be tapped slowly enough to stay within the limit on taps.
            pause = max(pause, 0.11)
        for arrow in path:
            self.telegram.tap(by or self.user, message, keys[arrow])
            await asyncio.sleep(pause)
        await self.wait(2)
        return len(path)

    @property
    def solution(self):
        return solve(self.position, Effort.QUICK).path

    @property
    def next_tile(self):
        """Return the tile that the solver would move next."""
        return tiles_of(self.position, self.solution)[0]


@cache
def _fingerprints():
    api = Api(Settings(bot_token="1:unused"))
    parts = [profile._parts(api, say) for say in languages().values()]
    return {name: profile._fingerprint(call) for each in parts for name, call in each.items()}


def _game_id(message):
    """Return the id of the game that a message's buttons belong to, or None if there is none."""
    data = (button.get("callback_data", "") for row in message.content.keyboard for button in row)
    return next((int(each.split(":")[1]) for each in data if each.startswith("game:")), None)
