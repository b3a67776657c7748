"""Sends cards by inline mode, to chats that the bot is not in.

pair = Elsewhere.pair(world)  # This is a chat between Fox and Owl.
card = await pair.send_card("reef 4")
owl = await pair.follow_link("Play", by=world.owl)
"""

import asyncio

from storage.schema import Game
from tests.support.virtual_time import until_quiet
from tests.support.world import Room


class Elsewhere(Room):
    """A chat that the bot is not in. Its `messages` are all that people have sent there."""

    @classmethod
    def pair(cls, world):
        return cls(world, world.telegram.add_pair(world.fox, world.owl), world.fox)

    @classmethod
    def channel(cls, world):
        return cls(world, world.telegram.add_group("News", [world.fox], "channel"), world.fox)

    @property
    def messages(self):
        return list(self.chat.messages.values())

    @property
    def boards(self):
        return [each for each in self.messages if "⬅️" in str(each.labels)]

    async def ask(self, text="", by=None, offset=""):
        """Type the bot's name and a text, and return the query once the bot has answered it."""
        query = self.telegram.inline.ask(by or self.user, self.chat, text, offset)
        await self.telegram.until(lambda: query.answer, seconds=3)
        return query

    async def send_card(self, text="", by=None):
        """Send the first result of a query, wait for any redraw, and return the message."""
        return await self.send_result((await self.ask(text, by)).results[0], by)

    async def send_result(self, result, by=None):
        message = await self.telegram.inline.send(by or self.user, self.chat, result)
        await self.wait()
        return message


def query_of(room, label):
    """Return the inline query of the newest button that opens Telegram's list of chats."""
    return room.button(label)[1]["switch_inline_query_chosen_chat"]["query"]


def link_of(card):
    """Return the link that a card's Play button has, without the bot's address."""
    url = card.content.keyboard[0][0]["url"]
    assert "=p_" in url
    return url.partition("=")[2]


async def play_card(world, user, card, extra_moves=0):
    """Follow a card's link in private, solve it on buttons, and return the player's room."""
    room = world.private(user)
    await room.send(f"/start {link_of(card)}")
    way = "⬇️⬆️" if room.position.has_pocket else "➡️⬅️"
    for _ in range(extra_moves // 2):
        for key in (way[:2], way[2:]):
            await room.tap(key)
    await room.solve()
    await asyncio.sleep(8)
    await until_quiet()
    return room


def as_challenge(database, game):
    """Give a won game the token that version 1.1.0 gave each private win, and return the game."""
    with database.transaction(writes=True) as tx:
        return tx.change(tx.get(Game, game.id), token=f"{game.id:020x}")
