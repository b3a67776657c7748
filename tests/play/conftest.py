"""The engine on a real database, with no front end and no Telegram."""

from contextlib import closing
from datetime import UTC
from random import Random

import pytest

from bot import app, play
from bot.engine.access import Actor
from bot.engine.engine import Engine
from bot.engine.health import UpdateHealth
from bot.play import GameOptions
from bot.settings import Settings
from storage.database import Database
from storage.schema import Deal
from tests.support.virtual_time import clock
from tests.support.world import NEAR_THE_END

GROUP = -100


class Person:
    """`await fox(play.undo, game.id, 3)` does it as Fox, and raises any refusal."""

    def __init__(self, engine, user_id, chat_id=None, is_admin=False):
        self.engine = engine
        self.actor = Actor(
            chat_id=chat_id or user_id,
            is_group=chat_id is not None,
            user_id=user_id,
            name=f"Player {user_id}",
            is_admin=lambda chat: is_admin,
        )

    async def __call__(self, function, *arguments, key=None):
        result = await self.engine.run(
            self.actor, lambda act: function(act, *arguments), lambda act, refusal: refusal, key
        )
        if isinstance(result, Exception):
            raise result
        return result

    async def start_near_the_end(self, **options):
        game = await self(play.start_game, GameOptions(**options))
        with self.engine.database.transaction(writes=True) as tx:
            tx.change(tx.get(Deal, game.deal_id), board=NEAR_THE_END, path=None)
            return tx.change(game, board=NEAR_THE_END)

    async def win(self, game):
        await self(play.slide_tile, game.id, 0, 8)
        return (await self(play.slide_tile, game.id, 1, 9)).game


@pytest.fixture
async def engine(database_url, solvers):
    with closing(Database(database_url)) as database:
        yield Engine(
            database=database,
            gallery=app.open_gallery(Settings()),
            solvers=solvers,
            health=UpdateHealth(clock),
            clock=clock,
            rng=Random(1),
            zone=UTC,
            allowed_chats=frozenset(),
        )


@pytest.fixture
def rows(engine):
    def read(row_type, **where):
        with engine.database.transaction(writes=False) as tx:
            return tx.all(row_type, **where)

    return read


@pytest.fixture
def alone(engine):
    """In a private chat."""
    return Person(engine, 1)


@pytest.fixture
def admin(engine):
    return Person(engine, 2, GROUP, is_admin=True)


@pytest.fixture
def member(engine):
    return Person(engine, 3, GROUP)
