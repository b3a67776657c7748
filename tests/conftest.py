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
from tests.support import postgres
from tests.support.app import App
from tests.support.ports import Port
from tests.support.virtual_time import VirtualTimeLoop
from tests.support.world import World

POSTGRES = os.environ.get(postgres.VARIABLE)


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail the run if any test is skipped")


def pytest_collection_finish():
    gc.freeze()  # or each full collection walks all that was imported


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.option.no_skips and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nFailing the run: --no-skips was given, and tests were skipped.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_itemcollected(item):
    fixtures = set(getattr(item, "fixturenames", ()))
    if "postgres_url" in fixtures:
        item.add_marker("postgres_only")
    is_portable = not item.get_closest_marker("sqlite_only")
    if is_portable and fixtures & {"database_url", "empty_url", "postgres_url"}:
        item.add_marker("postgres")


def pytest_asyncio_loop_factories(config, item):
    if item.get_closest_marker("real_time"):
        return {"real": asyncio.new_event_loop}
    return {"virtual": VirtualTimeLoop}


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
    return _migrated(tmp_path_factory.mktemp("template") / "slidebot.db")


@pytest.fixture(scope="session")
def migrated_postgres():
    with postgres.new_database(POSTGRES) as url:
        yield _migrated(url)


def _is_on_postgres(request):
    return POSTGRES and request.node.get_closest_marker("postgres")


@pytest.fixture
def database_url(request, migrated_file, tmp_path):
    """Every table and no row: on PostgreSQL if TEST_POSTGRES_URL is set, else on SQLite."""
    if _is_on_postgres(request):
        with postgres.new_database(POSTGRES, request.getfixturevalue("migrated_postgres")) as url:
            yield url
    else:
        yield f"sqlite:///{shutil.copy(migrated_file, tmp_path)}"


@pytest.fixture
def empty_url(request, tmp_path):
    """Like `database_url`, but another database, with no tables."""
    if _is_on_postgres(request):
        with postgres.new_database(POSTGRES) as url:
            yield url
    else:
        yield f"sqlite:///{tmp_path / 'empty.db'}"


@pytest.fixture
def postgres_url():
    """A database with no tables, for a test that makes no sense on SQLite."""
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
async def world(database_url, solvers, caplog, unsynced_sqlite):
    """Every test also checks that the bot broke no rule of Telegram's, and met no bug."""
    caplog.set_level(logging.INFO, "bot")
    world = World(database_url, solvers)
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
    app = App(world, port)
    yield await app.start()
    await app.close()


@pytest.fixture
def chat(world):
    return world.private(world.fox)


@pytest.fixture
async def group(world):
    return await world.group()
