"""The coach and the lessons in Chromium, followed only by what the page shows."""

import re

import pytest
from playwright.async_api import expect

from bot.puzzle.board import reverse
from bot.puzzle.shuffles import WARM_UPS
from storage.schema import Game, Player
from tests.support.browser import KEYS
from tests.support.processes import eventually
from tests.support.world import TRAP

pytestmark = [pytest.mark.real_time, pytest.mark.slow, pytest.mark.sqlite_only]


async def press_keys(screen, path):
    for arrow in path:
        await screen.page.keyboard.press(KEYS[arrow])
        await screen.next_frame()


async def follow_arrows(screen, end):
    """Slide as the coach's arrow says, until the element `end` shows."""
    while True:
        await expect(screen["coach-arrow"].or_(end).locator("visible=true").first).to_be_visible()
        if await end.is_visible():
            return
        await press_keys(screen, await screen["coach-arrow"].get_attribute("data-way"))


async def test_the_coach_keeps_up_names_hidden_numbers_and_leads_to_the_win(site):
    await site.start()
    screen = await site.play_from_chat(f"reef {TRAP}")
    await screen.menu("Settings")
    await screen.frame.get_by_role("switch", name="Numbers on tiles").uncheck()
    await screen.press("Back")
    await screen.ready()
    await screen.press("Hint")
    await screen.see("3 and 4 are trapped", "#coach")
    await expect(screen["coach-spoken"]).to_have_text("💡 Move 4 ↓ · Marked cell: row 3, column 3")
    await expect(screen.tile(4)).to_contain_class("is-hinted")
    await expect(screen.frame.locator("#tiles .tile:not(.is-plain)")).to_have_text(["3", "4"])
    with site.network.stalled():
        await press_keys(screen, "D")
        await expect(screen["coach-arrow"]).to_have_attribute("data-way", "L")
    await press_keys(screen, "R")
    await screen.see("Bring 2 to the marked cell", "#coach")
    await screen.has_all_confirmed()
    await screen.page.reload()
    await screen.see("Bring 2 to the marked cell", "#coach")
    await screen.press("Hint")
    await expect(screen["coach-target"]).to_be_hidden()
    await eventually(lambda: not site.world.rows(Game)[0].shows_hint)
    await screen.page.wait_for_timeout(600)
    await screen.press("Hint")
    await follow_arrows(screen, screen["stars"])
    assert site.world.rows(Game)[0].status == "won"


async def test_a_newcomer_watches_the_first_lesson_errs_and_does_it_alone(site):
    await site.start()
    screen = await site.open(site.world.fox)
    await screen["banner"].get_by_role("button", name="Show me").click()
    for sentence in ("into the pocket", "round in a circle", "back up"):
        await screen.see(sentence, "#coach")
        await screen["lesson-on"].click()
    await screen.press("My turn")
    await press_keys(screen, "DDD")
    await screen.see("3 was already in place", "#lesson-news")
    await screen.press("Take it back")
    await expect(screen.tile(3)).to_have_accessible_name("3, row 1, column 3")
    await follow_arrows(screen, screen["lesson-on"])
    await screen.press("Now on my own")
    await expect(screen["coach"]).to_be_hidden()
    site.network.cut()
    with site.network.stalled():
        await press_keys(screen, reverse(WARM_UPS[1]))
    await screen.see("Lesson done", "#lesson-news")
    assert site.world.rows(Player)[0].lessons == ["pocket"] and not site.world.rows(Game)
    await screen.press("Next: One tile")
    await screen.see("Bring 1 to the marked cell", "#coach")
    await screen.press("Back")
    await expect(screen["lessons"].locator(".is-done")).to_have_text(re.compile("The pocket"))


async def test_one_tap_skips_the_course_for_good(site):
    await site.start()
    screen = await site.open(site.world.fox)
    await screen.press("Not now")
    await expect(screen["banner"]).to_be_hidden()
    await screen.page.reload()
    await screen.see("0/8", "#learn")
    await expect(screen["banner"]).to_be_hidden()
