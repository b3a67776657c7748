"""The page loses no slide, and applies none twice, whatever fails."""

import asyncio
import contextlib
import json
from random import Random

import pytest
from playwright.async_api import expect

from bot.puzzle.notation import read_board
from storage.schema import Game, Player, Slide
from tests.support.browser import KEYS
from tests.support.screen import Screen

pytestmark = [pytest.mark.real_time, pytest.mark.slow, pytest.mark.sqlite_only]


async def dead_connection(site, screen, bot, play):
    with site.network.stalled():
        await play()
        await screen.see("Not saved yet: 4")
        site.network.cut()


async def reload(site, screen, bot, play):
    with site.network.stalled():
        await play()
        site.network.cut()
        await screen.page.evaluate("() => { WebSocket = class { close() {} } }")
    await screen.page.reload()


async def sleep(site, screen, bot, play):
    """Kill the socket without telling the page, as a phone's sleep does, and then wake the page."""
    site.network.forget()
    await play()
    await screen.tell("visibility_changed", is_visible=True)


async def kill(site, screen, bot, play):
    await bot.kill()
    await play()
    await screen.see("No connection")
    await site.start()


async def upgrade(site, screen, bot, play):
    await bot.terminate()
    await play()
    async with screen.page.expect_event("load"):
        await site.start_upgraded()
    await expect(screen["subtitle"]).to_have_css("font-style", "italic")


@pytest.mark.parametrize("fault", [dead_connection, reload, sleep, kill, upgrade])
async def test_a_game_is_won_through_a_fault(site, fault):
    (bot,) = await site.start()
    screen = await site.play(site.world.fox, level="medium")
    path = await screen.solution()
    await screen.play(path[:2])
    await site.has_stored(path[:2])
    await screen.has_all_confirmed()
    await fault(site, screen, bot, lambda: screen.play(path[2:6]))
    await site.has_stored(path[:6])
    await expect(screen["connection"]).to_be_hidden()
    await screen.ready()
    await screen.play(path[6:])
    await screen.see("Solved!")
    assert site.logged == path


async def test_two_devices_end_on_one_board_and_a_replaced_game_says_so(site):
    await site.start()
    world = site.world
    phone = await site.play(world.fox)
    desk = await site.open(world.fox, width=1000, height=700)
    await desk.ready()
    with site.network.stalled():
        await phone.play("DRR")
        await desk.play("DDD")
    assert await site.stored(3) in ("DRR", "DDD")
    for screen in (phone, desk):
        await screen.shows(read_board(world.rows(Game)[0].board))
    assert sum([await screen["banner"].is_visible() for screen in (phone, desk)]) == 1
    with site.network.stalled():
        world.private(world.fox).write("/newgame 4")
        await world.telegram.until(lambda: len(world.rows(Game)) == 2)
        await phone.play("L" if site.logged == "DRR" else "U")
    await phone.see("That game is over.", "#outcome")
    await phone.press("Open the new game")
    await phone.see("4×4", "#subtitle")


class BadConnection:
    """A relay that drops, repeats and delays a page's messages, and breaks its socket.

    It passes every message faithfully while `is_bad` is False.
    """

    def __init__(self, seed):
        self.rng, self.is_bad = Random(seed), False
        # This holds each slide that the server has confirmed, by its game and revision.
        self.confirmed = {}
        self.tasks = set()

    def connect(self, page):
        """Relay one of the page's sockets, and record which slides the server confirms."""
        server, requests = page.connect_to_server(), {}

        def up(text):
            request = json.loads(text)
            requests[request["id"]] = request
            self._carry(text, server, page)

        def down(text):
            reply = json.loads(text)[2]
            if reply["type"] == "reply" and "revision" in reply:
                sent = requests[reply["id"]]
                revisions = range(sent["seen"] + 1, reply["revision"] + 1)
                for revision, slide in zip(revisions, sent["slides"], strict=False):
                    assert self.confirmed.setdefault((sent["game"], revision), slide) == slide
            self._carry(text, page, server)

        page.on_message(up)
        server.on_message(down)

    def _carry(self, text, to, other):
        """Pass a message to one end of the socket, or mistreat it in a way chosen at random."""
        fate = self.rng.choices(["pass", "drop", "repeat", "delay", "break"], [88, 2, 5, 4, 1])[0]
        if not self.is_bad or fate == "pass":
            to.send(text)
        elif fate == "repeat":
            to.send(text)
            to.send(text)
        elif fate == "delay":
            asyncio.get_running_loop().call_later(self.rng.uniform(0.02, 0.3), to.send, text)
        elif fate == "break":
            self.tasks |= {asyncio.create_task(end.close()) for end in (to, other)}


