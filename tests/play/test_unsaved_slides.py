"""Tests of which slides from the app count when they arrive late, and of the time that results."""

import asyncio

import pytest

from bot import play
from bot.base.clock import SECOND
from bot.play import GameOptions, state
from bot.play import refusals as no
from bot.puzzle.board import IllegalMove
from storage.schema import Chat, Job, Record, Seat, Slide


async def send(person, game, slides, seen=0, is_late=True):
    """Send slides as the app does, one for each letter, and return what was saved."""
    return await person.in_app(play.slide_in_order, game.id, seen, list(slides), is_late)


async def test_a_win_in_a_replaced_game_is_scored_and_leaves_the_newer_game_alone(alone, db):
    old = await alone.start_near_the_end()
    new = await alone.start_near_the_end()
    assert (await send(alone, old, "LU")).revision == 2
    assert db.reread(old).status == "won" and db.reread(new) == new
    assert db.points(alone.user_id) == {"Alone": 10}


async def test_other_slides_are_kept_in_a_stopped_game_until_it_is_brought_back(alone, db):
    game = await alone.start_near_the_end()
    await alone(play.stop_game, game.id)
    await send(alone, game, ["R", play.UNDO, "L"])
    assert db.reread(game).status == "stopped" and not db.points(alone.user_id)
    await alone(play.bring_back, game.id)
    assert (await alone.slide(game, "U")).moves == 2


async def test_a_stopped_game_that_is_won_gets_its_par(alone, db):
    game = await alone.start_near_the_end(size=4)
    db.change(db.deal_of(game), par=None, solution=None)
    await alone.slide(game, "L")
    await alone(play.stop_game, game.id)
    assert not db.rows(Job, kind="par")
    await send(alone, game, "U", seen=1)
    assert db.rows(Job, kind="par")


async def test_a_restarted_game_can_be_won_but_earns_nothing(alone, db):
    game = await alone.slide(await alone.start_near_the_end(), "L")
    await alone(play.restart, game.id)
    await send(alone, game, "U", seen=1)
    assert db.reread(game).status == "won" and not db.points(alone.user_id)


async def test_no_slide_counts_in_a_game_that_was_given_up(alone, admin, db):
    ordinary = await alone.start_near_the_end()
    entry = await alone.follow(await admin.open_daily())
    for game in (ordinary, entry):
        await alone(play.give_up, game.id)
        with pytest.raises(no.GameOver):
            await send(alone, game, "LU")
    assert not db.rows(Slide)


async def test_a_member_can_win_a_groups_game_that_its_starter_replaced(fox, owl, db):
    game = await fox.start_near_the_end()
    await fox(play.start_game, GameOptions())
    await send(owl, game, "LU")
    assert db.points() == {"Owl": 10}


@pytest.mark.parametrize("why", ["overruled", "turns", "admins start"])
async def test_no_slide_counts_in_a_stopped_game_that_a_group_would_not_allow(why, fox, admin, db):
    game = await fox.start_near_the_end(has_roster=why == "turns")
    await (admin if why == "overruled" else fox)(play.stop_game, game.id)
    if why == "admins start":
        db.change(db.one(Chat, id=game.chat_id), who_starts="admins")
    with pytest.raises(no.GameOver):
        await send(fox, game, "LU")


async def test_slides_that_were_overtaken_start_no_queue_in_a_stopped_game(fox, owl, db):
    game = await fox.slide(await fox.start_near_the_end(), "R")
    await fox(play.stop_game, game.id)
    with pytest.raises(no.BoardChanged):
        await send(owl, game, "LU")
    assert not db.rows(Seat)


@pytest.mark.parametrize(
    ("slides", "kept", "refusal"),
    [
        ("LRLLR", 3, IllegalMove),
        ("LUD", 2, no.GameOver),
        (["L", play.UNDO, play.UNDO, "L"], 2, no.NothingToUndo),
    ],
)
async def test_a_batch_keeps_its_valid_beginning(slides, kept, refusal, alone, db):
    saved = await send(alone, await alone.start_near_the_end(), slides)
    assert saved.revision == len(db.rows(Slide)) == kept and isinstance(saved.refusal, refusal)


async def test_slides_that_were_stored_before_the_board_changed_are_reported_as_saved(alone, db):
    game = await alone.slide(await alone.start_near_the_end(), "RL")
    saved = await send(alone, game, "RD")
    assert saved.revision == 1 and isinstance(saved.refusal, no.BoardChanged)
    assert not db.reread(game).has_backlog


@pytest.mark.parametrize(("late", "time"), [(0, None), (1, 15 * SECOND), (3, None)])
async def test_a_time_is_unknown_if_the_first_or_the_winning_slide_was_late(late, time, alone, db):
    game = await alone.start_near_the_end()
    for seen, slide in enumerate("LRLU"):
        await asyncio.sleep(5)
        await send(alone, game, slide, seen, is_late=seen == late)
    assert state.time_taken(db.reread(game)) == time
    assert db.one(Record).app_best_time is None


async def test_a_time_is_unknown_if_the_first_slide_was_held_up_on_its_way(alone, db):
    game = await alone.start_near_the_end()
    await send(alone, game, "R", is_late=False)
    await send(alone, game, "LL", seen=1)
    await asyncio.sleep(5)
    assert state.time_taken(await alone.slide(game, "U")) is None


async def test_a_contests_time_runs_until_a_late_slide_arrives(alone, admin, db):
    game = await alone.follow(await admin.start_race(race_minutes=5))
    await asyncio.sleep(40)
    await send(alone, game, "LU")
    assert state.time_taken(db.reread(game)) == 40 * SECOND


async def test_a_typed_win_is_timed_from_the_deal_and_sets_no_record(alone, db):
    game = await alone.start_near_the_end()
    await asyncio.sleep(20)
    won = (await alone(play.type_moves, game.id, "LU")).game
    assert state.time_taken(won) == 20 * SECOND and db.one(Record).best_time is None


@pytest.mark.parametrize("is_typed", [False, True])
async def test_the_time_spent_stopped_is_left_out_and_rules_out_a_record(is_typed, alone, db):
    game = await alone.start_near_the_end()
    if not is_typed:
        await alone.slide(game, "L")
    await asyncio.sleep(3)
    await alone(play.stop_game, game.id)
    await asyncio.sleep(600)
    await alone(play.bring_back, game.id)
    await asyncio.sleep(4)
    await (alone(play.type_moves, game.id, "LU") if is_typed else alone.slide(game, "U"))
    assert state.time_taken(db.reread(game)) == 7 * SECOND and db.one(Record).best_time is None


async def test_slides_that_reach_a_stopped_game_do_not_restart_its_clock(alone, db):
    game = await alone.slide(await alone.start_near_the_end(), "R")
    await alone(play.stop_game, game.id)
    await asyncio.sleep(600)
    await send(alone, game, "LL", seen=1)
    await asyncio.sleep(600)
    await alone(play.bring_back, game.id)
    await asyncio.sleep(4)
    assert state.time_taken(await alone.slide(game, "U")) == 4 * SECOND


async def test_a_game_that_was_stopped_before_its_first_slide_can_set_a_record(alone, db):
    game = await alone.start_near_the_end()
    await alone(play.stop_game, game.id)
    await alone(play.bring_back, game.id)
    await alone.slide(game, "L")
    await asyncio.sleep(4)
    await alone.slide(game, "U")
    assert db.one(Record).best_time == 4 * SECOND
