"""A player's own page, and the tables that it and a group's messages lead to."""

import asyncio
from datetime import UTC, timedelta

import pytest

from bot.play import calendar
from bot.web.progress_view import SOLVES_A_PAGE
from bot.web.table_views import ROWS_A_PAGE
from storage.schema import Chat, Game, Scoreboard
from tests.support import crowds
from tests.support.meter import metered
from tests.support.world import NEAR_THE_END


async def turn(page, kind, way):
    """Follow a view's links to its last page in one direction, and return all the pages."""
    pages = [page.latest[kind]]
    while pages[-1][way]:
        await page.ask("open", target=pages[-1][way])
        pages.append(page.latest[kind])
    return pages


async def test_every_solve_is_listed_once_in_both_directions(world, app, chat, group):
    await group.start_game(position=NEAR_THE_END)
    await group.tap(8)
    await group.wait(20)
    await group.tap(9, by=world.owl)
    await chat.start_game(position=NEAR_THE_END)
    await chat.solve()
    with world.database.transaction(writes=True) as tx:
        crowds.add_history(tx, chat.game, SOLVES_A_PAGE)
    page = await app.open(world.fox, "me_0_0")
    pages = await turn(page, "progress", "older")
    wins = [win for each in pages for win in each["wins"]]
    assert [win["target"] for win in wins] == [
        f"g{it.id}" for it in world.rows(Game, status="won")
    ][::-1]
    assert wins[-1]["title"].endswith("together") and wins[-1]["at"] == group.game.touched_at
    assert await turn(page, "progress", "newer") == pages[::-1] and len(pages) == 3


async def test_the_calendar_reaches_the_first_daily_and_has_the_words_of_stats(world, app, chat):
    await chat.start_game()
    await chat.solve()
    today = calendar.day_of(world.clock(), UTC)
    with world.database.transaction(writes=True) as tx:
        crowds.add_dailies(tx, chat.game, [today - timedelta(ago) for ago in (1, 2, 80, 81, 82)])
    page = await app.open(world.fox, "me_0_0")
    view, days, target = page.latest["progress"], [], "me_0_0"
    assert (view["streak"], view["longest_streak"]) == (2, 3)
    while target:
        await page.ask("open", target=target)
        days += page.latest["progress"]["calendar"]["days"][::-1]
        target = page.latest["progress"]["calendar"]["earlier"]
    assert [ago for ago, day in enumerate(days) if day["is_solved"]] == [1, 2, 80, 81, 82]
    assert [day["target"] for day in days[:32:15]] == ["daily", "past_15", "past_30"]
    assert days[31]["target"] is None
    (bests,), stats = view["bests"], await chat.send("/stats")
    assert "\n".join([f"{bests['title']} · {bests['solves']}", *bests["lines"]]) in stats


async def test_a_card_leads_to_its_whole_table_with_ones_own_row(world, app, group):
    await group.send("/race 1h")
    assert not any("Full table" in label for row in group.last.labels for label in row)
    (scoreboard,) = world.rows(Scoreboard)
    with world.database.transaction(writes=True) as tx:
        crowds.fill_contest(tx, scoreboard, won=700)
    racer = await group.follow_link("on buttons")
    await asyncio.sleep(200)
    await racer.solve()
    await group.wait(10)
    assert "more" in group.last.text
    await racer.send(f"/start {group.button('Full table')[1]['url'].partition('=')[2]}")
    target = racer.button("📱")[1]["web_app"]["url"].partition("open=")[2]
    pages = await turn(await app.open(world.fox, target), "table", "next")
    rows = [row for each in pages for row in each["rows"]]
    scores = sorted(game.score for game in world.rows(Game))
    assert [row["place"] for row in rows] == [scores.index(score) + 1 for score in scores]
    (own,) = [row for row in rows if row["is_own"]]
    assert [each["own"] for each in pages].count(own) == len(pages) - 1 == 700 // ROWS_A_PAGE
    # Whoever holds the card's link sees the table, but not the group's title or other tables.
    stranger = (await app.open(world.hare, target)).latest["table"]
    assert (stranger["title"], stranger["tabs"], pages[0]["title"]) == ("Race", [], "Den")


async def test_a_groups_leaders_are_for_its_members_alone(world, app, group):
    await group.start_game(position=NEAR_THE_END)
    await group.solve()
    await group.send("/daily", by=world.owl)
    page = await app.open(world.owl, "me_0_0")
    (link,) = page.latest["progress"]["groups"]
    await page.ask("open", target=link["target"])
    table = page.latest["table"]
    assert table["rows"] == [{"place": 1, "name": "Fox", "result": "10", "is_own": False}]
    assert (link["title"], table["tabs"][-1]["title"]) == ("Den", "Daily puzzle")
    outsider = world.telegram.add_user("Wolf")
    for user in (world.owl, outsider):
        world.telegram.leave(user, group.chat)
    await group.wait(200)
    private = world.rows(Chat, telegram_id=world.owl.id)[0]
    for user, target in (
        (world.owl, link["target"]),
        (outsider, link["target"]),
        (world.owl, f"top_{private.id}_all_0"),
    ):
        assert (await app.open(user, target)).opened["refusal"] == "NotAMember"
    assert (await app.open(world.owl, "me_0_0")).latest["progress"]["groups"] == []


async def test_pages_of_tables_have_a_limit(world, app, group):
    await group.send("/race")
    target = f"table_{world.rows(Scoreboard)[0].token}_0"
    page = await app.open(world.fox)
    replies = [await page.ask("open", target=target) for _ in range(61)]
    assert [each.get("refusal") for each in replies] == [None] * 60 + ["OverBudget"]


@pytest.mark.sqlite_only
async def test_home_and_ones_own_page_read_no_more_after_ten_thousand_solves(world, app, chat):
    await chat.start_game()
    await chat.solve()
    won, costs = chat.game, []
    page = await app.open(world.fox)
    await chat.wait(60)
    for count in (SOLVES_A_PAGE, 10_000):
        with world.database.transaction(writes=True) as tx:
            crowds.add_history(tx, won, count)
        with metered() as meter:
            for target in ("gallery", "me_0_0"):
                await page.ask("open", target=target)
        costs.append(meter.steps)
    # Allow a few more steps, because the bot checks a player's latest 50 matches for news, and the
    # shorter history has fewer than 50.
    assert costs[1] < costs[0] + 3000
