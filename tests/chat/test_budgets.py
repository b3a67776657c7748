"""One person asks for too much, and the others play on."""

import asyncio

import pytest

from bot.play.games.moves import LONGEST_GAME
from storage.schema import Deal, Game, Job, SeenUpdate, Slide
from tests.support.boards import assert_at_rest, deal, shuttle, slow_solver
from tests.support.telegram import faults
from tests.support.virtual_time import until_quiet


@pytest.fixture
async def script(world):
    return await deal(world.private(world.owl))


@pytest.mark.slow
async def test_typed_moves_are_limited_and_the_buttons_go_on(world, script):
    for text in ["D", *["RL" * 500] * 30]:
        script.write(text)
    await script.wait(3)
    assert len(world.rows(Slide)) == 2001
    assert any("a lot of typed moves" in message.text for message in script.messages)
    assert await script.tap("⬆️") == "9 ↑ · 2002 moves"
    await asyncio.sleep(600)
    await script.send("DU" * 500)
    assert_at_rest(script, moves=3002)


async def test_typed_moves_that_fail_cost_nothing(script):
    for _ in range(4):
        await script.send("DU" * 499 + "U")
    await script.send("DU" * 500)
    assert_at_rest(script, moves=1000)


async def test_messages_over_the_limit_are_not_stored_and_get_one_warning(world, script):
    await asyncio.sleep(10)
    seen = len(world.rows(SeenUpdate))
    for _ in range(150):
        script.write("DU")
    await script.wait(5)
    assert sum("Too fast" in message.text for message in script.messages) == 1
    assert len(world.rows(SeenUpdate)) == seen + 101
    assert_at_rest(script, moves=200)


async def test_a_game_ends_somewhere_and_can_be_started_over(world, script):
    with world.database.transaction(writes=True) as tx:  # spares the slides before these
        tx.change(tx.find(Game), revision=LONGEST_GAME - 1)
    assert "too many moves" in await script.send("DU")
    assert "1 move" in await script.tap("⬇️")
    assert "too many moves" in await script.tap("⬆️")
    for label in ("⋯", "Restart", "Start over"):
        await script.tap(label)
    assert "1 move" in await script.tap("⬇️")


async def test_new_games_are_limited_in_the_chat_and_the_app_together(world, app):
    script = await deal(world.private(world.owl))
    page = await app.open(world.owl, script.game)
    for _ in range(40):
        script.write("/newgame")
    await script.wait(3)
    assert len(world.rows(Deal)) == 30
    assert any("a lot of new games" in message.text for message in script.messages)
    refusal = await page.ask("start", picture="reef")
    assert "a lot of new games" in refusal["text"]
    await asyncio.sleep(60)
    await script.send("/newgame")
    assert len(world.rows(Deal)) == 31


async def test_a_stopped_game_leaves_the_solver_no_work(world, script):
    with slow_solver(60):
        for _ in range(20):
            script.write("/newgame 6 easy harbour")
            script.write("D")
        await script.wait()
        assert [job.subject for job in world.rows(Job, kind="par")] == [world.rows(Deal)[-1].id]


@pytest.mark.slow
async def test_a_par_waits_for_only_one_of_another_players(world, script, chat):
    await deal(chat)
    await chat.send("/newgame 4 easy harbour")
    with slow_solver(20):
        for _ in range(4):
            await script.send("/newgame 4 easy harbour")
            await script.send(script.solution)
        await chat.send(chat.solution)
        await asyncio.sleep(30)
    assert "⭐" in chat.board.text
    assert len(world.rows(Job, kind="par")) == 3
    await asyncio.sleep(20)
    assert not world.rows(Job, kind="par")


async def test_a_slow_update_holds_up_no_other_chat_and_is_not_acknowledged(world, group, chat):
    await deal(chat)
    await group.send("/settings")
    world.telegram.inject(faults.held(1.9), on="getChatAdministrators")
    slow = group.press("4×4")
    await until_quiet()
    presses = await shuttle(chat, 3, every=0.5)
    assert slow.update in world.telegram.updates.pending
    await chat.wait(2)
    assert max(press.answer.at - press.at for press in presses) <= 550
    assert slow.answer.text == "Saved"
    assert not world.telegram.updates.pending
    assert_at_rest(chat, moves=3)


async def test_searches_for_a_member_count_even_when_they_find_nobody(world, group):
    await group.send("/stats", by=world.owl)
    for _ in range(30):
        assert "a lot of searches" not in await group.send("/bar Nobody")
    assert "a lot of searches" in await group.send("/bar Owl")
    await asyncio.sleep(300)
    assert "Owl" in await group.send("/bar Owl")
