"""Tests of what `slidebot check` reports about the app's public address."""

from dataclasses import replace

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from bot.base.setup import SetupError
from bot.web import probe
from storage.schema import Player

PAGE = '<script src="abc/main.js">'


async def reach(world, url, **settings):
    """Probe the app with `url` as its APP_URL, and return what the operator would be told."""
    return await probe.reach(replace(world.settings, app_url=str(url), **settings), world.clock)


async def test_the_page_and_its_socket_are_tried_and_so_is_metrics(world, app, monkeypatch):
    assert "only on this machine" in await reach(world, app.url)
    assert not world.rows(Player)
    with pytest.raises(SetupError, match="another token"):
        await reach(world, app.url, bot_token="1:other")
    monkeypatch.setattr(probe, "is_loopback", lambda url: False)
    with pytest.raises(SetupError, match="Anyone can read /metrics"):
        await reach(world, app.url)
    monkeypatch.setitem(probe.AS_A_BROWSER, "X-Forwarded-For", "192.0.2.1")
    assert "work through APP_URL" in await reach(world, app.url)
    with pytest.raises(SetupError, match="no valid certificate"):
        await reach(world, app.url.replace("http", "https"))
    await world.stop()
    with pytest.raises(SetupError, match="start the proxy or tunnel"):
        await reach(world, app.url)


@pytest.mark.parametrize(
    ("answer", "cure"),
    [
        ({"status": 502}, "start the bot"),
        ({"text": "You are about to visit"}, "no redirect, login or warning"),
        ({"status": 302, "headers": {"Location": "/login"}}, "no redirect"),
        ({"text": PAGE, "headers": {"X-Frame-Options": "DENY"}}, "remove it"),
        ({"text": PAGE}, "pass WebSocket upgrades"),
    ],
)
async def test_each_fault_of_a_proxy_is_told_with_its_cure(world, answer, cure):
    async def proxy(request):
        return web.Response(**answer)

    async with RawTestServer(proxy) as server:
        with pytest.raises(SetupError, match=cure):
            await reach(world, server.make_url("/app/"))
