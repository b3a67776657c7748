"""A beginner can win quickly, can ask in plain words, and is always offered something to do."""

import asyncio

import pytest

from bot.puzzle import exact
from storage.schema import Assist, Game, Record
from tests.support.boards import deal, slow_solver


async def tap_easy(chat):
    await chat.tap("Play an easy one")
    await chat.watch_shuffle()
    return exact.distance(chat.position)


async def give_up(chat):
    for label in ("⋯", "Give up", "Give up"):
        await chat.tap(label)


async def test_the_easy_one_is_six_moves_from_solved_until_the_first_win(world, chat):
    await chat.send("/start")
    assert await tap_easy(chat) == 6
    await give_up(chat)
    await chat.tap("Play again")
    await chat.watch_shuffle()
    assert await chat.solve(pause=1) == 6 and "⭐⭐⭐" in chat.board.text
    (record,) = world.rows(Record)
    assert (record.solves, record.best_time, record.best_moves) == (1, None, None)
    await chat.tap("Play again")
    assert exact.distance(chat.position) > 6 and await tap_easy(chat) > 6


async def test_new_game_starts_one_offers_the_old_one_back_and_counts_a_double_tap_once(
    world, chat
):
    await deal(chat)
    await chat.tap("⬇️")
    old = chat.game
    await chat.send("/help")
    for _ in range(2):
        chat.press("New game")
    await chat.wait(3)
    assert len(world.rows(Game)) == 2 and chat.game.moves == 0
    await chat.tap("Bring it back")
    await chat.wait(2)
    assert (chat.game.id, chat.game.moves) == (old.id, 1)


@pytest.mark.parametrize(
    "words",
    ["/new", "/new game", "new game", "New game!", "new game 4x4 easy", "новая игра", "新游戏"],
)
async def test_asking_for_a_new_game_in_plain_words_starts_one(chat, words):
    await deal(chat)
    old = chat.game
    await chat.send(words)
    assert chat.game.id != old.id and chat.game.status == "playing"


@pytest.mark.parametrize("words", ["help", "Help?", "help me, please", "помощь"])
async def test_asking_for_help_in_plain_words_shows_it(chat, words):
    assert (await chat.send(words)).startswith("❓ How to play")


@pytest.mark.parametrize("command", ["/hint", "/undo", "/restart"])
async def test_a_boards_command_needs_a_game_and_is_left_alone_in_a_group(chat, group, command):
    assert await chat.send(command) == "No game is going here." and chat.button("New game")
    await deal(group)
    posts = len(group.posts)
    await group.send(command)
    assert len(group.posts) == posts


async def test_undo_takes_back_a_slide(chat):
    await deal(chat)
    assert await chat.send("undo") == "Nothing to undo."
    await chat.tap("⬇️")
    await chat.send("/undo")
    assert chat.last is chat.board and chat.game.moves == 0 and chat.pictured == chat.position


async def test_hint_warns_of_its_cost_and_then_marks_the_tile(world, chat):
    await deal(chat)
    assert (await chat.send("/hint")).endswith("Send /hint again if you want one.")
    assert not world.rows(Assist)
    assert (await chat.send("hint")).startswith("💡 Move 9 ↓")
    assert chat.messages[-2] is chat.board and chat.button("💡9")


@pytest.mark.parametrize(("seconds", "answer"), [(1, "💡 Move 16 ↓"), (5, "💡 Still thinking")])
async def test_hint_waits_a_moment_for_the_solver_and_answers_once(chat, seconds, answer):
    await chat.use_shortest_hints()
    await chat.start_game("4 easy")
    with slow_solver(seconds):
        await chat.send("/hint")
        await asyncio.sleep(8)
    assert [message.text[: len(answer)] for message in chat.messages[1:] if not message.file] == [
        answer
    ]


async def test_restart_asks_only_if_it_would_cost_points(chat):
    for level, is_asked in (("easy", False), ("classic", True)):
        await chat.start_game(level)
        await chat.tap("⬇️")
        await chat.send("/restart")
        assert chat.game.moves == is_asked
    await chat.tap("Keep playing")
    await chat.send("/restart")
    assert chat.game.moves == 1 and chat.button("Start over", on=chat.last)
    await chat.send("restart")
    assert chat.game.moves == 0 and chat.game.earns_nothing


async def test_giving_up_the_daily_offers_an_easy_one_and_later_the_solution(world, chat):
    await chat.send("/daily")
    await give_up(chat)
    ended = chat.last
    assert ended.labels == [["▶️ Play an easy one"], ["🔄 Practise"]]
    assert await tap_easy(chat) == 6
    await world.skip_to("06-17 00:00")
    await chat.tap("Solution", on=ended)
    assert chat.last.text.startswith("🎓 The best solution")


async def test_a_daily_has_hints_once_nobody_can_rank_on_it(world, app, chat):
    await chat.send("/daily yesterday")
    assert "💡" not in chat.board.labels[-2]
    assert "until its places are final" in await chat.send("/hint")
    assert (await app.open(world.fox, chat.game)).game["contest"]["has_hints"] is False
    await chat.send("/daily 2026-06-13")
    assert "Move 9" in await chat.tap("💡")
    page = await app.open(world.fox, chat.game)
    assert page.game["contest"]["has_hints"] and (await page.ask("hint"))["step"]["tile"] == 9


async def test_a_first_attempt_that_was_left_too_long_gets_a_hint_with_no_warning(world, chat):
    await chat.send("/daily")
    await world.skip_days(2)
    await chat.tap("⬇️")
    assert "Move" in await chat.tap("💡")


async def test_giving_up_a_round_offers_no_other_game_while_the_match_goes_on(world, group):
    await group.send("/race 2 rounds in 1m")
    owl, _ = [await group.follow_link("Join", by=user) for user in (world.owl, world.bear)]
    await asyncio.sleep(60)
    await give_up(owl)
    assert (owl.last.text, owl.last.labels) == ("Game ended.", [["🔄 Practise"]])
