"""Matches in which people join, idle, give up, leave and are forgotten at random.

The model knows only who means to be in the match, from what each person has done.
"""

import asyncio
from random import Random

import pytest

from bot.base.clock import SECOND
from storage.schema import Contest, Game, Player

# The model allows the bot this long to notice that a round can end.
SLACK = 3 * SECOND
ENDINGS = ("🏆 The match is over", "The match has been called off.")


class Model:
    """Who is in a match, and the rules that its rounds must keep to."""

    def __init__(self, world, host, link):
        self.world, self.host, self.link = world, host, link
        self.taking_part, self.ever_joined, self.seen_closed = set(), set(), set()
        self.dropped = set()
        self.is_called_off = False
        self.unawaited_since = None
        # This maps a round's id to the time at which its full length is up.
        self.full_time = {}

    @property
    def round(self):
        """Return the round that is running or is to open next, or None once the match is over."""
        rounds = self.world.rows(Contest, is_closed=False)
        return rounds[0] if rounds else None

    def games(self, round_):
        """Return each user's first game in a round, by their user id."""
        users = {player.id: player.telegram_id for player in self.world.rows(Player)}
        games = self.world.rows(Game, contest_id=round_.id, earns_nothing=False)
        return {users[game.starter_id]: game for game in games}

    async def act(self, user, deed):
        room = self.world.private(user)
        game = self.games(self.round).get(user.id)
        has_board = game and game.status == "playing" and room.boards and room.game.id == game.id
        if deed == "join":
            self.world.telegram.open_link(user, self.link)
            self.taking_part.add(user.id)
            self.ever_joined.add(user.id)
            self.dropped.discard(user.id)
        elif deed == "leave" and any("Leave" in str(each.labels) for each in room.messages):
            room.press("Leave")
            self.taking_part.discard(user.id)
        elif deed == "forget" and user.id in self.ever_joined:
            await room.send("/forgetme")
            self.check()
            room.press("Delete")
            self.taking_part.discard(user.id)
            self.ever_joined.discard(user.id)
            self.dropped.discard(user.id)
            self.is_called_off |= room.chat is self.host.chat
        elif deed == "move" and has_board:
            room.press(room.next_tile, on=room.board)
        elif deed == "solve" and has_board:
            await room.solve(pause=0.1)
        elif deed == "give up" and has_board:
            await room.send("/stop")
            if room.game.id == game.id:
                room.press("Give up")

    def check(self):
        for round_ in self.world.rows(Contest, is_closed=True):
            if round_.id not in self.seen_closed:
                self.seen_closed.add(round_.id)
                self._check_end(round_)
        if round_ := self.round:
            self.full_time[round_.id] = round_.ends_at
        self._check_not_waiting()

    def _check_end(self, round_):
        """Check that a round did not end early for anyone who was playing, and drop the idle."""
        if round_.opens_at or self.is_called_off:
            return
        games = self.games(round_)
        is_early = round_.ends_at < self.full_time.get(round_.id, round_.ends_at + 1)
        for user_id in self.taking_part & games.keys():
            game = games[user_id]
            if game.status != "playing":
                continue
            if is_early:
                won_at = [each.touched_at for each in games.values() if each.status == "won"]
                assert game.revision == 0
                assert round_.ends_at >= max(game.created_at, min(won_at)) + 30 * SECOND
            if game.revision == 0:
                self.taking_part.remove(user_id)
                self.dropped.add(user_id)

    def _check_not_waiting(self):
        """Check that a round which has been played is not kept open for someone who has gone."""
        round_, now = self.round, self.world.clock()
        games = self.games(round_) if round_ and not round_.opens_at else {}
        is_awaited = any(
            user_id not in games or games[user_id].status == "playing"
            for user_id in self.taking_part
        )
        if is_awaited or not games:
            self.unawaited_since = None
        else:
            self.unawaited_since = self.unawaited_since or now
            assert now < self.unawaited_since + SLACK


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(n, marks=pytest.mark.slow) for n in range(3, 24))]
)
async def test_nobody_is_cut_short_waited_for_in_vain_or_left_untold(world, seed):
    rng = Random(seed)
    host = world.private(world.fox) if seed % 3 == 0 else await world.group()
    await host.send("/race 3 rounds easy 2m in 1m")
    model = Model(world, host, host.button("Join")[1]["url"])
    users = [world.fox, world.owl, world.bear, world.hare]
    deeds = {"join": 5, "solve": 8, "move": 4, "give up": 2, "leave": 2, "forget": 0.4, "idle": 2}
    while model.round:
        await model.act(rng.choice(users), *rng.choices(list(deeds), list(deeds.values())))
        await asyncio.sleep(1.5)
        model.check()
        await asyncio.sleep(rng.choice([0, 4, 4, 12]))
        model.check()
    await asyncio.sleep(10)
    for user in users:
        texts = [message.text for message in world.private(user).messages]
        assert not [text for text in texts if "You’re in" in text or "Get ready" in text]
        if user.id in model.taking_part | model.dropped:
            assert [text for text in texts if text.startswith(ENDINGS)]
