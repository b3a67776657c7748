"""What home shows, and how one game follows another in the app."""

import json

import pytest

from bot.puzzle.board import Board
from bot.puzzle.solver import solve
from storage.schema import Chat, Contest, Deal, Game, Scoreboard
from tests.support import photos


async def home(app, user):
    return (await app.open(user, "gallery")).latest["home"]


async def win(page):
    await page.slide(*solve(Board(3, tuple(page.game["cells"]))).path)
    assert page.game["status"] == "won"


async def test_todays_puzzle_gives_nothing_away_and_then_shows_its_state(world, app, chat):
    assert (await home(app, world.fox))["daily"]["status"] is None and not world.rows(Contest)
    await world.private(world.owl).send("/daily")
    (deal,) = world.rows(Deal)
    seen = await home(app, world.fox)
    assert seen["daily"]["picture"] is None and deal.picture_hash not in json.dumps(seen)
    await chat.send("/daily")
    await chat.tap("⬇️")
    begun = await home(app, world.fox)
    assert (begun["daily"]["detail"], begun["waiting"]) == ("1 move so far", [])
    await chat.solve()
    await world.skip_days(1)
    await chat.send("/daily")
    await chat.solve()
    daily = (await home(app, world.fox))["daily"]
    assert (daily["status"], daily["stars"], daily["streak"]) == ("won", 3, "🔥 2 days in a row")
    assert [day["is_solved"] for day in daily["week"]] == [False] * 5 + [True] * 2
    assert daily["offers_reminder"]


async def test_a_match_a_race_and_boards_wait_on_home_until_they_end(world, app, chat, group):
    world.telegram.send_photo(world.fox, chat.chat, photos.square())
    await chat.watch_shuffle()
    await group.start_game("reef")
    await group.send("/race jungle")
    await world.private(world.owl).send("/race 2 rounds in 30m")
    for scoreboard in world.rows(Scoreboard):
        await app.open(world.fox, scoreboard.token, is_ready=True)
    waiting = (await home(app, world.fox))["waiting"]
    assert [(each["title"], each["picture"]) for each in waiting] == [
        ("🏁 Round 1 of 2", None),
        ("🏁 Race", "jungle"),
        ("Reef · Den", "reef"),
        ("Photo", None),
    ]
    assert (await home(app, world.bear))["waiting"] == []
    await group.send("/stop game")
    # The match's start, its round and its end each wait for the one before.
    for _ in range(3):
        await world.skip_days(0.04)
    assert [each["title"] for each in (await home(app, world.fox))["waiting"]] == ["Photo"]


@pytest.mark.slow
async def test_a_hundred_solves_meet_no_limit_and_leave_nothing_in_the_chat(world, app, chat):
    await chat.send("/start")
    page = await app.open(world.fox)
    await page.ask("set", name="level", choice="easy")
    await page.ask("start", picture=".numbers")
    began = world.clock()
    for _ in range(100):
        await win(page)
        assert "refusal" not in await page.ask("next")
    assert world.clock() - began < 60_000
    await page.close()
    await chat.wait(30)
    assert len(world.rows(Game, status="won")) == 100 and len(chat.messages) == 1


async def test_one_win_pays_for_only_one_deal(world, app):
    page = await app.open(world.fox)
    await page.ask("start", picture="reef")
    await win(page)
    won, refusals = page.game["target"], []
    for _ in range(31):
        refusals.append((await page.ask("next")).get("refusal"))
        await page.ask("do", verb="give_up")
        await page.ask("open", target=won)
    assert refusals == [None] * 30 + ["OverBudget"]


async def test_a_result_names_the_game_that_next_opens(world, app):
    page = await app.open(world.fox)
    await page.ask("start", picture="reef")
    await win(page)
    assert page.game["result"]["next"] == {"game": None, "title": "Space", "detail": "3×3 · medium"}
    await page.ask("next")
    space = page.game["id"]
    await page.ask("open", target="daily", is_ready=True)
    await win(page)
    assert page.game["result"]["next"] == {
        "game": space,
        "title": "Space",
        "detail": "0 moves so far",
    }
    await page.ask("next")
    assert page.game["id"] == space
    pictures = {each["name"]: each for each in (await home(app, world.fox))["pictures"]}
    assert (pictures["reef"]["stars"], pictures["reef"]["size"]) == (3, 3)


async def test_the_chat_shows_an_apps_game_when_it_is_asked_to(world, app, chat):
    page = await app.open(world.fox)
    await page.ask("start", picture="reef")
    assert "tap Start" in (await page.ask("do", verb="show_in_chat"))["text"]
    await chat.send("/start")
    assert not chat.boards
    await page.ask("do", verb="show_in_chat")
    await chat.wait()
    await win(page)
    await chat.wait()
    assert "Solved" in chat.board.text
    await page.ask("next")
    await chat.tap("Next")
    assert "Space" in chat.board.text and len(world.rows(Game)) == 2


async def test_the_settings_are_the_chats_own(world, app, chat):
    await chat.send("/settings")
    page = await app.open(world.fox, "settings")
    for name, choice in (("size", "5"), ("numbers", "off")):
        await page.ask("set", name=name, choice=choice)
    await chat.wait()
    assert {"✓ 5×5", "Numbers on tiles: off"} <= {
        label for row in chat.last.labels for label in row
    }
    await chat.tap("hard")
    assert [each["chosen"] for each in (await home(app, world.fox))["settings"]] == ["5", "hard"]
    for name, choice in (("size", "7"), ("lease", "mine"), ("language", "xx")):
        assert (await page.ask("set", name=name, choice=choice))["refusal"] == "Malformed"
    await page.ask("set", name="language", choice="ru")
    await page.ask("open", target="settings")
    assert page.latest["settings"]["settings"][0]["title"] == "Язык"
    await page.ask("start", picture=".numbers")
    assert (page.game["size"], page.game["level_name"]) == (5, "сложно")


async def test_a_reminder_takes_the_devices_zone_and_waits_for_leave_to_write(world, app, chat):
    page = await app.open(world.fox, "settings")
    await page.ask("remind", is_on=True, minute=540, zone="../etc/passwd")
    assert world.rows(Chat)[0].zone is None
    reply = await page.ask("remind", is_on=True, zone="Asia/Tokyo")
    assert "every day at 09:00 Asia/Tokyo" in reply["text"]
    assert (await page.ask("remind", is_on=True, minute=1440))["refusal"] == "Malformed"
    await page.ask("open", target="settings")
    assert "tap Start" in page.latest["settings"]["reminder_note"]
    await page.close()
    await world.skip_days(1)
    assert not chat.messages and world.rows(Chat)[0].removed_at is None
    await chat.send("/start")
    await world.skip_days(1)
    assert "Today’s puzzle is ready" in chat.last.text
