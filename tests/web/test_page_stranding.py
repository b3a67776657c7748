"""In Chromium, the page tells a player where they stand in a race, a match or a turn queue."""

import asyncio

import pytest
from playwright.async_api import expect

from bot.base.clock import MINUTE
from storage.schema import Chat, Contest, Entrant, Game, Job, Seat
from tests.support.processes import eventually

pytestmark = [pytest.mark.real_time, pytest.mark.slow]


@pytest.fixture
async def den(site):
    await site.start()
    return await site.world.group()


async def open_for(site, den, command, *users):
    den.write(command)
    await site.world.telegram.until(lambda: den.last.file)
    return [await site.open(user, den.button("📱")[1]["url"]) for user in users]


def hasten(site, column):
    """Bring one of the latest round's times forward to now, to spare the test the wait."""
    now = site.world.clock()
    with site.world.database.transaction(writes=True) as tx:
        for entrant in tx.all(Entrant):
            tx.change(entrant, joined_at=now - MINUTE)
        tx.change(tx.find(Contest), **{column: now})
        tx.change(tx.find(Job, kind="round_clock"), due_at=now)


async def test_a_match_calls_a_finisher_and_tells_an_idler_that_they_are_out(site, den):
    world = site.world
    owl, bear = await open_for(site, den, "/race 3 rounds easy in 10m", world.owl, world.bear)
    await bear.see("Joined: 2")
    assert len(await bear.told("web_app_request_write_access")) == 1
    await bear["lobby-seat"].dblclick()
    await bear.see("You’ve left the match.")
    await asyncio.sleep(0.6)
    await bear.page.reload()
    await bear.see("You’ve left the match.")
    assert sum(entrant.is_taking_part for entrant in world.rows(Entrant)) == 1
    await bear.press("Join again")
    await bear.see("Joined: 2")
    hasten(site, "opens_at")
    await owl.ready()
    await asyncio.sleep(1)
    await owl.solve()
    await bear.see("or the round ends", "#advice")
    await owl.press("Home")
    hasten(site, "ends_at")
    await owl.see("Round 2 of 3 starts in 0:", "#banner")
    await bear.see("This round is over", "#outcome")
    await bear.see("you’re out of the match", "#notes")
    await owl.press("Go to the start")
    await expect(owl["banner"]).to_be_hidden()
    # Allow extra time, because the break between rounds is as long as the usual timeout.
    await expect(owl["play"]).to_be_visible(timeout=40_000)
    await owl.ready()
    await owl.see("Round 2 of 3", "#title")
    assert sum(entrant.is_taking_part for entrant in world.rows(Entrant)) == 1
    await bear.press("Join again")
    await bear.see("Round 2 of 3", "#title")


async def test_a_starter_ends_a_finished_race_and_starts_a_rematch(site, den):
    (fox,) = await open_for(site, den, "/race easy", site.world.fox)
    await fox.ready()
    await asyncio.sleep(1)
    await fox.solve()
    await fox.press("🏆 End the race")
    await fox.see("Fox won", "#notes")
    await fox.press("🔁 Rematch")
    await fox.ready()
    den.write("/stop race")
    await fox.see("The race is over", "#outcome")


async def test_a_player_is_told_of_a_missed_turn_and_can_skip_an_absent_one(site, den):
    world = site.world
    (owl,) = await open_for(site, den, "/newgame turns", world.owl)
    await owl.ready()

    async def age_the_turn():
        await eventually(lambda: world.rows(Game)[0].turn_shown_at)
        with world.database.transaction(writes=True) as tx:
            tx.change(tx.find(Chat, is_group=True), turn_seconds=0)
            tx.change(tx.find(Game), turn_shown_at=world.clock() - 11 * MINUTE)
        # The page reads the game again when it is reloaded.
        await owl.page.reload()
        await owl.ready()

    await owl["seat"].dblclick()
    await owl.see("Leave", "#seat")
    await age_the_turn()
    assert len(world.rows(Seat)) == 2
    await owl.press("Skip")
    for news in ("you were skipped", "you’re out of the queue"):
        await owl.see("Your go", "#up")
        await age_the_turn()
        den.press("⏭")
        await owl.see(news, "#turn-news")
        await asyncio.sleep(1)
        den.press("⏭")


async def test_a_lobby_says_that_its_match_is_off_when_the_host_is_forgotten(site):
    await site.start()
    host = site.world.private(site.world.fox)
    host.write("/race 2 rounds in 10m")
    await site.world.telegram.until(lambda: host.messages)
    owl = await site.open(site.world.owl, host.button("📱")[1]["url"])
    await owl.see("Joined: 1")
    await host.send("/forgetme")
    host.press("Delete")
    await owl.see("The match has been called off.", "#banner")
    await expect(owl["lobby"]).to_be_hidden()
