"""Three people in Chromium, one of them on buttons. On PostgreSQL they are on two workers."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from bot.base.clock import MINUTE
from storage.schema import Contest, Game, Job, Player, Scoreboard, Slide
from tests.support import crowds, postgres
from tests.support.processes import eventually
from tests.support.world import ARROW_KEYS

pytestmark = [pytest.mark.real_time, pytest.mark.slow]


@pytest.fixture
async def den(site):
    """Start the bot and return a group, in which Owl has a name that looks like markup."""
    site.bots = await site.start(workers=1 if site.world.database.is_sqlite else 2)
    site.world.owl.first_name = "<i>Owl</i>"
    return await site.world.group()


async def open_for_owl_and_bear(site, den, command):
    """Send a command to the group, and return Owl's and Bear's pages, each on its own worker."""
    den.write(command)
    await site.world.telegram.until(lambda: den.last.file)
    url, screens = den.button("📱")[1]["url"], []
    for index, user in enumerate((site.world.owl, site.world.bear)):
        with site.network.only_to(index):
            screens.append(await site.open(user, url))
            await screens[-1].ready()
    return screens


async def test_three_finish_a_shared_board_in_turns(site, den):
    world = site.world
    owl, bear = await open_for_owl_and_bear(site, den, "/newgame turns")
    for screen in (owl, bear):
        await screen.press("Join")
        await screen.see("Leave")
    await bear.see("<i>Owl</i>", "#people")
    path = den.solution
    await bear.play(path[0])
    await bear.see("Fox", "#toast")
    await bear.shows(den.position)
    for index, arrow in enumerate(path):
        if screen := (None, owl, bear)[index // 3 % 3]:
            await screen.see("Your go")
            await expect(screen["turn"]).to_contain_text(re.compile(r"\d:\d\d"))
            await screen.play(arrow, "tap")
        else:
            if index % 3 == 0:
                await world.shows_the_truth(den)
            den.press(ARROW_KEYS[arrow])
        await site.has_stored(path[: index + 1])
        if index == 3:
            await expect(bear["tiles"].locator(".person")).to_have_text("<i>Owl</i>")
        for screen in (owl, bear):
            await screen.shows(den.position)
    await world.telegram.until(lambda: "Solved" in den.board.text)
    for name in ("Fox", "<i>Owl</i>", "Bear"):
        await bear.see(name, "#notes")
        assert name in den.board.text


async def test_three_race_to_the_podium_and_the_winner_watches(site, den):
    owl, bear = await open_for_owl_and_bear(site, den, "/race easy")
    assert await owl.position() == await bear.position()
    await owl.solve()
    await bear.see("🥇", "#rows")
    await owl["rows"].get_by_role("button", name="Bear").click()
    await owl.see("Bear", "#title")
    await bear.play("D")
    await owl.shows(await bear.position())
    if len(site.bots) > 1:
        await site.bots[1].kill()
    await bear.solve()
    fox = await den.follow_link("buttons")
    await site.world.telegram.until(lambda: fox.boards, seconds=60)
    await fox.solve(pause=0.2)
    await owl.see("🥉", "#rows")
    order = await owl["rows"].locator("bdi").all_inner_texts()
    den.write("/stop race")
    await site.world.telegram.until(lambda: "race is over" in den.last.text, seconds=60)
    assert re.findall(r"[🥇🥈🥉] (\S+)", den.last.text) == order and len(set(order)) == 3


async def test_in_a_crowd_ones_own_row_is_in_view_with_its_whole_place(site, den):
    owl, _ = await open_for_owl_and_bear(site, den, "/race easy")
    with site.world.database.transaction(writes=True) as tx:
        crowds.fill_contest(tx, tx.find(Scoreboard), won=1200)
        game = tx.find(Game, starter_id=tx.find(Player, name="<i>Owl</i>").id)
        # Owl has taken longer than anyone in the crowd.
        tx.change(game, started_at=site.world.clock() - MINUTE)
    await owl.solve()
    own = owl["rows"].locator(".is-own")
    place = own.locator("span").first
    await expect(place).to_have_text("1201")
    await expect(own).to_be_in_viewport(ratio=1)
    assert await place.evaluate("cell => cell.scrollWidth <= cell.clientWidth")


async def test_two_play_a_match_from_its_lobby_to_its_podium(site, den):
    den.write("/race 2 rounds easy in 10m")
    await site.world.telegram.until(lambda: den.last.file)
    url = den.button("📱")[1]["url"]
    owl, bear = [await site.open(user, url) for user in (site.world.owl, site.world.bear)]
    await bear.see("Joined: 2")
    await bear.see("9:", "#countdown")
    # The round is brought forward, to spare the test the ten minutes' wait.
    with site.world.database.transaction(writes=True) as tx:
        tx.change(tx.find(Contest), opens_at=site.world.clock())
        tx.change(tx.find(Job, kind="round_clock"), due_at=site.world.clock())
    for number in (1, 2):
        for screen in (owl, bear):
            await screen.ready()
            await screen.see(f"Round {number} of 2", "#title")
            await screen.solve()
        if number == 1:
            await bear.see("Next round in 0:", "#again")
            await bear.see("<i>Owl</i> · ", "#lobby-note")
    await bear.see("won the match", "#notes")
    await bear.see("<i>Owl</i> · ", "#rivals-title")


class TestOnItsOwnServer:
    @pytest.fixture
    def database_url(self, postgres_url):
        with postgres.Server() as self.server:
            yield self.server.url

    async def test_a_database_restart_costs_no_slide(self, site, den):
        owl, bear = await open_for_owl_and_bear(site, den, "/newgame 4")
        await asyncio.to_thread(self.server.stop)
        await owl.play("DRR")
        await owl.see("Not saved yet: 3")
        await asyncio.to_thread(self.server.start)
        site.world.database.engine.dispose()
        await eventually(lambda: len(site.world.rows(Slide)) == 3)
        await owl.play("D")
        await site.has_stored("DRRD")
        await bear.shows(den.position)
