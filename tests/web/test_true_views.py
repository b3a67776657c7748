"""Open pages and chat messages show what is stored, however late or oddly it was stored."""

import asyncio

import pytest

from storage.schema import Chat, Slide, Total
from tests.support import databases
from tests.support.databases import frozen
from tests.support.virtual_time import time_stands_still
from tests.support.world import NEAR_THE_END


async def test_a_win_in_a_replaced_game_counts_after_a_restart_and_posts_no_board(world, app, chat):
    await chat.start_game(position=NEAR_THE_END)
    old = chat.game
    await chat.start_game("4")
    new, new_board = chat.game, chat.board
    await app.start()
    page = await app.sign_in(world.fox)
    reply = await page.ask("slides", game=old.id, seen=0, slides=["L", "U"], is_late=True)
    await chat.wait(2)
    assert reply["revision"] == 2 and "reason" not in reply
    assert chat.boards == [new_board] and world.rows(Total)
    await page.ask("open", target="")
    assert (page.game["id"], page.game["status"]) == (new.id, "playing")
    await page.ask("open", target=f"g{old.id}")
    assert page.game["result"]["time"] is None and page.game["result"]["stars"] == 3


async def test_a_batch_that_is_partly_refused_says_why_and_brings_the_true_board(world, app, chat):
    await chat.start_game(position=NEAR_THE_END)
    page = await app.open(world.fox)
    await page.slide("R")
    reply = await page.slide("L", "L", "L")
    assert reply["revision"] == page.game["revision"] == 3 and reply["reason"]


async def test_an_open_page_sees_its_game_brought_back(world, app, chat):
    await chat.start_game()
    page = await app.open(world.fox)
    await page.slide("D")
    await chat.start_game("4")
    assert page.game["status"] == "stopped"
    await chat.tap("Bring it back")
    assert page.game["status"] == "playing" and page.latest["next"]["game"] == page.game["id"]


async def test_only_the_other_pages_are_sent_a_private_slide(world, app, chat):
    await chat.start_game()
    phone, desk = await app.open(world.fox), await app.open(world.fox)
    await phone.slide("D")
    await phone.slide("R")
    assert (phone.game["revision"], desk.game["revision"]) == (1, 2)


@pytest.mark.sqlite_only
async def test_a_slide_whose_commit_outlasts_its_page_reaches_the_others(world, app, chat):
    await chat.start_game()
    phone, desk = await app.open(world.fox), await app.open(world.fox)
    await phone.slide("D")
    await asyncio.sleep(10.3)
    with frozen(at="commit") as stopped:
        with time_stands_still():
            reply = phone.send("slides", game=phone.game["id"], seen=1, slides=["R"])
            await asyncio.to_thread(stopped.wait)
        await asyncio.sleep(5)
        heard = len(desk.heard)
    assert await reply == {}
    await asyncio.sleep(1)
    assert len(world.rows(Slide)) == desk.heard[heard]["revision"] == 2


@pytest.mark.sqlite_only
async def test_a_tap_whose_commit_fails_but_is_stored_reaches_an_open_page(world, app, chat):
    await chat.start_game()
    page = await app.open(world.fox)
    with databases.failing_commits(lands=True) as failures:
        await chat.tap("⬇️")
    assert failures and page.game["revision"] == 1


async def test_a_typed_win_shows_its_time(world, app, chat):
    await chat.start_game(position=NEAR_THE_END)
    page = await app.open(world.fox)
    await chat.send("8 9")
    assert page.game["result"]["time"] > 4000


async def test_a_hint_names_no_number_while_numbers_are_off(world, app, chat):
    await chat.use_shortest_hints()
    await chat.start_game(position=NEAR_THE_END)
    page = await app.open(world.fox)
    assert (await page.ask("hint", is_sure=True))["text"].startswith("💡 Move 8 ")
    with world.database.transaction(writes=True) as tx:
        tx.change(tx.get(Chat, chat.game.chat_id), shows_numbers=False)
    hint = await page.ask("hint", is_sure=True)
    assert hint["tile"] == 8 and "into the gap" in hint["text"] and "8" not in hint["text"]


async def test_only_a_past_daily_names_its_day(world, app):
    page = await app.open(world.fox, "gallery")
    await page.ask("open", target="past_2")
    assert page.latest["home"]["daily"]["week"][-3]["name"].endswith(
        page.game["contest"]["past_day"]
    )
    await page.ask("open", target="daily", is_ready=True)
    assert page.game["contest"]["past_day"] is None
