"""The fixtures and hooks that all tests share: databases, virtual time, and the running bot."""

import asyncio
import gc
import logging
import os
import shutil
from contextlib import closing

import pytest

from bot.engine.solver_pool import Solvers
from bot.puzzle.solver import Effort
from storage.database import _SQLITE_PRAGMAS, Database
from storage.migrate import migrate
from tests.support import locks, postgres
from tests.support.app import App
from tests.support.ports import Port
from tests.support.virtual_time import VirtualTimeLoop
from tests.support.world import World

POSTGRES = os.environ.get(postgres.VARIABLE)


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail the run if any test is skipped")


def pytest_collection_finish():
    """Hide all that has been imported from the garbage collector, whose runs it would slow."""
    gc.freeze()


def pytest_sessionfinish(session):
    """Fail the run if `--no-skips` was given and a test was skipped."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.option.no_skips and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nFailing the run: --no-skips was given, and tests were skipped.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_itemcollected(item):
    """Mark a test as one for PostgreSQL if it uses a database fixture and isn't `sqlite_only`."""
    fixtures = set(getattr(item, "fixturenames", ()))
    if "postgres_url" in fixtures:
        item.add_marker("postgres_only")
    is_portable = not item.get_closest_marker("sqlite_only")
    if is_portable and fixtures & {"database_url", "empty_url", "postgres_url"}:
        item.add_marker("postgres")


def pytest_asyncio_loop_factories(config, item):
    """Give each test an event loop with virtual time, unless it is marked `real_time`."""
    if item.get_closest_marker("real_time"):
        return {"real": asyncio.new_event_loop}
    return {"virtual": VirtualTimeLoop}


@pytest.fixture(autouse=True)
def lock_order():
    """Fail any test in which the bot takes its locks out of order, on either kind of database."""
    with locks.watched() as faults:
        yield faults
    assert not faults


@pytest.fixture(scope="session")
def solvers():
    solvers = Solvers(Effort.QUICK)
    yield solvers
    solvers.close()


def _migrated(where):
    with closing(Database(where)) as database:
        migrate(database)
    return where


@pytest.fixture(scope="session")
def migrated_file(tmp_path_factory):
    """Provide an SQLite file that has every table, for the tests to copy."""
    return _migrated(tmp_path_factory.mktemp("template") / "slidebot.db")


@pytest.fixture(scope="session")
def migrated_postgres():
    """Provide the URL of a PostgreSQL database that has every table, for the tests to copy."""
    with postgres.new_database(POSTGRES) as url:
        yield _migrated(url)


def _is_on_postgres(request):
    return POSTGRES and request.node.get_closest_marker("postgres")


@pytest.fixture
def database_url(request, migrated_file, tmp_path):
    """Provide the URL of a new database that has every table and no row.

    The database is on PostgreSQL if TEST_POSTGRES_URL is set and the test isn't `sqlite_only`.
    Otherwise it is on SQLite.
    """
    if _is_on_postgres(request):
        with postgres.new_database(POSTGRES, request.getfixturevalue("migrated_postgres")) as url:
            yield url
    else:
        yield f"sqlite:///{shutil.copy(migrated_file, tmp_path)}"


@pytest.fixture
def empty_url(request, tmp_path):
    """Provide the URL of a new database that has no tables.

    It is on the same kind of server as `database_url`, and a test may use both.
    """
    if _is_on_postgres(request):
        with postgres.new_database(POSTGRES) as url:
            yield url
    else:
        yield f"sqlite:///{tmp_path / 'empty.db'}"


@pytest.fixture
def postgres_url():
    """Provide the URL of a new PostgreSQL database with no tables, or else skip the test."""
    if not POSTGRES:
        pytest.skip(f"needs PostgreSQL: run make test-postgres, or set {postgres.VARIABLE}")
    with postgres.new_database(POSTGRES) as url:
        yield url


@pytest.fixture
def unsynced_sqlite(monkeypatch):
    """Keep SQLite from syncing its commits to the disk.

    Virtual time makes thousands of commits a second, and syncing them would add half to the run.
    The tests of real processes do sync.
    """
    unsynced = (*_SQLITE_PRAGMAS, "synchronous=OFF")
    monkeypatch.setattr("storage.database._SQLITE_PRAGMAS", unsynced)


@pytest.fixture
async def world(request, database_url, solvers, caplog, unsynced_sqlite):
    """Provide a `World` whose bot is running.

    Unless the test is marked `first_start`, the bot believes that it has published its profile,
    since the 40 calls would take longer than most tests do.

    Afterwards the fixture fails the test if the bot broke a rule of Telegram's, logged a bug or
    logged its token.
    """
    caplog.set_level(logging.INFO, "bot")
    world = World(database_url, solvers)
    if not request.node.get_closest_marker("first_start"):
        world.store_profile()
    async with world.telegram:
        await world.start()
        yield world
        await world.stop()
    world.database.close()
    assert not world.telegram.violations
    logged = [record.getMessage() for record in caplog.get_records("call")]
    assert not [line for line in logged if ".py:" in line or world.settings.token in line]


@pytest.fixture
def port(world, caplog):
    return Port(world, caplog)


@pytest.fixture
async def app(world, port):
    """Restart the bot with its Mini App turned on, and provide a client for the app's socket."""
    app = App(world, port)
    yield await app.start()
    await app.close()


@pytest.fixture
def chat(world):
    """Provide Fox's private chat with the bot."""
    return world.private(world.fox)


@pytest.fixture
async def group(world):
    """Provide a supergroup that the bot has just joined, with Fox as its admin."""
    return await world.group()
