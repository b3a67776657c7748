"""Every screen of the app in Chromium: its accessibility, fit, animations and sounds."""

from pathlib import Path

import pytest
from playwright.async_api import expect

from storage.schema import Chat
from tests.support.processes import eventually
from tests.support.tour import THEMES, tour

pytestmark = [pytest.mark.real_time, pytest.mark.slow, pytest.mark.sqlite_only]

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
# This script lists the serious and critical faults that axe-core finds once the screen is still.
FIND_FAULTS = """async () => {
  await Promise.allSettled(document.getAnimations().map((each) => each.finished));
  const { violations } = await axe.run({ preload: false });
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.target}`));
}"""
# This script records the pitch of each tone that the page starts.
NOTE_TONES = """() => {
  window.tones = [];
  const { start } = OscillatorNode.prototype;
  OscillatorNode.prototype.start = function (when) {
    tones.push(Math.round(this.frequency.value));
    start.call(this, when);
  };
}"""
SLIDE, ROW, WIN = [420], [659, 880], [392, 523, 659, 784, 1047]
ANIMATIONS = "document.getAnimations().map((each) => each.animationName)"


@pytest.mark.skipif(not AXE.exists(), reason="axe-core is not installed: run `make lint` once")
@pytest.mark.parametrize(
    ("theme", "language", "width", "height"),
    [
        ("light", "uk", 320, 568),
        ("light", "fa", 320, 568),
        ("dark", "en", 390, 720),
        ("light", "zh-hans", 1280, 720),
    ],
)
async def test_every_screen_fits_and_has_no_serious_fault(site, theme, language, width, height):
    await site.start()
    site.world.fox.language_code, faults = language, []
    async for name, screen in tour(site, theme=THEMES[theme], width=width, height=height):
        if not await screen.page.evaluate("'axe' in window"):
            await screen.page.evaluate(AXE.read_text("utf-8"))
        faults += [(name, fault) for fault in await screen.page.evaluate(FIND_FAULTS)]
        assert await screen.page.evaluate("document.documentElement.scrollWidth") <= width, name
        if "won" in name or name == "win":
            await expect(screen["again"]).to_be_in_viewport(ratio=1)
        if name == "leaders":
            await expect(screen["places"].locator(".is-own")).to_be_in_viewport(ratio=1)
    assert not faults


async def near_the_end(site, **device):
    """Open the app on a board whose second row is one move from finished, and return the screen.

    This also starts the page's audio with a key press and records every tone in `window.tones`, so
    that a test can check which sounds the next moves play.
    """
    await site.start()
    screen = await site.play_from_chat("reef 1 2 3 / 4 5 _ / 7 8 6 / 9", **device)
    await screen.page.evaluate(NOTE_TONES)
    await screen.page.wait_for_function(
        "() => performance.getEntries().some((each) => /sound/.test(each.name))"
    )
    # Any key wakes the audio, which takes a moment.
    await screen.page.keyboard.press("x", delay=1000)
    return screen


async def test_a_row_closes_its_seams_and_a_slide_a_row_and_a_win_each_sound(site):
    screen = await near_the_end(site)
    joined = screen.frame.locator(".is-joined")
    await expect(joined).to_have_count(3)
    await screen.play("U")
    await expect(joined).to_have_count(6)
    await screen.play("U")
    await screen.page.wait_for_function(f"() => {ANIMATIONS}.includes('land')")
    assert await screen.page.evaluate("tones") == ROW + SLIDE + WIN + SLIDE
    # Enter works even though the win's animations are still running.
    await screen.page.keyboard.press("Enter")
    await screen.see("Space", "#title")


async def test_sound_vibration_and_motion_can_each_be_turned_off(site):
    screen = await near_the_end(site, reduced_motion="reduce")
    await screen.menu("Turn the sound off")
    await screen.menu("Settings")
    await expect(screen.frame.get_by_role("switch", name="Sound")).not_to_be_checked()
    await screen.frame.get_by_role("switch", name="Vibration").uncheck()
    await screen.press("Back")
    await screen.ready()
    await screen.play("UU")
    await expect(screen["stars"].locator(".is-lit")).to_have_count(3)
    assert not {"land", "burst"} & set(await screen.page.evaluate(ANIMATIONS))
    assert not await screen.page.evaluate("tones")
    assert not await screen.told("web_app_trigger_haptic_feedback")
    # The same player's other device has its own switches.
    other = await site.open(site.world.fox, f"{site.url}?open=settings")
    await expect(other.frame.get_by_role("switch", name="Sound")).to_be_checked()


async def test_size_and_level_outlast_a_reconnection_and_spring_back_offline(site):
    await site.start()
    screen = await site.open(site.world.fox)
    await screen.choose(Size="5×5")
    await eventually(lambda: site.world.rows(Chat)[0].size == 5)
    await screen.page.reload()
    await expect(screen["home-size"]).to_have_value("5")
    site.network.cut()
    with site.network.stalled():
        await screen.see("No connection", "#connection")
        await screen.choose(Size="6×6")
        await expect(screen["home-size"]).to_have_value("5")
    await expect(screen["connection"]).to_be_hidden()
    await screen.pick("Reef")
    await screen.see("5×5 · medium", "#subtitle")


async def test_a_solved_daily_offers_a_reminder_and_a_shortcut_where_one_can_be_added(site):
    await site.start()
    screen = await site.open(site.world.fox, timezone_id="Asia/Tokyo")
    await screen.press("Play today’s")
    await expect(screen["play"]).to_be_visible()
    await screen.ready()
    await screen.solve()
    await screen.press("Home")
    await screen.see("1 day in a row", "#today")
    await screen.tell("home_screen_checked", status="unsupported")
    await screen.press("⏰ Remind me")
    await screen.see("Asia/Tokyo", "#toast")
    await expect(screen["remind"]).to_be_hidden()
    await expect(screen["shortcut"]).to_be_hidden()
    await screen.tell("home_screen_checked", status="missed")
    await screen.press("Add to home screen")
    assert await screen.told("web_app_check_home_screen") and await screen.told(
        "web_app_add_to_home_screen"
    )
    assert await screen.told("web_app_request_write_access")
    await screen["suggested"].click()
    await screen.ready()


async def test_the_keyboard_alone_reaches_the_settings_and_changes_the_language(site):
    await site.start()
    screen = await site.open(site.world.fox)
    keyboard = screen.page.keyboard
    await expect(screen["home-heading"]).to_be_focused()
    for key in ("Tab", "Tab", "Enter"):
        await keyboard.press(key)
    await expect(screen["settings-heading"]).to_be_focused()
    for key in [*["Tab"] * 5, "ArrowDown"]:
        await keyboard.press(key)
    await screen.see("Ajustes", "#settings-heading")
    await expect(screen.frame.get_by_role("combobox", name="Idioma")).to_be_focused()


async def test_in_persian_the_page_runs_right_to_left_but_the_board_does_not(site):
    site.world.fox.language_code = "fa"
    screen = await near_the_end(site)
    await expect(screen.frame.locator("html")).to_have_attribute("dir", "rtl")
    title, more, first, third, goal = [
        (await each.bounding_box())["x"]
        for each in (
            screen["title"],
            screen["more"],
            screen.tile(1),
            screen.tile(3),
            screen["goal"],
        )
    ]
    assert more < title and goal < third and first < third
    await screen.play("R")
    await site.has_stored("R")
