"""Nothing is lost to one tap, or to one command."""

import asyncio

import pytest

from storage.schema import Assist, Chat, Contest, Game, Player
from tests.support import photos
from tests.support.world import NEAR_THE_END


async def test_a_hint_that_costs_points_takes_a_second_tap_and_not_a_double_one(world, chat):
    await chat.start_game()
    presses = [chat.press("💡") for _ in range(2)]
    await asyncio.sleep(61)
    assert all(press.answer.is_alert and "no records" in press.answer.text for press in presses)
    assert "again" in await chat.tap("💡") and not world.rows(Assist)
    assert "Move" in await chat.tap("💡")
    await chat.start_game("easy")
    assert "Move" in await chat.tap("💡")


async def test_ending_a_race_takes_a_second_tap_by_the_same_person(world, group):
    await group.send("/race", by=world.owl)
    for player in (world.owl, world.fox):
        assert "tap again" in await group.tap("End the race", by=player)
    assert not world.rows(Contest)[0].is_closed
    assert await group.tap("End the race") == "The race is over."


@pytest.mark.parametrize("command", ["/stop", "/newgame 4"])
async def test_a_game_that_a_command_ended_comes_back_whole(world, chat, command):
    await chat.start_game()
    await chat.tap("⬇️")
    game = chat.game
    await chat.send(command)
    offer = chat.messages[0]  # above any new board
    assert offer.text == "Game ended after 1 move."
    await chat.tap("Bring it back")
    await chat.wait(3)
    assert (offer.text, offer.labels) == ("That game is back.", [])
    assert world.rows(Game, status="playing") == [chat.game] and len(chat.boards) == 1
    assert (chat.game.id, str(chat.pictured)) == (game.id, game.board)
    assert await chat.tap("↩️") == "↩️ 9 ↑ · 0 moves"


async def test_a_game_comes_back_neither_against_an_admin_nor_over_anothers_moves(world, group):
    await group.start_game(by=world.owl)
    await group.tap("⬇️", by=world.owl)
    await group.send("/stop")
    assert "Only an admin" in await group.tap("Bring it back", by=world.owl)
    await group.tap("Bring it back")
    await asyncio.sleep(600)
    await group.start_game(by=world.bear)
    await group.tap("⬇️", by=world.bear)
    assert "Its starter or an admin" in await group.tap("Bring it back", by=world.owl)
    await group.tap("Bring it back", by=world.bear)
    assert world.rows(Game)[0].status == "playing"


async def test_the_question_of_forgetme_shows_its_answer(world, chat):
    await chat.send("/forgetme")
    presses = [chat.press("Delete"), chat.press("Cancel")]
    await chat.wait(4)
    assert all("are deleted" in press.answer.text for press in presses)
    assert [(message.text, message.labels) for message in chat.messages] == [("Deleted.", [])]
    assert not world.rows(Player) and not world.rows(Chat)


async def test_show_the_board_brings_the_game_that_it_stands_under(chat):
    await chat.start_game()
    game = chat.game
    await chat.tap("⋯")
    await chat.tap("Goal")
    await chat.send("/daily")
    await chat.tap("Show the board")
    assert chat.game.id == game.id and chat.last is chat.board


async def test_a_groups_easy_win_says_that_it_earned_nothing_and_offers_a_step_up(group):
    await group.start_game("easy", position=NEAR_THE_END)
    await group.solve()
    assert "Easy boards earn no points" in group.board.text
    await group.tap("for points")
    assert group.deal.level == "classic"


async def test_a_photo_that_its_poster_stopped_is_brought_back_by_nobody_else(world, app, group):
    photo = world.telegram.send_photo(world.bear, group.chat, photos.square())
    await group.send("/newgame", by=world.bear, reply_to=photo)
    page = await app.open(world.owl, group.game)
    await group.send("/stop", by=world.bear)
    assert "Only an admin" in await group.tap("Bring it back", by=world.owl)
    await page.ask("again")
    assert page.game["status"] == "playing" and page.game["title"] != "Photo"


@pytest.mark.parametrize(("key", "confirmation"), [("🏳", "Give up"), ("🔄", "Start over")])
async def test_a_double_tap_in_a_group_does_not_confirm_itself(world, group, key, confirmation):
    await group.start_game()
    await group.tap("⬇️")
    await group.tap("⋯")
    await group.wait()
    group.press(key)
    await asyncio.sleep(0.3)
    assert "double tap" in await group.tap(confirmation)
    assert [game.status for game in world.rows(Game)] == ["playing"]
    await group.tap(confirmation)
    assert world.rows(Game)[0].status != "playing"


async def test_a_match_is_called_off_at_once_only_by_its_name(world, group):
    await group.send("/race 3 rounds in 2h")
    for command in ("/stop", "/stop race"):
        assert "End the match for everyone?" in await group.send(command)
    assert await group.send("/stop 比赛") == "The match has been called off."


async def test_a_stop_that_comes_after_its_game_does_not_end_the_race_unasked(world, group):
    await group.send("/race")
    await group.follow_link(by=world.owl)
    assert "End the race for everyone?" in await group.send("/stop")
    assert not world.rows(Contest)[0].is_closed
    await group.agree()
    assert "The race is over" in group.last.text


async def test_a_button_that_asks_about_ones_data_does_so_once_a_minute_each(world, group):
    await group.send("/privacy")
    for user in (world.owl, world.owl, world.bear, world.owl):
        await group.tap("Delete my data", by=user)
    assert sum("Delete your photos" in message.text for message in group.messages) == 2
