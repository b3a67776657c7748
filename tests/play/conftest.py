"""Fixtures that run the engine on a real database, with no front end and no Telegram."""

import logging
from contextlib import closing
from datetime import UTC
from functools import partial
from random import Random

import pytest

from bot import app
from bot.base.clock import DAY
from bot.engine.engine import Engine
from bot.engine.health import UpdateHealth
from bot.engine.job_kinds import JOB_HANDLERS
from bot.engine.scheduler import Scheduler
from bot.settings import Settings
from storage.database import Database
from tests.play.harness import GROUP, Person, Store, run_for
from tests.support.virtual_time import clock


@pytest.fixture(scope="session")
def bundled_gallery():
    return app.open_gallery(Settings())


@pytest.fixture
async def engine(database_url, solvers, bundled_gallery, unsynced_sqlite):
    health = UpdateHealth(clock)
    health.confirm()
    with closing(Database(database_url)) as database:
        yield Engine(
            database=database,
            gallery=bundled_gallery,
            solvers=solvers,
            health=health,
            clock=clock,
            rng=Random(1),
            zone=UTC,
            allowed_chats=frozenset(),
            signing_key=b"a secret",
        )


@pytest.fixture
async def wait(engine, monkeypatch, caplog):
    """Provide `await wait(milliseconds)`, which lets time pass while the scheduler does its jobs.

    Jobs run at no other time, so a plain `asyncio.sleep` is like downtime. A job that fails also
    fails the test.
    """
    # There is no other worker whose jobs need looking for, and weeks of looking would be slow.
    monkeypatch.setattr("bot.engine.scheduler.LOOK_EVERY", 100 * DAY)
    scheduler = Scheduler(engine, JOB_HANDLERS)
    engine.database.after_commit.append(scheduler.on_commit)
    yield partial(run_for, scheduler)
    assert not [each for each in caplog.get_records("call") if each.levelno >= logging.WARNING]


@pytest.fixture
def db(engine):
    return Store(engine)


@pytest.fixture
def rows(db):
    return db.rows


@pytest.fixture
def alone(engine):
    """Provide a person who acts in their private chat. All the others act in one group."""
    return Person(engine, 101, "Alone")


@pytest.fixture
def admin(engine):
    return Person(engine, 102, "Admin", GROUP, is_admin=True)


@pytest.fixture
def member(engine):
    return Person(engine, 103, "Member", GROUP)


@pytest.fixture
def fox(engine):
    return Person(engine, 104, "Fox", GROUP)


@pytest.fixture
def owl(engine):
    return Person(engine, 105, "Owl", GROUP)


@pytest.fixture
def bear(engine):
    return Person(engine, 106, "Bear", GROUP)
