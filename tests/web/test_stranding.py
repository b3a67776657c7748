"""The app calls a match's players wherever they are, and joins nobody who has not tapped."""

import asyncio

from bot.puzzle.board import Board
from bot.puzzle.solver import Effort, solve
from storage.schema import Contest, Entrant, Game, Scoreboard


async def set_up(world, room, words="3 rounds easy in 1m"):
    await room.send(f"/race {words}")
    return world.rows(Scoreboard)[-1].token


async def get_ready(page, link):
    """Ask for the board, as a lobby does by itself when its countdown ends."""
    return await page.ask("open", target=link, is_ready=True, is_resumed=True)


async def win(page):
    await asyncio.sleep(2)
    await page.slide(*solve(Board(3, tuple(page.game["cells"])), Effort.QUICK).path)
    await asyncio.sleep(1)


def call(page):
    found = page.latest["call"]["call"]
    return found and (found["part"], found["text"])


async def test_a_finisher_is_called_to_the_next_round_and_to_the_end_in_the_gallery(
    world, app, group
):
    link = await set_up(world, group, "2 rounds easy in 1m")
    owl, bear = await app.open(world.owl, link), await app.open(world.bear, link)
    await asyncio.sleep(60)
    for page in (owl, bear):
        await get_ready(page, link)
    await win(owl)
    await owl.ask("open", target="gallery")
    assert call(owl) is None
    await win(bear)
    assert call(owl) == ("waiting", "Round 2 of 2")
    await asyncio.sleep(20)
    assert call(owl) == ("playing", "Round 2 of 2")
    await owl.ask("open", target=owl.latest["call"]["call"]["target"], is_ready=True)
    await win(owl)
    await owl.ask("open", target="gallery")
    assert bear.latest["call"]["call"]["last_call_at"] > world.clock()
    await asyncio.sleep(30)
    assert call(owl) == ("over", "🏆 The match is over\n🥇 Owl · 10\n🥈 Bear · 0")


async def test_a_page_that_is_left_open_is_dropped_once_and_comes_back_only_by_a_tap(
    world, app, group
):
    link = await set_up(world, group)
    owl, idle = await app.open(world.owl, link), await app.open(world.bear, link)
    await asyncio.sleep(60)
    for page in (owl, idle):
        await get_ready(page, link)
    await win(owl)
    assert idle.game["contest"]["last_call_at"] > world.clock()
    await asyncio.sleep(31)
    assert call(idle)[0] == "dropped" and not idle.latest["rivals"]["match"]["is_joined"]
    await asyncio.sleep(20)
    await get_ready(idle, link)
    assert not idle.latest["lobby"]["match"]["is_joined"]
    await get_ready(owl, link)
    await win(owl)
    assert [race.is_closed for race in world.rows(Contest)] == [True, True, False]
    await idle.ask("open", target=link)
    assert idle.latest["lobby"]["match"]["is_joined"]


async def test_a_match_can_be_left_from_its_lobby(world, app, group):
    link = await set_up(world, group)
    page = await app.open(world.owl, link)
    await page.ask("leave_match", match=page.latest["lobby"]["match"]["id"])
    await asyncio.sleep(60)
    await get_ready(page, link)
    assert not world.rows(Entrant)[0].is_taking_part and not world.rows(Game)


async def test_the_bot_calls_only_those_who_have_let_it_write(world, app, group):
    world.telegram.private_chat(world.hare).bot_status = "member"
    link = await set_up(world, group)
    for user in (world.owl, world.bear, world.hare):
        await (await app.open(user, link)).close()
    world.telegram.allow_writing(world.owl)
    await asyncio.sleep(35)
    for user in (world.owl, world.hare):
        assert world.private(user).last.text.startswith("🏁 Get ready!")
    assert not world.private(world.bear).messages


async def test_only_the_starter_of_a_finished_race_is_offered_its_podium_and_a_rematch(
    world, app, group
):
    link = await set_up(world, group, "easy")
    fox = await app.open(world.fox, link, is_ready=True)
    owl = await app.open(world.owl, link, is_ready=True)
    await win(fox)
    assert not fox.latest["rivals"]["may_end"]
    await win(owl)
    offers = [
        (p.latest["rivals"]["may_end"], p.latest["rivals"]["may_rematch"]) for p in (fox, owl)
    ]
    assert offers == [(True, True), (False, False)]
    await group.send("/top", by=world.owl)
    assert (await owl.ask("do", verb="end_race"))["refusal"] == "NotYourRace"
    await fox.ask("do", verb="end_race")
    await group.wait(2)
    assert "🥇 Fox won" in fox.game["result"]["notes"] and "race is over" in group.last.text
    assert (await fox.ask("do", verb="rematch"))["target"] == world.rows(Scoreboard)[1].token
    await group.wait(2)
    assert group.last.text.startswith("🏁 Race")
    await fox.ask("open", target=fox.game["target"])
    assert (await fox.ask("do", verb="rematch"))["target"] == world.rows(Scoreboard)[1].token


async def test_a_guest_cannot_start_a_rematch_in_someone_elses_chat(world, app, chat, group):
    world.telegram.kick(world.fox, world.owl, group.chat)
    for room, refusal in ((chat, "ContestOver"), (group, "NotAMember")):
        owl = await app.open(world.owl, await set_up(world, room, "easy"), is_ready=True)
        await win(owl)
        await room.send("/stop race")
        assert (await owl.ask("do", verb="rematch"))["refusal"] == refusal
    assert len(world.rows(Contest)) == 2


async def test_a_page_stops_offering_the_next_game_once_that_has_ended(world, app, chat):
    await chat.start_game()
    page = await app.open(world.fox)
    await chat.start_game()
    assert page.latest["next"]["game"] == chat.game.id
    await chat.solve()
    assert page.latest["next"]["game"] is None


async def test_a_round_that_opens_is_more_urgent_than_being_out_of_another_match(
    world, app, chat, group
):
    later, sooner = await set_up(world, chat, "in 3m"), await set_up(world, group)
    page = await app.open(world.bear, later)
    await page.ask("open", target=sooner)
    owl = await app.open(world.owl, sooner)
    await asyncio.sleep(60)
    await get_ready(owl, sooner)
    await win(owl)
    await asyncio.sleep(31)
    assert call(page)[0] == "dropped"
    await asyncio.sleep(90)
    assert call(page) == ("playing", "Race")


async def test_an_entrant_in_the_app_is_told_in_the_chat_of_a_bar(world, app, group):
    await world.private(world.owl).send("/start")
    await app.open(world.owl, await set_up(world, group, "in 10m"))
    await group.send("/bar Owl")
    assert "barred" in world.private(world.owl).last.text


async def test_a_game_whose_first_slides_come_after_it_was_replaced_is_offered_back(
    world, app, chat
):
    await chat.start_game()
    page = await app.open(world.fox)
    await chat.start_game()
    await page.slide("D", "R", is_late=True)
    await chat.wait()
    await chat.tap("Bring it back")
    assert (page.game["status"], page.game["moves"]) == ("playing", 2)
