import asyncio
import logging
import shutil

import pytest

from bot.play.solvers import Solvers
from bot.puzzle.solver import Effort
from storage.database import Database
from storage.migrate import migrate
from tests.support.virtual_time import VirtualTimeLoop
from tests.support.world import World


def pytest_configure(config):
    config.addinivalue_line("markers", "real_time: run this async test on an ordinary event loop")


def pytest_asyncio_loop_factories(config, item):
    if item.get_closest_marker("real_time"):
        return {"real": asyncio.new_event_loop}
    return {"virtual": VirtualTimeLoop}


@pytest.fixture(scope="session")
def solvers():
    solvers = Solvers(Effort.QUICK)
    yield solvers
    solvers.close()


@pytest.fixture(scope="session")
def migrated_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "slidebot.db"
    database = Database(path)
    migrate(database)
    database.close()
    return path


@pytest.fixture
def database_url(migrated_file, tmp_path):
    return f"sqlite:///{shutil.copy(migrated_file, tmp_path)}"


@pytest.fixture
async def world(database_url, solvers, caplog):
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
def chat(world):
    return world.private(world.fox)


@pytest.fixture
async def group(world):
    return await world.group()
