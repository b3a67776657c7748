"""In Chromium, the page copes with what Telegram's real clients and their devices do."""

import asyncio
from dataclasses import replace

import pytest
from playwright.async_api import expect

from storage.schema import Game

pytestmark = [pytest.mark.real_time, pytest.mark.slow]

# This script lists the text of each visible control that overflows its box or the window.
OVERFLOWING = """() => [...document.querySelectorAll("button:not(.tile, .picture), label span")]
    .filter(each => each.offsetParent && (each.scrollWidth > each.clientWidth + 1
        || each.getBoundingClientRect().right > innerWidth))
    .map(each => each.id || each.textContent)"""
SET_CLOCK = "shift => { const { now } = Date; Date.now = () => now() + shift; }"


async def raise_page(screen):
    for is_visible in (False, True):
        await screen.tell("visibility_changed", is_visible=is_visible)


async def bottom(locator):
    box = await locator.bounding_box()
    return box["y"] + box["height"]


async def scroll_to_end(screen):
    await screen.next_frame()
    await screen.page.evaluate("for (const each of document.all) each.scrollTop = 1e5")


async def test_a_raised_page_offers_a_race_and_the_way_back_outlasts_a_reload(site):
    await site.start()
    world, den = site.world, await site.world.group()
    await den.send("/help", by=world.owl)
    owl = await site.play(world.owl, level="medium")
    await den.send("/race")
    await owl.play((await owl.solution())[0])
    await site.stored(1)
    await expect(owl["banner"]).to_be_hidden()
    await raise_page(owl)
    await owl.see("There’s a race in your group", "#banner")
    assert len(world.rows(Game)) == 1
    await owl.press("Open")
    await owl.see("Race", "#title")
    await raise_page(owl)
    await owl.next_frame()
    await expect(owl["banner"]).to_be_hidden()
    await world.private(world.owl).send("/daily")
    await owl.see("Your game is ready: Daily puzzle", "#banner")
    await owl.play((await owl.solution())[0])
    await expect(owl["banner"]).to_be_hidden()
    await raise_page(owl)
    await owl.press("Open")
    await owl.see("Daily", "#title")
    await owl.page.reload()
    await owl.ready()
    assert (await owl.told("web_app_setup_back_button"))[-1] == {"is_visible": True}
    await owl.tell("back_button_pressed")
    await owl.see("Race", "#title")
    await world.private(world.owl).send("/newgame 4")
    await raise_page(owl)
    await owl.see("Your game is ready", "#banner")
    await owl.press("Not now")
    await expect(owl["banner"]).to_be_hidden()


async def test_an_unknown_link_leads_home_and_versions_are_not_decimals(site):
    await site.start()
    fox = await site.open(site.world.fox, f"{site.url}?tgWebAppStartParam=ad-7", version="7.10")
    await fox.see("I don’t know that link.", "#toast")
    await expect(fox["home"]).to_be_visible()
    assert await fox.told("web_app_setup_swipe_behavior")
    assert not await fox.told("web_app_request_safe_area")


async def test_the_timer_ignores_the_devices_clock(site):
    await site.start()
    fox = await site.play(site.world.fox, level="medium")
    await fox.play((await fox.solution())[0])
    await fox.see("0:01", "#time")
    for shift in (-3_600_000, 7_200_000):
        await fox.page.evaluate(SET_CLOCK, shift)
        await asyncio.sleep(0.3)
        assert "0:01" <= await fox["time"].inner_text() <= "0:15"


async def test_everything_can_be_reached_in_a_viewport_shorter_than_the_window(site):
    await site.start()
    fox = await site.open(site.world.fox)
    await expect(fox["home"]).to_be_visible()
    await fox.tell("viewport_changed", height=300, is_state_stable=True)
    await site.world.private(site.world.fox).send("/newgame")
    await expect(fox["banner"]).to_be_visible()
    await fox.next_frame()
    await scroll_to_end(fox)
    assert await bottom(fox["pictures"]) <= (await fox["banner"].bounding_box())["y"]
    assert await bottom(fox["banner"]) <= 300
    await fox.press("Open")
    await fox.ready()
    await fox["more"].click()
    await scroll_to_end(fox)
    assert await bottom(fox.frame.get_by_role("button", name="Cancel")) <= 300
    assert (await fox["dialog"].bounding_box())["y"] >= 0
    assert await bottom(fox["play"]) <= 300


@pytest.mark.parametrize("language", ["en", "ru"])
async def test_no_label_overflows_in_landscape(site, language):
    await site.start()
    world, den = site.world, await site.world.group()
    world.owl = replace(world.owl, language_code=language)
    await den.send("/newgame turns")
    shared = await site.open(world.owl, den.button("📱")[1]["url"], width=420, height=310)
    await shared.ready()
    await shared["seat"].click()
    await shared.see("Owl", "#people")
    await den.send("/race easy", by=world.owl)
    racer = await site.open(world.owl, den.button("📱")[1]["url"], width=420, height=310)
    await racer.ready()
    found = await shared.page.evaluate(OVERFLOWING)
    await racer.solve()
    await asyncio.sleep(1.2)
    found += await racer.page.evaluate(OVERFLOWING)
    await racer["to-home"].click()
    await racer["pictures"].locator("button").nth(1).click()
    await racer.ready()
    await racer.play((await racer.solution())[0])
    await racer["undo"].click()
    await racer["board"].focus()
    await racer.solve()
    await asyncio.sleep(1.2)
    found += await racer.page.evaluate(OVERFLOWING)
    await racer["open-review"].click()
    await expect(racer["par-path"]).to_be_visible()
    assert found + await racer.page.evaluate(OVERFLOWING) == []
