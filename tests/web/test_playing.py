"""Tests of a private game that is played through the app's socket, and shown in the chat too."""

import asyncio

from storage.schema import Chat, Game, Record, Slide, Total
from tests.support.world import NEAR_THE_END


def cells(room):
    """Return the cells of a chat's stored board, as a game's view lists them."""
    return list(room.position.cells)


async def test_one_game_is_played_in_the_app_and_on_buttons_in_turn(world, app, chat):
    await chat.start_game(position="1 2 3 / 4 5 6 / _ 7 8 / 9")
    page = await app.open(world.fox)
    assert (await page.slide("L"))["revision"] == 1
    await chat.tap(8)
    assert page.game["cells"] == cells(chat) and page.game["undo"] == ["L", "L"]
    await page.slide("U")
    result = page.game["result"]
    assert (page.game["moves"], result["par"], result["stars"]) == (3, 3, 3)
    assert result["notes"] == [] and world.rows(Total, period="all")[0].points == 10
    await chat.wait()
    assert "Solved" in chat.board.text
    assert [slide.front_end for slide in world.rows(Slide)] == ["app", "chat", "app"]


async def test_the_chats_picture_waits_for_a_pause_or_for_the_player_to_leave(world, app, chat):
    await chat.start_game("4")
    page, calls = await app.open(world.fox), len(world.telegram.writes())
    for slide in "DRLRLRLRLR":
        await page.slide(slide)
        await asyncio.sleep(1)
    assert len(world.telegram.writes()) == calls
    await asyncio.sleep(5)
    assert len(world.telegram.writes()) == calls + 1 and chat.pictured == chat.position
    await page.slide("R")
    await page.close()
    await chat.wait()
    assert chat.pictured == chat.position


async def test_slides_that_are_sent_again_apply_once_across_a_restart(world, app, chat):
    await chat.start_game()
    await (await app.open(world.fox)).slide("D", "RR", "undo")
    await app.start()
    page = await app.open(world.fox)
    for _ in range(2):
        assert (await page.slide("D", "RR", "undo", "D", seen=0))["revision"] == 4
    assert [slide.path for slide in world.rows(Slide)] == ["D", "RR", "LL", "D"]
    assert chat.game.moves == 2


async def test_a_refused_slide_changes_nothing_and_brings_the_true_board(world, app, chat):
    await chat.start_game(position=NEAR_THE_END)
    phone, desk = await app.open(world.fox), await app.open(world.fox)
    await phone.slide("D")
    assert desk.game["cells"] == cells(chat)
    for slides, seen, refusal in [
        (["R"], 0, "BoardChanged"),
        (["DD"], 1, "NothingToSlide"),
        (["LU"], 1, "Malformed"),
        (["L"], 2, "Malformed"),
    ]:
        desk.heard.clear()
        reply = await desk.slide(*slides, seen=seen)
        assert reply["text"] and reply["refusal"] == refusal
        assert desk.heard[-1]["cells"] == cells(chat) and chat.game.revision == 1


async def test_someone_elses_game_can_be_neither_seen_nor_moved(world, app, chat):
    await chat.start_game()
    await app.open(world.owl)
    page = await app.open(world.owl, chat.game)
    assert page.opened["refusal"] == "NotYoursToSee" and "game" not in page.latest
    reply = await page.ask("slides", game=chat.game.id, seen=0, slides=["D"])
    assert reply["refusal"] == "GameOver" and chat.game.revision == 0
    assert (await page.ask("do", verb="give_up"))["refusal"] == "NoGame"


async def test_a_game_that_was_replaced_says_so_and_leads_to_the_new_one(world, app, chat):
    await chat.start_game()
    page = await app.open(world.fox)
    await chat.start_game("4")
    assert page.game["status"] == "stopped" and page.latest["next"]["game"] == chat.game.id
    await page.ask("again")
    assert page.game["id"] == chat.game.id


