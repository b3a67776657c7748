"""Tests of which changes the engine's listeners hear, and when."""

import pytest

from bot import play
from bot.engine.budgets import Spent
from bot.play import GameOptions
from bot.play import refusals as no
from bot.play.changes import (
    GameChanged,
    GameChosen,
    GameEnded,
    GameReplaced,
    GameStarted,
    GameStopped,
)
from storage.schema import Game, Player, Slide


@pytest.fixture
def heard(engine):
    changes = []
    engine.database.after_commit.append(changes.extend)
    return changes


async def test_each_change_is_heard_once_it_can_be_read(engine, alone, heard, rows):
    first = await alone.start_near_the_end()
    revisions = []
    engine.database.after_commit.append(lambda _: revisions.append(rows(Game)[0].revision))
    await alone(play.slide_tile, first.id, 0, 8)
    assert revisions == [1]
    second = await alone(play.start_game, GameOptions())
    assert [change for change in heard if not isinstance(change, Spent)] == [
        GameStarted(first.id, first.chat_id),
        GameChosen(first.starter_id),
        GameChanged(first.id),
        GameStopped(first.id),
        GameEnded(first.chat_id),
        GameReplaced(first.id),
        GameStarted(second.id, first.chat_id),
        GameChosen(first.starter_id),
    ]


@pytest.mark.parametrize("error", [no.AdminsOnly, ZeroDivisionError])
async def test_nobody_hears_of_a_change_that_was_rolled_back(engine, alone, heard, rows, error):
    def slide_and_fail(act):
        play.slide_tile(act, game.id, 0, 8)
        raise error

    game = await alone.start_near_the_end()
    heard.clear()
    engine.database.before_commit.append(lambda tx: heard.extend(tx.changes))
    with pytest.raises(error):
        await alone(slide_and_fail)
    assert (heard, rows(Slide)) == ([], [])


async def test_a_change_is_not_stored_without_what_follows_from_it(engine, alone, heard, rows):
    engine.database.before_commit.append(lambda tx: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        await alone(play.start_game, GameOptions())
    assert (heard, rows(Game)) == ([], [])


async def test_an_action_with_a_key_is_done_once(alone, rows):
    game = await alone.start_near_the_end()
    assert await alone(play.slide_tile, game.id, 0, 7, key="a")
    assert await alone(play.slide_tile, game.id, 1, 7, key="a") is None
    assert len(rows(Slide)) == 1


async def test_outside_the_allowed_chats_nothing_is_done_or_learnt(engine, alone, rows):
    engine.allowed_chats = frozenset([99])
    with pytest.raises(no.ChatNotAllowed):
        await alone(play.start_game, GameOptions())
    assert rows(Game) == rows(Player) == []
