"""Pasting a position from one's own unfinished game counts as help with that game."""

import pytest

from bot import play
from bot.pictures.numbers import NUMBERS
from bot.play import GameOptions
from bot.play import refusals as no
from bot.puzzle.board import reverse
from bot.puzzle.notation import read_board
from storage.schema import Assist, Record, Share
from tests.support.world import NEAR_THE_END


async def paste(person, board):
    return await person.in_private(play.start_game, GameOptions(position=str(board), size=3))


async def test_a_game_whose_position_was_pasted_and_given_up_earns_nothing(alone, db):
    game = await alone.start_near_the_end()
    await alone(play.give_up, (await paste(alone, game.board)).id)
    await alone(play.bring_back, game.id)
    await alone(play.type_moves, game.id, "LU")
    assert db.reread(game).status == "won"
    assert db.rows(Share) == [] and db.one(Record).best_moves is None


@pytest.mark.parametrize("disguise", ["none", "moved on", "without its pocket", "an earlier board"])
async def test_a_copy_is_known_through_a_disguise(alone, db, disguise):
    game = await alone(play.start_game, GameOptions(level="hard"))
    boards = [read_board(game.board)]
    for _ in range(30):
        last = boards[-1]
        arrow = next(a for a in "DRUL" if last.tile_for(a) and last.play(a) not in boards)
        boards.append(last.play(arrow))
        if len(boards) <= 27:
            await alone.slide(game, arrow)
    copies = {
        "none": boards[26],
        "moved on": boards[30],
        "without its pocket": boards[26].without_pocket(),
        "an earlier board": boards[13],
    }
    picture = NUMBERS if disguise == "without its pocket" else None
    await alone(play.start_game, GameOptions(picture, 3, position=str(copies[disguise])))
    assert db.one(Assist).deal_id == game.deal_id


async def test_a_groups_board_that_is_pasted_in_private_is_help_for_that_player(fox, owl, db):
    game = await fox.start_near_the_end()
    await owl.show_up()
    await paste(owl, game.board)
    await owl.slide(game, "L")
    await fox.slide(game, "U")
    assert db.points() == {"Fox": 5}


async def test_an_unrelated_position_costs_nothing(alone, db):
    game = await alone.start_near_the_end()
    await paste(alone, "8 6 7 / 2 5 4 / 3 _ 1 / 9")
    await alone(play.bring_back, game.id)
    await alone.win(game)
    assert db.one(Share).points == 10


@pytest.mark.parametrize("ask_for_help", [play.take_hint, play.give_up])
async def test_a_pasted_game_that_is_played_to_a_copy_is_help_too(alone, db, ask_for_help):
    game = await alone.start_near_the_end()
    detour = "DRDLLURU"
    pasted = await paste(alone, read_board(game.board).play(detour))
    assert db.rows(Assist) == []
    await alone.slide(pasted, reverse(detour))
    await alone(ask_for_help, pasted.id)
    assert db.one(Assist, deal_id=game.deal_id).is_pasted


async def test_a_cards_race_refuses_only_a_copy_of_its_own_board(alone, fox):
    card = await fox.in_private(play.draft_card, "race", GameOptions(size=3, level="hard"))
    await alone(play.open_card, card.link)
    game = await alone(play.follow_link, card.link)
    await paste(alone, NEAR_THE_END)
    with pytest.raises(no.FinishFirst):
        await paste(alone, read_board(game.board).play("DRD"))
