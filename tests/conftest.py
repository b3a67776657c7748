import asyncio

from tests.support.virtual_time import VirtualTimeLoop


def pytest_configure(config):
    config.addinivalue_line("markers", "real_time: run this async test on an ordinary event loop")


def pytest_asyncio_loop_factories(config, item):
    if item.get_closest_marker("real_time"):
        return {"real": asyncio.new_event_loop}
    return {"virtual": VirtualTimeLoop}
