import asyncio
import math

import psutil
import pytest

from storage import upkeep
from tests.support import databases
from tests.support.ports import PUBLIC_URL
from tests.support.telegram import faults

HEALTHY = (200, "ok")
DEAF = (503, "updates are not arriving from Telegram")


async def test_no_port_is_opened_unless_one_is_set(world, port):
    def listening():
        return sum(each.status == "LISTEN" for each in psutil.Process().net_connections())

    before = listening()
    await port.open()
    assert listening() == before + 1
    assert (await port.post(b"{}"))[0] == 404


async def test_health_follows_the_database(port):
    await port.open()
    with databases.unreachable():
        assert await port.get("/healthz") == (503, "the database is unreachable")
    await asyncio.sleep(1)
    assert await port.get("/healthz") == HEALTHY


async def test_a_flood_of_health_requests_costs_one_write(port, monkeypatch):
    await port.open()
    writes = []
    monkeypatch.setattr(upkeep, "try_writing", writes.append)
    assert [await port.get("/healthz") for _ in range(20)] == [HEALTHY] * 20
    assert len(writes) == 1


async def test_health_follows_polling_but_not_a_blip_or_a_quiet_spell(world, port):
    await port.open()
    await asyncio.sleep(150)
    async with world.telegram.unreachable():
        await asyncio.sleep(30)
        assert await port.get("/healthz") == HEALTHY
        await asyncio.sleep(100)
        assert await port.get("/healthz") == DEAF
    await asyncio.sleep(50)
    assert await port.get("/healthz") == HEALTHY


async def test_health_fails_while_telegram_cannot_deliver(world, chat, port, caplog):
    await port.open(webhook_url=PUBLIC_URL)
    await asyncio.sleep(150)
    assert await port.get("/healthz") == HEALTHY
    world.telegram.webhook.urls = []  # as if the proxy were down
    chat.write("/help")
    await asyncio.sleep(160)
    assert await port.get("/healthz") == DEAF
    assert "can't deliver to WEBHOOK_URL (Connection failed)" in caplog.text
    # A host that routes only to healthy workers would otherwise never let the backlog in.
    await port.open()
    assert await port.get("/healthz") == HEALTHY


async def test_health_fails_when_the_webhook_is_taken_away(world, port, caplog):
    await port.open(webhook_url=PUBLIC_URL)
    await world.telegram.webhook.stop()
    await asyncio.sleep(160)
    assert await port.get("/healthz") == DEAF
    assert "stop any other instance" in caplog.text


@pytest.mark.slow
async def test_the_metrics_count_what_happened(world, chat, port):
    await port.open()
    await chat.use_shortest_hints()
    await chat.start_game("4 easy")
    before = await port.metrics()
    world.telegram.inject(faults.flooded(2), on=faults.EDITS)
    await chat.tap("⬇️")
    await chat.wait(4)
    drawn = await port.metrics()
    await chat.tap("💡")
    hinted = await port.metrics()

    def rise(name, after=drawn):
        return after[f"slidebot_{name}"] - before.get(f"slidebot_{name}", 0)

    for name in ("taps_total", "toast_seconds_count", "flood_waits_total", "errors_total"):
        assert rise(name) == 1, name
    assert rise("render_seconds_count") == 2
    assert rise("board_lag_seconds_count") == 1
    assert math.isclose(rise("board_lag_seconds_sum"), 2, abs_tol=0.1)  # in virtual time
    assert rise("solver_seconds_count", hinted) == 2  # the plan, and the par
