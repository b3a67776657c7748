"""The page says what has become of offline slides, and shows a lost connection on every screen."""

import asyncio
import contextlib
import re

import pytest
from playwright.async_api import expect

from storage.schema import Chat, Game, Slide
from tests.support.browser import KEYS
from tests.support.processes import eventually

pytestmark = [pytest.mark.real_time, pytest.mark.slow, pytest.mark.sqlite_only]

DENY_STORAGE = "Storage.prototype.setItem = () => { throw new Error('Denied.') }; null"


@contextlib.contextmanager
def offline(site):
    """Break the pages' connections, and let them make no other in this block."""
    ports, site.network.ports = site.network.ports, []
    site.network.cut()
    try:
        yield
    finally:
        site.network.ports = ports


async def reopen(site, screen):
    """Open the app afresh on the same device, at the player's current game."""
    await screen.page.goto(site.world.telegram.launch_url(site.world.fox, site.url))


async def open_daily(site, **how):
    screen = await site.open(site.world.fox, f"{site.url}?open=daily", **how)
    await screen.see("Daily puzzle", "#title")
    await screen.ready()
    return screen


async def press_keys(screen, path, pause=0):
    """Press a path's keys, whether or not the page is ready for them."""
    for arrow in path:
        await screen.page.keyboard.press(KEYS[arrow])
        await asyncio.sleep(pause)


async def test_an_offline_win_outlasts_the_app_the_server_and_a_new_game(site):
    (bot,) = await site.start()
    world = site.world
    screen = await site.play(world.fox)
    await bot.kill()
    path = await screen.solution()
    await screen.play(path)
    await screen.see("Solved!", "#title")
    await screen.see("Not saved yet", "#subtitle")
    await screen.see(f"No connection · Not saved yet: {len(path)}", "#connection")
    await expect(screen["time"]).to_have_text("–")
    await screen.page.goto("about:blank")
    await site.start()
    world.private(world.fox).write("/newgame 4")
    await eventually(lambda: len(world.rows(Game)) == 2)
    await reopen(site, screen)
    await screen.see("You solved “Harbour”, and your win is saved.", "#banner")
    await screen.see("4×4", "#subtitle")
    await screen.press("See the result")
    await screen.see("Solved!", "#outcome")
    await expect(screen["time"]).to_have_text("–")
    await expect(screen["banner"]).to_be_hidden()
    assert [game.status for game in world.rows(Game)] == ["won", "playing"]


async def test_lost_slides_are_counted_and_explained_until_that_is_dismissed(site):
    await site.start()
    world = site.world
    chat = world.private(world.fox)
    chat.write("/newgame 4 harbour")
    await eventually(lambda: chat.boards)
    screen = await site.open(world.fox)
    await screen.ready()
    await screen.play("D")
    await site.has_stored("D")
    with offline(site):
        await screen.play("RL" * 6)
        chat.press("⬇️")
        await site.has_stored("DD")
    await screen.see("Slides lost in “Harbour”: 12\nThe board has changed", "#banner")
    await screen.shows(chat.position)
    await screen.page.reload()
    await screen.press("More")
    await screen.press("Home")
    await expect(screen["home"]).to_be_visible()
    await screen.see("Slides lost in “Harbour”: 12", "#banner")
    await screen.press("OK")
    await screen.page.reload()
    await expect(screen["home"]).to_be_visible()
    await expect(screen["banner"]).to_be_hidden()


async def test_slides_that_cannot_be_stored_are_not_lost_in_silence_to_an_upgrade(site):
    (bot,) = await site.start()
    screen = await site.play(site.world.fox)
    await screen.page.evaluate(DENY_STORAGE)
    await bot.terminate()
    await screen.play("DRR")
    await screen.see("Not saved yet: 3 · Keep the app open", "#connection")
    await site.start_upgraded()
    await screen.see("Slides lost in “Harbour”: 3\nThis page is too old.", "#banner")
    await expect(screen["connection"]).to_be_hidden()


async def test_every_screen_shows_a_lost_connection(site):
    async def check(name):
        await expect(screen[name]).to_be_visible()
        with offline(site):
            await screen.see("No connection", "#connection")
        await expect(screen["connection"]).to_be_hidden()

    await site.start()
    screen = await site.open(site.world.fox)
    await check("home")
    await screen.start()
    await screen.solve()
    await check("result")
    await screen.press("Review")
    await check("review")


async def test_a_lobby_stops_counting_while_offline_and_then_goes_on(site):
    await site.start()
    screen = await site.open(site.world.fox, f"{site.url}?open=daily")
    await expect(screen["countdown"]).to_be_visible()
    with offline(site):
        await screen.see("No connection", "#connection")
        await expect(screen["countdown"]).to_be_hidden()
    await expect(screen["countdown"]).to_be_visible()
    with site.network.stalled():
        await screen.see("…", "#countdown")
    await screen.ready()


async def test_the_daily_runs_only_a_few_slides_ahead_even_after_a_reload(site):
    await site.start()
    screen = await open_daily(site)
    with offline(site):
        await press_keys(screen, "DRLRLRLR")
        await screen.see("Waiting for your moves to save", "#connection")
        await expect(screen["moves"]).to_have_text("5")
        await screen.page.goto("about:blank")
    await screen.page.add_init_script("WebSocket = class { close() {} }")
    await screen.page.go_back()
    await screen.see("Waiting for your moves to save", "#connection")
    await press_keys(screen, "RL")
    await screen.next_frame()
    await expect(screen["moves"]).to_have_text("5")
    assert not site.world.rows(Slide)


async def test_fast_play_on_the_daily_is_not_held_up_by_a_slow_connection(site):
    def delay(page):
        """Relay a page's socket with a round trip of 250 ms."""
        server, later = page.connect_to_server(), asyncio.get_running_loop().call_later
        page.on_message(lambda text: later(0.125, server.send, text))
        server.on_message(lambda text: later(0.125, page.send, text))

    await site.start()
    screen = await open_daily(site, route=delay)
    await press_keys(screen, "D" + "RL" * 15, pause=0.125)
    await site.has_stored("D" + "RL" * 15)
    await screen.press("Undo")
    await screen.see("undo adds moves", "#advice")
    await expect(screen["moves"]).to_have_text("32")


async def test_advice_marks_a_tile_whose_number_is_hidden_and_a_past_daily_has_a_date(site):
    await site.start()
    world = site.world
    screen = await site.play(world.fox)
    await screen.see("Slide 9 down", "#advice")
    with world.database.transaction(writes=True) as tx:
        tx.change(tx.find(Chat, telegram_id=world.fox.id), shows_numbers=False)
    await screen.page.reload()
    await screen.ready()
    await screen.see("Slide the marked tile down", "#advice")
    await expect(screen.tile(9)).to_have_class(re.compile("is-hinted"))
    screen = await site.open(world.fox, f"{site.url}?open=past_2")
    await expect(screen["title"]).to_have_text(re.compile(r"\w+ \d+ · Daily puzzle"))
