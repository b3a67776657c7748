"""Tests that play's rules hold whoever calls its functions, and in whatever order."""

import asyncio
import inspect
from typing import get_args

import pytest

from bot import play
from bot.pictures.intake import Cuts
from bot.play import GameOptions, Wait
from bot.play import refusals as no
from bot.puzzle.board import Arrow
from storage.schema import (
    Chat,
    Contest,
    Game,
    Record,
    Scoreboard,
    Slide,
    Total,
    Upload,
)
from storage.tables import Row
from tests.support import photos

IN_PLAY = [
    (play.slide_tile, 2, 9),
    (play.slide_arrow, 2, Arrow.DOWN),
    (play.type_moves, "DU"),
    (play.undo, 2),
    (play.take_hint,),
    (play.join_turns,),
    (play.leave_turns,),
    (play.restart,),
    (play.resume,),
    (play.give_up,),
    (play.stop_game,),
]


def mentions_a_row(annotation):
    """Tell whether a type is a row, or holds one as `Game | None` and `list[Deal]` do."""
    if parts := get_args(annotation):
        return any(mentions_a_row(part) for part in parts)
    return inspect.isclass(annotation) and issubclass(annotation, Row)


def test_no_function_of_play_takes_a_row_on_trust():
    functions = inspect.getmembers(play, inspect.isfunction)
    assert len(functions) > 30
    for name, function in functions:
        for parameter in inspect.signature(function, eval_str=True).parameters.values():
            assert not mentions_a_row(parameter.annotation), name


PHOTO = play.SentFile("id")


async def test_a_won_game_cannot_be_moved_or_won_again(engine, alone, rows):
    won = await alone.win(await alone.start_near_the_end())
    heard = []
    engine.database.after_commit.append(heard.extend)
    for function, *arguments in IN_PLAY:
        with pytest.raises(no.GameOver):
            await alone(function, won.id, *arguments)
    assert rows(Game) == [won]
    assert {total.points for total in rows(Total)} == {10}
    assert [record.solves for record in rows(Record)] == [1]
    assert heard == []


async def test_another_chats_game_is_out_of_reach(alone, admin, rows):
    game = await admin.start_near_the_end()
    for function, *arguments in [*IN_PLAY, (play.play_again,), (play.practise,)]:
        with pytest.raises(no.GameOver):
            await alone(function, game.id, *arguments)
    assert rows(Game) == [game]


async def test_nobody_moves_out_of_turn_by_tap_or_by_typing(admin, member, rows):
    game = await admin.start_near_the_end(has_roster=True)
    assert isinstance(await member(play.slide_tile, game.id, 0, 8), Wait)
    assert isinstance(await member(play.slide_arrow, game.id, 0, Arrow.LEFT), Wait)
    with pytest.raises(no.NeedsPrivateChat):
        await member(play.type_moves, game.id, "8 9")
    assert rows(Slide) == []


async def test_only_those_who_may_start_a_game_do(admin, member, rows):
    won = await admin.win(await admin.start_near_the_end())
    await admin(play.start_race, GameOptions())
    (race,) = rows(Contest)
    await admin(play.end_race, race.id)
    await admin(play.change_setting, "starts", "admins")
    for function, argument in [
        (play.start_game, GameOptions()),
        (play.play_again, won.id),
        (play.start_race, GameOptions()),
        (play.rematch, race.id),
    ]:
        with pytest.raises(no.AdminsOnly):
            await member(function, argument)
    assert (len(rows(Game)), len(rows(Contest))) == (1, 1)


