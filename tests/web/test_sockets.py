"""Tests of the limits on the app's socket: on bad messages, silence, numbers and rates."""

import asyncio
import json

import aiohttp
import pytest

from bot.web import connection, pictures, sockets
from storage.schema import Slide
from tests.support.virtual_time import until_quiet

SLIDES = {"type": "slides", "id": 9, "game": 1, "seen": 0, "slides": ["D"]}
MALFORMED = [
    "",
    "[" * 8000,
    b"\x00",
    json.dumps({"type": "win", "id": 9}),
    *(
        json.dumps(SLIDES | change)
        for change in (
            {"moves": 1},
            {"seen": -1},
            {"game": 2**63},
            {"slides": []},
            {"slides": ["D\n"]},
            {"slides": ["D", "U"] * 51},
        )
    ),
    json.dumps({"type": "open", "id": 9, "target": "g1' OR 1"}),
]


async def test_a_malformed_message_ends_its_socket_and_changes_nothing(world, app, chat):
    await chat.start_game()
    for message in MALFORMED:
        page = await app.open(world.fox)
        is_text = isinstance(message, str)
        await (page.socket.send_str if is_text else page.socket.send_bytes)(message)
        await asyncio.sleep(2)
        assert page.goodbye == "Malformed", message
    page = await app.open(world.fox)
    await page.socket.send_str(json.dumps(SLIDES) + " " * 8192)
    await asyncio.sleep(2)
    assert page.socket.close_code == aiohttp.WSCloseCode.MESSAGE_TOO_BIG
    assert not world.rows(Slide)


async def test_a_socket_that_never_signs_in_or_falls_silent_is_dropped(world, app):
    unsigned, eager = await app.connect(), await app.connect()
    silent, pinging = await app.open(world.fox), await app.open(world.fox)
    silent.pinger.cancel()
    await eager.ask("open", target="")
    await asyncio.sleep(7)
    assert unsigned.is_closed and eager.is_closed and not silent.is_closed
    await asyncio.sleep(85)
    assert silent.is_closed and not pinging.is_closed


async def test_the_oldest_of_too_many_sockets_gives_way(world, app, monkeypatch):
    monkeypatch.setattr(sockets, "MOST_UNSIGNED", 3)
    monkeypatch.setattr(sockets, "MOST_SOCKETS", 12)
    idle = [await app.connect() for _ in range(3)]
    own = [await app.open(world.fox) for _ in range(sockets.MOST_EACH + 1)]
    await asyncio.sleep(2)
    assert [page.is_closed for page in idle] == [True, False, False]
    assert own[0].goodbye == "TooManyPages" and not any(page.is_closed for page in own[1:])
    for user in (world.owl, world.bear):
        assert (await app.sign_in(user)).token
    with pytest.raises(aiohttp.WSServerHandshakeError, match="503"):
        await app.connect()


async def test_a_backlog_is_paced_but_a_flood_of_taps_is_refused(world, app, chat):
    await chat.start_game()
    page, began = await app.open(world.fox), world.clock()
    for _ in range(3):
        assert "refusal" not in await page.slide(*"DU" * 50)
    assert chat.game.revision == 300 and 5000 <= world.clock() - began < 6000
    replies = await asyncio.gather(*(page.send("hint") for _ in range(110)))
    assert replies[-1]["refusal"] == "TooFast"
    assert "refusal" not in (await app.open(world.owl)).opened