@pytest.mark.parametrize("seed", [1, 2])
async def test_on_bad_connections_every_screen_ends_on_the_stored_board(site, seed):
    await site.start()
    world = site.world
    group = await world.group()
    group.write("/newgame 4 hard")
    await world.telegram.until(lambda: group.boards)
    url = group.button("📱")[1]["url"]
    users = [world.fox, world.owl, world.bear, world.hare]
    relays = [BadConnection(seed * 10 + index) for index in range(4)]
    screens = [
        await site.open(user, url, route=relay.connect)
        for user, relay in zip(users[:3], relays, strict=False)
    ]
    screens.append(await site.play(world.hare, 4, "hard", route=relays[3].connect))
    alone = await screens[3].position()

    async def play(screen, relay, keys):
        await screen.ready()
        relay.is_bad = True
        for count, arrow in enumerate(keys):
            await screen.page.keyboard.press(KEYS[arrow])
            # Waking makes the page ping, which reveals a lost message long before a timeout would.
            if count % 10 == 0:
                await screen.tell("visibility_changed", is_visible=True)
            await asyncio.sleep(0.08)
        relay.is_bad = False
        await screen.tell("visibility_changed", is_visible=True)

    keys = [Random(seed * 10 + index).choices("LUDR", k=150) for index in range(4)]
    await asyncio.gather(*map(play, screens, relays, keys))
    await asyncio.sleep(3)
    for screen in screens:
        await expect(screen["connection"]).to_be_hidden()
    shared, private = world.rows(Game)
    for screen, game in zip(screens, [shared] * 3 + [private], strict=True):
        await screen.shows(read_board(game.board))
    for user, relay, pressed in zip(users, relays, keys, strict=True):
        slides = world.rows(Slide, player_id=world.rows(Player, telegram_id=user.id)[0].id)
        logged = {(slide.game_id, slide.revision): slide.path for slide in slides}
        assert relay.confirmed and relay.confirmed.items() <= logged.items()
        rest = iter(pressed)
        # The logged slides must be among the pressed ones, in order, and none twice.
        assert all(path in rest for path in logged.values())
    for arrow in keys[3]:
        with contextlib.suppress(ValueError):
            alone = alone.play(arrow)
    assert str(alone) == private.board


async def test_a_board_that_is_solved_offline_shows_its_win_with_no_more_code(site):
    await site.start()
    await site.play(site.world.fox)
    screen = await site.open(site.world.fox)
    await screen.ready()
    await screen.page.route("**/*.js*", lambda route: route.abort())
    with site.network.stalled():
        await screen.play(await screen.solution())
        await expect(screen["whole"]).to_have_css("opacity", "1")
    await screen.see("Solved!")
    await screen.press("Review")
    await screen.see("No connection", "#toast")
    await screen.page.unroute("**/*.js*")
    await asyncio.sleep(2.5)
    await screen.press("Review")
    await screen.see("Move 0 of")


@pytest.mark.parametrize("folder", ["screens", "actions"])
async def test_a_screen_whose_code_fails_to_load_comes_once_it_can(site, folder):
    await site.start()
    screen = await site.play(site.world.fox)
    await screen.page.route(f"**/{folder}/lobby.js*", lambda route: route.abort())
    await screen.menu("Home")
    await screen.press("Play today’s")
    await screen.see("Connecting…", "#notice")
    await asyncio.sleep(4)
    assert len(site.world.rows(Game)) == 1
    await screen.page.unroute(f"**/{folder}/lobby.js*")
    await screen.see("Fewest moves wins", "#lobby")
    await screen.ready()
    await screen.see("Daily puzzle", "#title")


async def test_no_clock_starts_until_the_boards_code_has_come(site):
    await site.start()
    screen = await Screen.native(site.browser, "about:blank")
    await screen.page.route("**/screens/play.js*", lambda route: route.abort())
    await screen.page.goto(site.world.telegram.launch_url(site.world.fox, f"{site.url}?open=daily"))
    await screen.see("Connecting…", "#notice")
    await asyncio.sleep(4)
    assert not site.world.rows(Game)
    await screen.page.unroute("**/screens/play.js*")
    await screen.ready()


async def test_a_screen_whose_code_stalls_says_so(site):
    await site.start()
    screen = await site.play(site.world.fox)
    held = []
    await screen.page.route("**/screens/lobby.js*", lambda route: held.append(route))
    await screen.menu("Home")
    await screen.press("Play today’s")
    await screen.see("Connecting…", "#notice")
    await held[0].continue_()
    await screen.see("Fewest moves wins", "#lobby")


async def test_a_minimised_app_starts_no_clock(site):
    await site.start()
    screen = await site.open(site.world.fox, f"{site.url}?open=daily")
    await screen.tell("visibility_changed", is_visible=False)
    await asyncio.sleep(5)
    assert not site.world.rows(Game)
    await screen.tell("visibility_changed", is_visible=True)
    await screen.ready()


async def test_a_press_with_no_size_slides_only_the_tile_that_is_then_clicked(site):
    await site.start()
    screen = await site.play(site.world.fox)
    box = await screen.tile(9).bounding_box()
    await screen.play("D")
    wrong = {"clientX": box["x"] - 20, "clientY": box["y"] + 20, "width": 0, "height": 0}
    for event in ("pointerdown", "pointerup"):
        await screen["board"].dispatch_event(event, wrong)
    await screen.tile(9).dispatch_event("click", {"detail": 1})
    await site.has_stored("DU")


async def test_a_browser_that_cannot_run_the_page_is_pointed_to_the_buttons(site):
    await site.start()
    screen = await site.open(site.world.fox, java_script_enabled=False)
    await expect(screen["failure"]).to_be_hidden()
    await screen.see("The buttons in the chat still work")
