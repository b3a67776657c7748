"""Tests of races and the daily puzzle, played through the app's socket."""

import asyncio
import json

import pytest

from bot.puzzle.board import Board
from bot.puzzle.solver import Effort, solve
from storage.schema import Game, Scoreboard


@pytest.fixture
async def link(world, app, group):
    """Start a race in the group, and return the target that its link opens."""
    await group.send("/race easy")
    return world.rows(Scoreboard)[0].token


def solution(page):
    """Return a path that solves the board which a page was last sent."""
    return solve(Board(page.game["size"], tuple(page.game["cells"])), Effort.QUICK).path


async def table(page):
    """Wait for a page's table of rivals, and return each row's name, status and place."""
    await asyncio.sleep(1)
    return [(row["name"], row["status"], row["place"]) for row in page.latest["rivals"]["rows"]]


async def test_the_board_is_sent_only_once_its_clock_has_started(world, app, link):
    page = await app.open(world.owl, link)
    lobby = page.latest["lobby"]
    assert (await app.picture(page, link, lobby["picture"]))[0] == 200
    await asyncio.sleep(3)
    assert "cells" not in json.dumps(page.heard) and not world.rows(Game)
    await page.ask("open", target=link, is_ready=True)
    assert page.game["started_at"] == pytest.approx(world.clock(), abs=5)
    assert page.game["shuffle"] is None
    assert lobby["contest"]["ranks_by"] == page.game["contest"]["ranks_by"] == "time"
    assert (await page.ask("hint", is_sure=True))["refusal"] == "NotInContests"
    await asyncio.sleep(7)
    await page.slide(*solution(page), is_late=True)
    assert page.game["result"]["time"] == 7000 and await table(page) == [("Owl", "won", 1)]


async def test_rivals_on_either_front_end_are_in_the_table_and_on_the_podium(
    world, app, group, link
):
    owl, bear = [await app.open(user, link, is_ready=True) for user in (world.owl, world.bear)]
    fox = await group.follow_link("buttons")
    await fox.tap("⬇️")
    await bear.ask("do", verb="give_up")
    assert ("Bear", "stopped", None) in await table(owl)
    (row,) = [row for row in owl.latest["rivals"]["rows"] if row["name"] == "Fox"]
    assert (row["placed"], row["moves"]) == (fox.position.placed, 1)
    await fox.solve()
    await owl.slide(*solution(owl))
    assert await table(bear) == [("Fox", "won", 1), ("Owl", "won", 2), ("Bear", "stopped", None)]
    await group.send("/stop race")
    assert "🥇 Fox" in group.last.text and "🥈 Owl" in group.last.text
    assert {call.chat for call in world.telegram.writes()} == {group.chat, fox.chat}


async def test_a_rivals_board_is_refused_to_a_racer_and_live_to_one_who_has_finished(
    world, app, link
):
    owl, bear = [await app.open(user, link, is_ready=True) for user in (world.owl, world.bear)]
    own, theirs = owl.game["id"], bear.game["target"]
    await bear.slide("D")
    assert (await owl.ask("open", target=theirs))["refusal"] == "StillCompeting"
    await table(owl)
    assert {message["id"] for message in owl.heard if "cells" in message} == {own}
    await app.open(world.hare)
    assert (await app.open(world.hare, theirs)).opened["refusal"] == "NotYoursToSee"
    await owl.slide(*solution(owl))
    await owl.ask("open", target=theirs)
    await bear.slide("R")
    assert (owl.game["target"], owl.game["revision"]) == (theirs, 2)
    assert (await owl.slide("L"))["refusal"] == "GameOver"


async def test_the_daily_is_the_chats_daily(world, app, chat):
    page = await app.open(world.fox, "daily")
    contest = page.latest["lobby"]["contest"]
    assert contest["is_daily"] and contest["ranks_by"] == "moves"
    await page.ask("open", target="daily", is_ready=True)
    await page.slide("D")
    await chat.send("/daily")
    assert (chat.game.id, chat.game.revision) == (page.game["id"], 1)


async def test_a_groups_daily_table_is_live_for_members_who_came_by_no_scoreboard(
    world, app, group
):
    for user in (world.owl, world.bear):
        await group.send("/daily", by=user)
    owl, bear = [await app.open(user, "daily", is_ready=True) for user in (world.owl, world.bear)]
    assert len(await table(owl)) == 2
    await bear.slide("D")
    await table(owl)
    assert sorted(row["moves"] for row in owl.latest["rivals"]["rows"]) == [0, 1]


async def test_a_match_is_joined_waited_for_and_followed_from_round_to_round(world, app, group):
    await world.private(world.bear).send("/start")
    await group.send("/race 2 rounds easy")
    link = world.rows(Scoreboard)[0].token
    await (await app.open(world.bear, link)).close()
    page = await app.open(world.owl, link, is_ready=True)
    match = page.latest["lobby"]["match"]
    assert (match["title"], match["joined"]) == ("Round 1 of 2", 2) and not world.rows(Game)
    await asyncio.sleep((match["opens_at"] - world.clock()) / 1000 + 0.01)
    await page.ask("open", target=link, is_ready=True)
    await asyncio.sleep(2)
    await page.slide(*solution(page))
    await asyncio.sleep(31)
    called, dropped = world.private(world.bear).messages[-2:]
    assert "Your board is ready" in called.text and "out of the match" in dropped.text
    match = page.latest["rivals"]["match"]
    assert match["standings"] == ["🥇 Owl · 0"]
    await page.ask("open", target=match["next"])
    assert page.latest["lobby"]["match"]["title"] == "Round 2 of 2"
    assert not world.private(world.owl).messages


async def test_a_barred_racer_keeps_no_table_and_no_rivals_board(world, app, group, link):
    owl, bear = [await app.open(user, link, is_ready=True) for user in (world.owl, world.bear)]
    await group.send("/bar", reply_to=group.write("Hi", by=world.owl))
    page = await app.open(world.owl, owl.game["target"])
    await asyncio.sleep(1)
    assert "rivals" not in page.latest
    assert (await page.ask("open", target=bear.game["target"]))["refusal"] == "NotYoursToSee"


async def test_leaving_a_group_ends_the_view_of_its_daily(world, app, group):
    for user in (world.owl, world.bear):
        await group.send("/daily", by=user)
    owl, bear = [await app.open(user, "daily", is_ready=True) for user in (world.owl, world.bear)]
    await owl.slide(*solution(owl))
    watching = await app.open(world.owl, bear.game["target"])
    world.telegram.leave(world.owl, group.chat)
    await group.wait()
    assert watching.goodbye == "NotYoursToSee" and owl.is_closed and not bear.is_closed


async def test_a_finishers_notes_are_sent_to_nobody_else(world, app, link):
    owl, bear = [await app.open(user, link, is_ready=True) for user in (world.owl, world.bear)]
    for page in (owl, bear):
        await page.slide(*solution(page))
    await bear.ask("open", target=owl.game["target"])
    assert owl.game["result"]["notes"] and bear.game["result"]["notes"] == []


async def test_a_lobby_that_refreshes_itself_does_not_undo_leaving(world, app, group):
    await group.send("/race 2 rounds in 10m")
    link = world.rows(Scoreboard)[0].token
    page = await app.open(world.owl, link)
    await (await group.follow_link("buttons", by=world.owl)).tap("Leave")
    await page.ask("open", target=link, is_resumed=True)
    assert page.latest["lobby"]["match"]["joined"] == 0
