"""An open page offers its player the games that they start or are shown in a chat."""

import asyncio

from storage.schema import Contest, Entrant, Game, Scoreboard, Viewer
from tests.support.virtual_time import until_quiet


def offers(page):
    return page.latest["call"]["offers"]


async def test_a_game_started_in_the_chat_is_offered_and_the_page_stays(world, app, chat):
    page = await app.open(world.fox, "gallery")
    assert offers(page) == []
    await chat.start_game()
    [offer] = offers(page)
    assert (offer["target"], offer["is_own"]) == (f"g{chat.game.id}", True)
    assert "game" not in page.latest


async def test_a_groups_board_is_offered_to_its_starter_and_to_a_raised_page(world, app, group):
    await group.send("/help", by=world.owl)
    fox, owl = await app.open(world.fox, "gallery"), await app.open(world.owl, "gallery")
    await group.start_game()
    assert offers(fox)[0]["is_own"] and offers(owl) == []
    await owl.ask("offers")
    [offer] = offers(owl)
    assert (offer["target"], offer["is_own"]) == (f"g{group.game.id}", False)


async def test_a_groups_race_is_offered_to_members_without_its_link(world, app, group):
    await group.send("/help", by=world.owl)
    fox, owl, bear = [await app.open(user) for user in (world.fox, world.owl, world.bear)]
    await group.send("/race")
    [scoreboard] = world.rows(Scoreboard)
    assert offers(fox)[0]["target"] == scoreboard.token and offers(bear) == []
    assert scoreboard.token not in str(owl.heard)
    race = offers(owl)[0]["race"]
    assert "refusal" in await bear.ask("open_race", race=race)
    assert (await owl.ask("open_race", race=race))["target"] == scoreboard.token
    assert "lobby" in owl.latest and offers(owl) == [] and not world.rows(Game)


async def test_a_member_who_left_unnoticed_cannot_open_the_race(world, app, group):
    await group.send("/help", by=world.owl)
    owl = await app.open(world.owl)
    await group.send("/race")
    group.chat.outsiders[world.owl] = "left"
    assert (await owl.ask("open_race", race=offers(owl)[0]["race"]))["refusal"] == "NotAMember"
    assert world.rows(Scoreboard)[0].token not in str(owl.heard)


async def test_a_followed_link_is_offered_and_joins_nothing(world, app, group):
    await group.send("/race 2 rounds in 10m")
    owl = await app.open(world.owl)
    await group.follow_link("📱", by=world.owl)
    [offer] = offers(owl)
    assert (offer["target"], offer["is_own"]) == (world.rows(Scoreboard)[0].token, True)
    assert not world.rows(Entrant) and not world.rows(Game)


async def test_a_match_joined_in_the_chat_is_offered_until_it_is_called_off(world, app, group):
    await group.send("/race 2 rounds in 10m")
    owl = await app.open(world.owl)
    await group.follow_link("buttons", by=world.owl)
    assert offers(owl)[0]["target"] == world.rows(Scoreboard)[0].token
    with world.database.transaction(writes=True) as tx:
        tx.change(tx.find(Contest), is_closed=True)
    await owl.ask("offers")
    assert offers(owl) == []


async def test_the_daily_is_offered_from_a_group_and_then_as_the_players_game(world, app, group):
    fox = await app.open(world.fox)
    await group.send("/daily")
    await fox.ask("offers")
    assert [offer["target"] for offer in offers(fox)] == ["daily"] and not world.rows(Game)
    await world.private(world.fox).send("/daily")
    assert [offer["text"] for offer in offers(fox)] == ["Your game is ready: Daily puzzle"]


async def test_a_page_that_pings_once_a_minute_stays_connected_and_a_viewer(world, app, group):
    await group.start_game()
    page = await app.open(world.fox, group.game)
    page.pinger.cancel()
    for pause in (59, 60, 61, 60, 61, 61, 61):
        await asyncio.sleep(pause)
        await until_quiet()
        assert not page.is_closed and world.rows(Viewer)[0].until > world.clock()
        await page.ask("ping")
