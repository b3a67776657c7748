"""Tests of the limits on the app's socket: on bad messages, silence, numbers and rates."""

import asyncio
import json

import aiohttp
import pytest

from bot.web import connection, sockets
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
    json.dumps({"type": "start", "id": 9, "size": 7}),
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