@pytest.mark.slow
async def test_a_page_that_never_reads_holds_up_nobody_and_is_dropped(
    world, app, group, monkeypatch
):
    await group.start_game("6")
    await app.open(world.owl, group.game)
    waiting = []

    async def never_drains(self, frame, kind, send=aiohttp.web.WebSocketResponse.send_frame):
        """Send a frame as usual, but hang for ever if it is for the page that never reads."""
        if self._req.transport.get_extra_info("peername") != address:
            return await send(self, frame, kind)
        waiting.append(frame)
        return await asyncio.Future()

    deaf, fox = app.pages[-1], await app.open(world.fox, group.game)
    address = deaf.socket.get_extra_info("sockname")
    monkeypatch.setattr(aiohttp.web.WebSocketResponse, "send_frame", never_drains)
    monkeypatch.setattr(
        asyncio.selector_events._SelectorTransport,
        "get_write_buffer_size",
        lambda transport: 1 << 20 if transport.get_extra_info("peername") == address else 0,
    )
    bear, began = await app.open(world.bear, group.game), world.clock()
    for revision, slide in enumerate("DU" * 10, 1):
        await fox.slide(slide)
        assert bear.game["revision"] == revision
    assert world.clock() - began < 100 and len(waiting) == 1
    await asyncio.sleep(connection.SEND_TIMEOUT_S + 2)
    await until_quiet()
    assert deaf.is_closed and bear.game["group"]["here_count"] == 2


async def test_an_old_slide_of_one_game_buys_no_free_slides_in_another(world, app, chat):
    await chat.start_game()
    page = await app.open(world.fox)
    await page.slide(*"DU" * 50)
    old = page.game["id"]
    await page.ask("open", target="past_1")
    await asyncio.sleep(5)
    began = world.clock()
    for _ in range(3):
        await page.ask("slides", game=old, seen=99, slides=["U"])
        await page.slide(*"DU" * 50)
    assert world.clock() - began >= 5000


async def test_sockets_that_hang_up_over_their_limit_keep_nobody_out(world, app, chat, port):
    await chat.start_game()
    before = (await port.metrics())["slidebot_app_sockets"]
    for _ in range(90):
        page = await app.sign_in(world.fox)
        page.send("slides", game=10**9, seen=0, slides=["D", "U"] * 50)
        await asyncio.sleep(0.11)
        page.socket._response.connection.transport.abort()
    assert (await port.metrics())["slidebot_app_sockets"] - before <= sockets.MOST_EACH + 1
    await asyncio.sleep(6)
    assert (await port.metrics())["slidebot_app_sockets"] == before


async def test_slides_that_are_sent_just_before_hanging_up_are_stored(world, app, chat):
    await chat.start_game()
    page = await app.open(world.fox)
    page.send("slides", game=page.game["id"], seen=0, slides=["D", "U"])
    await asyncio.sleep(0)
    await page.close()
    assert chat.game.revision == 2


async def test_a_full_worker_says_so_in_its_health_and_metrics(world, app, port, monkeypatch):
    monkeypatch.setattr(sockets, "MOST_SOCKETS", 2)
    before = await port.metrics()
    pages = [await app.open(user) for user in (world.fox, world.owl)]
    with pytest.raises(aiohttp.WSServerHandshakeError, match="503"):
        await app.connect()
    assert await port.get("/healthz") == (503, "the app has no room for another player")
    full, refused = await port.metrics(), "slidebot_app_sockets_refused_total"
    assert full["slidebot_app_sockets"] - before["slidebot_app_sockets"] == 2
    assert (full["slidebot_app_sockets_allowed"], full[refused] - before[refused]) == (2, 1)
    await pages[0].close()
    await asyncio.sleep(1)
    assert await port.get("/healthz") == (200, "ok")


def test_a_low_limit_on_open_files_lowers_a_workers_capacity(monkeypatch):
    monkeypatch.setattr("resource.getrlimit", lambda _: (1024, 1024))
    assert sockets.capacity() == 768


async def test_a_nul_in_a_pictures_name_is_refused_and_keeps_the_socket(world, app):
    page = await app.open(world.fox)
    assert (await page.ask("start", picture="re\0ef"))["refusal"] == "PictureGone"
    assert "refusal" not in await page.ask("start")


async def test_the_limit_on_pictures_ends_on_time_though_the_clock_steps_back(
    world, app, monkeypatch
):
    monkeypatch.setattr(pictures, "MOST_A_MINUTE", 1)
    page = await (await app.start()).open(world.fox)
    name = page.latest["home"]["pictures"][1]["name"]
    assert [(await app.picture(page, "gallery", name))[0] for _ in range(2)] == [200, 429]
    world.step_clock_back(600)
    await asyncio.sleep(61)
    assert (await app.picture(page, "gallery", name))[0] == 200
