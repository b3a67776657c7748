"""People who act through the engine, and a window on its database, for the tests of the rules.

    race = await admin.start_race(race_minutes=1)
    await fox.solve(race, seconds=5)
    await wait(MINUTE)
    assert db.points() == {"Fox": 10}

Every deal that these helpers make is rigged to lie two moves from the win.
"""

import asyncio
from copy import copy
from dataclasses import replace
from datetime import UTC

from bot import play
from bot.base.clock import SECOND
from bot.engine.access import Actor
from bot.pictures.intake import Cuts
from bot.play import GameOptions, SentFile, calendar, standings
from bot.puzzle.board import Arrow, Board, reverse
from bot.puzzle.notation import read_board
from storage.schema import Chat, Contest, Deal, Game, Player, Scoreboard, Total, Upload
from tests.support.cards import as_challenge

GROUP, OTHER_GROUP = -100, -200
TO_THE_WIN = "LU"  # This path solves a rigged deal.
TO_AND_FRO = "LR"  # This path leaves a rigged deal as it was.
CAT, DOG = b"a photo of a cat", b"a photo of a dog"  # Play stores a photo without decoding it.


class Store:
    """The engine's database, as a test reads and rigs it. Chats go by Telegram's ids."""

    def __init__(self, engine):
        self._engine = engine

    def rows(self, row_type, **where):
        with self._engine.database.transaction(writes=False) as tx:
            return tx.all(row_type, **where)

    def one(self, row_type, **where):
        """Return the only row with these values, and fail if there is not exactly one."""
        (row,) = self.rows(row_type, **where)
        return row

    def reread(self, row):
        return self.one(type(row), id=row.id)

    def deal_of(self, game_or_contest):
        return self.one(Deal, id=game_or_contest.deal_id)

    def chat_id(self, telegram_id=GROUP):
        return self.one(Chat, telegram_id=telegram_id).id

    def add(self, row):
        with self._engine.database.transaction(writes=True) as tx:
            return tx.add(row)

    def change(self, row, **changes):
        with self._engine.database.transaction(writes=True) as tx:
            return tx.change(row, **changes)

    def rig(self, game_or_contest, solution=TO_THE_WIN):
        """Give a game or contest the board that `solution` solves, and return its row.

        The deal is given its par too, so that no size of board needs a solver's process.
        """
        deal = self.deal_of(game_or_contest)
        solved = Board.solved(deal.size)
        if len(read_board(deal.board).cells) < len(solved.cells):
            solved = solved.without_pocket()
        board = str(solved.play(reverse(solution)))
        self.change(deal, board=board, path=None, par=len(solution), solution=solution)
        if isinstance(game_or_contest, Game):
            return self.change(game_or_contest, board=board)
        return game_or_contest

    def names(self, player_ids):
        by_id = {player.id: player.name for player in self.rows(Player)}
        return [by_id[player_id] for player_id in player_ids]

    def points(self, chat=GROUP, period="all"):
        """Return the points that have been paid out in a chat, by the player's name."""
        totals = self.rows(Total, chat_id=self.chat_id(chat), period=period)
        names = self.names(total.player_id for total in totals)
        return {name: total.points for name, total in zip(names, totals, strict=True)}

    def table(self, chat=GROUP, period="all", most=10, own=None):
        """Return a chat's table as /top would show it, with the points still to be paid out."""
        chat_id, today = self.chat_id(chat), calendar.day_of(self._engine.clock(), UTC)
        with self._engine.database.transaction(writes=False) as tx:
            places = standings.table(self._engine.context(tx), chat_id, period, today, most, own)
        return self._named(places)

    def podium(self, round_):
        """Return the standings of the match that a round is part of."""
        with self._engine.database.transaction(writes=False) as tx:
            places = standings.of_match(tx, round_.match_id)
        return self._named(places)

    def ranking(self, contest):
        """Return the names of the players whose games rank in a contest, the best first."""
        games = [game for game in self.rows(Game, contest_id=contest.id) if game.score is not None]
        return self.names(game.starter_id for game in sorted(games, key=lambda game: game.score))

    def _named(self, places):
        """Turn places into tuples of place, name and points. Equals are sorted by name."""
        names = self.names(each.player_id for each in places)
        return sorted(
            (each.place, name, each.points) for each, name in zip(places, names, strict=True)
        )