async def test_a_game_is_its_starters_to_end_until_it_has_lain_idle(admin, member, rows):
    game = await admin.start_near_the_end()
    await admin(play.slide_tile, game.id, 0, 8)
    for function in (play.stop_game, play.give_up, play.restart):
        with pytest.raises(no.NotYourGame):
            await member(function, game.id)
    with pytest.raises(no.NotYourGame):
        await member(play.start_game, GameOptions())
    await asyncio.sleep(600)
    await member(play.start_game, GameOptions())
    assert [game.status for game in rows(Game)] == ["stopped", "playing"]


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (play.start_game, [GameOptions(size=7)]),
        (play.start_game, [GameOptions(level="brutal")]),
        (play.start_race, [GameOptions(race_minutes=24 * 60 + 1)]),
        (play.change_setting, ["size", "7"]),
        (play.change_setting, ["lease", "mine"]),
    ],
)
async def test_a_value_that_no_front_end_offers_is_refused(alone, rows, function, arguments):
    with pytest.raises(no.InvalidRequest):
        await alone(function, *arguments)
    (chat,) = rows(Chat)
    assert (chat.size, chat.lease, rows(Game), rows(Contest)) == (3, None, [], [])


async def test_a_race_is_one_at_a_time_and_closes_only_at_its_time(engine, admin, member, rows):
    await admin(play.start_race, GameOptions(race_minutes=1))
    (race,) = rows(Contest)
    with pytest.raises(no.RaceRunning):
        await admin(play.start_race, GameOptions())
    with pytest.raises(no.NotYourRace):
        await member(play.end_race, race.id)
    closed = []
    for _ in range(2):
        await asyncio.sleep(30)
        await engine.transact(lambda context: play.close_race(context, race.id))
        closed.append(rows(Contest)[0].is_closed)
    assert closed == [False, True]


async def test_a_contest_is_played_in_private_and_unaided(alone, admin, rows):
    await admin(play.daily_scoreboard)
    (scoreboard,) = rows(Scoreboard)
    with pytest.raises(no.NeedsPrivateChat):
        await admin(play.follow_link, scoreboard.token)
    game = await alone(play.follow_link, scoreboard.token)
    for function, *arguments in [(play.take_hint,), (play.type_moves, "D"), (play.restart,)]:
        with pytest.raises(no.NotInContests):
            await alone(function, game.id, *arguments)
    given_up = await alone(play.give_up, game.id)
    assert (given_up.status, given_up.plan) == ("stopped", None)
    assert (await alone(play.enter_daily)).earns_nothing


async def test_a_photo_starts_one_game_and_only_in_its_own_chat(alone, admin, rows):
    await alone(lambda act: play.receive_photo(act, PHOTO, None, GameOptions(), is_stray=True))
    (upload,) = rows(Upload)
    with pytest.raises(no.PhotoGone):
        await admin(play.use_photo, upload.id, Cuts({"middle": photos.square()}))
    assert await alone(play.use_photo, upload.id, Cuts({"middle": photos.square()}))
    with pytest.raises(no.PhotoUsed):
        await alone(play.use_photo, upload.id, Cuts({"middle": photos.square()}))
    assert len(rows(Game)) == 1


async def test_a_restarted_game_earns_nothing_if_it_is_brought_back(alone, rows):
    game = await alone.start_near_the_end()
    await alone(play.slide_tile, game.id, 0, 8)
    await alone(play.give_up, (await alone(play.restart, game.id)).id)
    await alone(play.bring_back, game.id)
    assert (await alone(play.slide_tile, game.id, 1, 9)).game.status == "won"
    assert rows(Total) == []


async def test_restarts_and_practice_count_as_new_games(alone):
    game = await alone(play.start_game, GameOptions())
    attempt = await alone(play.enter_daily)
    for _ in range(14):
        await alone(play.slide_arrow, game.id, 0, Arrow.DOWN)
        game = await alone(play.restart, game.id)
        await alone(play.give_up, attempt.id)
        attempt = await alone(play.practise, attempt.id)
    with pytest.raises(no.OverBudget):
        await alone(play.start_game, GameOptions())


async def test_the_caption_of_an_albums_later_item_is_checked_too(alone):
    def send(act, options):
        play.receive_photo(act, PHOTO, "album", options, is_stray=False)

    await alone(send, GameOptions())
    with pytest.raises(no.NeedsGroup):
        await alone(send, GameOptions(has_roster=True))
