"""The stars that a chat keeps for each picture, and where Next leads."""

import pytest

from bot import play
from bot.play import GameOptions, progress
from bot.play import refusals as no
from bot.puzzle.notation import read_board
from bot.puzzle.solver import Effort, Solution, solve
from storage.schema import Deal, Game, Rating


async def win(player, game, detours=0):
    """Win a game by the solver's path, after some slides to and fro, and return it."""
    board = read_board(game.board)
    way = next(way for way in "DR" if board.tile_for(way))
    path = solve(board, Effort.QUICK).path
    slides = [way, {"D": "U", "R": "L"}[way]] * detours + list(path)
    await player(play.slide_in_order, game.id, 0, slides, False)
    return game


async def start(player, picture, size=3, level="easy", **options):
    return await player(play.start_game, GameOptions(picture, size, level, **options))


def stars(rows):
    return {each.picture_name: (each.stars, each.size) for each in rows(Rating)}


async def follow(player, game, rows):
    """Press Next after a won game, and return the new game and its deal."""
    following = await player(play.play_next, game.id)
    return following, rows(Deal, id=following.deal_id)[0]


async def test_a_picture_keeps_its_most_stars_at_their_largest_size(engine, alone, rows):
    await win(alone, await start(alone, "reef"), detours=40)
    assert stars(rows) == {"reef": (1, 3)}
    await win(alone, await start(alone, "reef"))
    larger = await win(alone, await start(alone, "reef", 4))
    # The 4×4 has no par yet, so its win counts as one star and the 3×3's rating stays.
    assert stars(rows) == {"reef": (3, 3)}
    path = solve(read_board(larger.board), Effort.QUICK).path
    await engine.transact(lambda it: play.store_par(it, larger.deal_id, Solution(path, False)))
    await win(alone, await start(alone, "reef"))
    assert stars(rows) == {"reef": (3, 4)}


async def test_a_pasted_position_wins_no_stars(alone, rows):
    await win(alone, await start(alone, "reef", position="1 2 3 / 4 5 6 / 7 _ 8 / 9"))
    assert rows(Game)[0].status == "won" and not rows(Rating)


async def test_a_groups_stars_are_its_own(alone, admin, rows):
    won = await win(admin, await start(admin, "reef"))
    assert [each.chat_id for each in rows(Rating)] == [won.chat_id]
    assert await alone(lambda act: progress.ratings(act.tx, act.chat.id)) == {}


async def test_next_visits_every_picture_and_then_the_one_with_fewest_stars(engine, alone, rows):
    names = engine.gallery.names()
    game, seen = await start(alone, names[3]), [names[3]]
    for _ in names:
        # Waste moves so that each later win earns one star, and Next does not make the puzzle
        # harder.
        await win(alone, game, detours=0 if len(seen) == 1 else 40)
        game, deal = await follow(alone, game, rows)
        seen.append(deal.picture_name)
    assert seen == [*names[3:], *names[:3], names[4]]
    assert {deal.level for deal in rows(Deal)} == {"easy"}


async def test_next_grows_a_step_harder_after_three_good_wins(alone, rows):
    game, steps = await start(alone, "reef"), []
    for _ in range(9):
        game, deal = await follow(alone, await win(alone, game), rows)
        steps.append(f"{deal.size} {deal.level}")
    assert steps == ["3 easy"] * 2 + ["3 classic"] * 3 + ["3 hard"] * 3 + ["4 classic"]
    assert await alone(lambda act: (act.chat.size, act.chat.level)) == (3, "classic")


async def test_next_deals_the_numbers_again_and_follows_a_daily_at_the_chats_level(alone, rows):
    game = await start(alone, ".numbers")
    for _ in range(4):
        game, deal = await follow(alone, await win(alone, game), rows)
    assert (deal.picture_name, deal.size, deal.level) == (".numbers", 3, "easy")
    daily = await win(alone, await alone(play.enter_daily))
    with pytest.raises(no.GameRunning):
        await alone(play.play_next, daily.id)
    await alone(play.stop_game, game.id)
    with pytest.raises(no.InvalidRequest):
        await alone(play.play_next, game.id)
    _, deal = await follow(alone, daily, rows)
    assert (deal.size, deal.level) == (3, "classic")