class Person:
    """Someone who acts in one chat, which is their private chat unless a group is given.

    `await fox(play.undo, game.id, 3)` calls a function of play as Fox, and raises any refusal.
    """

    def __init__(self, engine, user_id, name, group=None, is_admin=False):
        self._engine, self._db = engine, Store(engine)
        self.user_id = user_id
        self._actor = Actor(
            chat_id=group or user_id,
            is_group=group is not None,
            user_id=user_id,
            name=name,
            is_admin=lambda chat: is_admin,
        )

    async def __call__(self, function, *arguments, key=None):
        result = await self._engine.run(
            self._actor, lambda act: function(act, *arguments), lambda act, refusal: refusal, key
        )
        if isinstance(result, Exception):
            raise result
        return result

    def but(self, **fields):
        """Return the same person, with other values for some fields of their `Actor`."""
        other = copy(self)
        other._actor = replace(self._actor, **fields)
        return other

    @property
    def in_private(self):
        return self.but(chat_id=self.user_id, is_group=False)

    @property
    def in_other_group(self):
        return self.but(chat_id=OTHER_GROUP, is_group=True)

    @property
    def in_app(self):
        return self.but(front_end="app")

    @property
    def player_id(self):
        return self._db.one(Player, telegram_id=self.user_id).id

    async def show_up(self):
        """Act in the chat without changing a game, which makes a person a member of a group."""
        await self(lambda act: None)

    async def start_near_the_end(self, **options):
        return self._db.rig(await self(play.start_game, GameOptions(**options)))

    async def start_race(self, **options):
        """Start a race and return it. For a match, return its first round."""
        await self(play.start_race, GameOptions(**options))
        return self._db.rig(self._db.rows(Contest)[-1])

    async def open_daily(self):
        """Put the scoreboard of today's daily in the chat, and return the daily."""
        await self(play.daily_scoreboard)
        return self._db.rig(self._db.one(Contest, id=self._db.rows(Scoreboard)[-1].contest_id))

    async def start_on_photo(self, square=CAT, poster=None, **options):
        """Start a game on a photo, or a race if `race_minutes` is given, and return it."""
        file, wish = self._file(poster), GameOptions(**options)
        await self(lambda act: play.receive_photo(act, file, None, wish, is_stray=False))
        await self(play.use_photo, self._db.rows(Upload)[-1].id, Cuts({"middle": square}))
        return self._db.rig(self._db.rows(Contest if wish.race_minutes else Game)[-1])

    async def add_picture(self, name, square=CAT, poster=None, is_protected=False):
        """Make a photo one of the group's own pictures."""
        await self(play.receive_own_picture, self._file(poster), name, is_protected)
        await self(play.use_photo, self._db.rows(Upload)[-1].id, Cuts({"middle": square}))

    async def follow(self, contest):
        """Follow the link of a contest's first scoreboard, in private.

        Return the player's game, or the round that they have joined if it is still to open.
        """
        token = self._db.rows(Scoreboard, contest_id=contest.id)[0].token
        return await self.in_private.but(link=token)(play.follow_link, token)

    async def slide(self, game, path):
        """Make each move of a path, and return the game. A contest's game is moved in private."""

        def move(act):
            for arrow in path:
                seen = act.tx.get(Game, game.id).revision
                moved = play.slide_arrow(act, game.id, seen, Arrow(arrow))
            return moved.game

        player = self.in_private if game.contest_id else self
        return await player(move)

    async def win(self, game, moves=2):
        """Win a rigged game in an even number of moves, and return it."""
        return await self.slide(game, TO_AND_FRO * (moves // 2 - 1) + TO_THE_WIN)

    async def solve(self, contest, seconds=1, moves=2):
        """Follow a contest's link, win after some seconds, and return the game."""
        game = await self.follow(contest)
        await asyncio.sleep(seconds)
        return await self.win(game, moves)

    def link_to(self, won):
        """Return the link by which version 1.1.0 challenged others to beat a won game."""
        return as_challenge(self._engine.database, won).token

    async def dabble(self, contest):
        """Follow a contest's link, move without finishing, and return the game."""
        return await self.slide(await self.follow(contest), TO_AND_FRO)

    def _file(self, poster):
        return SentFile("file id", poster=(poster or self).user_id)


async def run_for(scheduler, milliseconds):
    """Run a scheduler for a span of virtual time, and finish the jobs that are due at its end."""
    running = asyncio.create_task(scheduler.run())
    # The extra time is too short to show on the clock, but it lets the last jobs go first.
    await asyncio.sleep(milliseconds / SECOND + 0.000_005)
    assert running.cancel(), running.exception()
    await asyncio.wait([running])