async def test_hints_restart_and_giving_up_follow_the_chats_rules(world, app, chat):
    await chat.use_shortest_hints()
    await chat.start_game()
    page = await app.open(world.fox)
    await page.slide("D")
    assert (await page.ask("hint"))["refusal"] == "HintCosts"
    assert (await page.ask("hint", is_sure=True))["tile"] == chat.next_tile
    refused = await page.ask("start", picture="reef")
    assert (refused["refusal"], refused["game"]) == ("GameHasMoves", chat.game.id)
    await page.ask("do", verb="restart")
    await page.ask("do", verb="give_up")
    await chat.wait(2)
    assert chat.game.earns_nothing and chat.position.play(page.game["solution"]).is_solved


async def test_the_apps_times_are_kept_apart_and_a_backlog_sets_none(world, app, chat):
    async def win(pause, **how):
        await chat.start_game(position=NEAR_THE_END)
        page = await app.open(world.fox)
        await page.slide("L")
        await asyncio.sleep(pause)
        await page.slide("U", **how)
        await chat.wait()

    await win(4)
    await win(1, is_late=True)
    (record,) = world.rows(Record)
    assert (record.solves, record.best_time, record.app_recent_times) == (2, None, [4000])
    assert world.rows(Total, period="all")[0].points == 20


async def test_the_page_follows_the_chats_settings(world, app, chat):
    await chat.start_game()
    page = await app.open(world.fox)
    assert page.game["shows_numbers"] and page.game["shuffle"] == chat.deal.path
    with world.database.transaction(writes=True) as tx:
        off = {"shows_numbers": False, "shows_shuffle": False}
        tx.change(tx.get(Chat, chat.game.chat_id), chosen_language="ru", **off)
    page = await app.open(world.fox)
    assert page.heard[0]["language"] == "ru" and not page.game["level_name"].isascii()
    assert not page.game["shows_numbers"] and page.game["shuffle"] is None


async def test_forgetme_ends_open_pages_and_a_reconnect_brings_nothing_back(
    world, app, chat, group
):
    for room in (chat, group):
        await room.start_game()
    pages = [await app.open(world.fox, room.game) for room in (chat, group)]
    await chat.send("/forgetme")
    await chat.tap("Delete")
    await asyncio.sleep(1)
    assert [page.goodbye for page in pages] == ["PlayerUnknown"] * 2
    assert (await app.open(world.fox, is_resumed=True)).opened["refusal"] == "PlayerUnknown"
    assert world.rows(Game) == [group.game]


async def test_a_private_bot_turns_away_strangers_in_the_app_too(world, app):
    await app.start(allowed_chats=frozenset({world.fox.id}))
    assert (await app.open(world.owl)).opened["refusal"] == "ChatNotAllowed"
    assert "home" in (await app.open(world.fox)).latest


async def test_a_review_marks_lost_moves_but_not_while_the_daily_can_rank(world, app, chat):
    async def review(page):
        """Ask for the open game's review, and return it once the solver has had time."""
        await page.ask("review")
        await asyncio.sleep(1)
        return (await page.ask("review"))["review"]

    await chat.start_game(position=NEAR_THE_END)
    page = await app.open(world.fox)
    assert (await page.ask("review"))["refusal"] == "Malformed"
    await page.slide("R", "LL", "U")
    found = await review(page)
    assert (found["own"], found["solution"], found["losses"]) == ("RLLU", "LU", [[0, 2, "L"]])
    await chat.send("/daily")
    await chat.solve()
    page = await app.open(world.fox, "me_0_0")
    daily, first = page.latest["progress"]["wins"]
    assert first["detail"].startswith("4 moves") and first["stars"] == 2
    await page.ask("open", target=daily["target"])
    found = await review(page)
    assert found["own"] and found["solution"] is found["losses"] is None
    sending = {"kind": "game", "subject": page.game["id"]}
    assert "daily" in (await page.ask("share", **sending))["url"]
    await world.skip_days(2)
    page = await app.open(world.fox, daily["target"])
    assert (await review(page))["losses"] == [] and "race" in (await page.ask("share", **sending))[
        "url"
    ]


async def test_no_slide_may_follow_the_win(world, app, chat):
    await chat.start_game(position=NEAR_THE_END)
    page = await app.open(world.fox)
    assert (await page.slide("L", "U", "D"))["reason"] == "That game is over."
    assert len(world.rows(Slide)) == 2
