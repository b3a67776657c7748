"""What wins earn: pots, shares of a shared board, tables, champions and records.

Each test begins at noon on Monday 15 June 2026.
"""

import asyncio

import pytest

from bot import play
from bot.base.clock import DAY, HOUR, MINUTE
from bot.play import GameOptions, records
from bot.play import refusals as no
from storage.schema import Record, Share, Total
from tests.play.harness import OTHER_GROUP
from tests.support.world import NEAR_THE_END

TEN_MOVES = "DLLURRULLU"
TO_END_OF_WEEK = 6 * DAY + 12 * HOUR
TO_END_OF_MONTH = 15 * DAY + 12 * HOUR


async def win_alone(player, **options):
    return await player.win(await player.start_near_the_end(**options))


async def win_timed(player, seconds, moves=2, **options):
    """Win a new game, with some seconds between its first move and its last."""
    game = await player.slide(
        await player.start_near_the_end(**options), "LR" * (moves // 2 - 1) + "L"
    )
    await asyncio.sleep(seconds)
    return await player.slide(game, "U")


def champions(db):
    """Return the period and the player's name of every title that has been given."""
    crowned = [total for total in db.rows(Total) if total.crowned_at]
    names = db.names(total.player_id for total in crowned)
    return sorted((total.period, name) for total, name in zip(crowned, names, strict=True))


# These tests cover what a solve is worth.


async def test_a_solve_is_worth_its_size_doubled_on_hard_and_nothing_on_easy(alone, db):
    for size in (3, 4, 5, 6):
        await win_alone(alone, size=size, level="classic")
    await win_alone(alone, size=4, level="hard")
    await win_alone(alone, size=4, level="easy")
    assert [share.points for share in db.rows(Share)] == [10, 30, 60, 100, 60]
    assert db.points(alone.user_id) == {"Alone": 260}


async def test_a_pasted_position_earns_no_points_and_no_record(alone, db):
    await alone.win(await alone(play.start_game, GameOptions(size=3, position=NEAR_THE_END)))
    assert (db.rows(Total), db.rows(Record)) == ([], [])


async def test_a_challenge_earns_no_points(alone, fox, db):
    won = await win_alone(alone)
    await fox.in_private.win(await fox.in_private(play.accept_challenge, alone.link_to(won)))
    assert db.points(fox.user_id) == {}


async def test_a_hint_that_would_cost_points_must_be_confirmed(alone):
    with pytest.raises(no.HintCosts):
        await alone(play.take_hint, (await alone.start_near_the_end()).id, False)
    easy = await alone.start_near_the_end(level="easy")
    assert (await alone(play.take_hint, easy.id, False)).tile == 8


# These tests cover the shares of a shared board.


async def test_players_share_the_pot_by_their_moves(fox, owl, db):
    game = db.rig(await fox.start_near_the_end(size=4), TEN_MOVES)
    await fox.slide(game, TEN_MOVES[:7])
    await owl.slide(game, TEN_MOVES[7:])
    assert db.points() == {"Fox": 21, "Owl": 9}


async def test_a_point_that_is_left_over_goes_to_the_largest_remainder(fox, owl, db):
    game = db.rig(await fox.start_near_the_end(), "LLU")
    await fox.slide(game, "L")
    await owl.slide(game, "LU")
    assert db.points() == {"Fox": 3, "Owl": 7}


async def test_going_to_and_fro_neither_earns_a_move_nor_steals_one(fox, owl, db):
    game = await fox.slide(await fox.start_near_the_end(), "L")
    await owl.slide(game, "RLRL")
    await fox.slide(game, "U")
    assert db.points() == {"Fox": 10}


async def test_undoing_a_players_move_and_making_it_again_does_not_steal_it(admin, fox, db):
    game = await fox.slide(await fox.start_near_the_end(), "L")
    await admin(play.undo, game.id, game.revision)
    await admin.win(game)
    assert db.points() == {"Fox": 5, "Admin": 5}


async def test_the_share_of_a_player_who_took_a_hint_goes_to_nobody(fox, owl, db):
    game = await fox.slide(await fox.start_near_the_end(), "L")
    await owl(play.take_hint, game.id)
    await owl.slide(game, "U")
    assert db.points() == {"Fox": 5}


# These tests cover the limit on playing alone.


async def test_playing_alone_in_a_group_earns_at_most_20_points_a_day(fox, db, wait):
    await win_alone(fox)
    await win_alone(fox, size=4)
    await win_alone(fox)
    await wait(12 * HOUR)
    await win_alone(fox)
    shares = [(share.points, share.is_capped) for share in db.rows(Share)]
    assert shares == [(10, False), (10, True), (0, True), (10, False)]


@pytest.mark.parametrize(
    ("own_moves", "points"), [(9, {"Fox": 20, "Owl": 3}), (8, {"Fox": 24, "Owl": 6})]
)
async def test_making_nine_moves_in_ten_counts_as_playing_alone(fox, owl, db, own_moves, points):
    game = db.rig(await fox.start_near_the_end(size=4), TEN_MOVES)
    await fox.slide(game, TEN_MOVES[:own_moves])
    await owl.slide(game, TEN_MOVES[own_moves:])
    assert db.points() == points


async def test_a_race_with_no_rival_shares_the_limit_on_playing_alone(fox, db):
    race = await fox.start_race(size=4)
    await fox.solve(race)
    await fox(play.end_race, race.id)
    assert (db.one(Share).points, db.one(Share).is_capped) == (20, True)
    await win_alone(fox)
    assert db.points() == {"Fox": 20}


async def test_a_race_with_a_rival_is_outside_the_limit(fox, owl, db):
    race = await fox.start_race(size=4)
    await fox.solve(race)
    await owl.dabble(race)
    await fox(play.end_race, race.id)
    await win_alone(fox)
    assert db.points() == {"Fox": 30 + 10 + 10}


async def test_the_daily_is_outside_the_limit(fox, db):
    await win_alone(fox)
    await fox.solve(await fox.open_daily())
    await win_alone(fox)
    assert db.points() == {"Fox": 10 + 20 + 10}


# These tests cover the tables of points.


async def test_each_period_has_a_table_of_its_own(fox, db, wait):
    for days in (0, 15, 1, 1):  # The wins are on 15 June, 30 June, 1 July and 2 July.
        await wait(days * DAY)
        await win_alone(fox)
    tables = [db.table(period=period) for period in ("today", "week", "month", "all")]
    assert tables == [[(1, "Fox", points)] for points in (10, 30, 20, 40)]


async def test_each_chat_has_a_table_of_its_own(fox, db):
    await win_alone(fox)
    await win_alone(fox.in_other_group, level="hard")
    assert (db.table(), db.table(OTHER_GROUP)) == ([(1, "Fox", 10)], [(1, "Fox", 20)])


async def test_equals_share_a_place_and_the_next_place_is_skipped(fox, owl, bear, db):
    await win_alone(fox, level="hard")
    await win_alone(owl, level="hard")
    await win_alone(bear)
    assert db.table() == [(1, "Fox", 20), (1, "Owl", 20), (3, "Bear", 10)]


async def test_a_players_own_place_counts_rivals_whose_points_are_not_paid_out(fox, owl, bear, db):
    await win_alone(bear)
    race = await fox.start_race(size=4)
    await fox.solve(race, seconds=1)
    await owl.solve(race, seconds=2)
    assert db.table(most=1, own=bear.player_id) == [(1, "Fox", 40), (3, "Bear", 10)]


# These tests cover champions.


async def test_the_weeks_leader_is_crowned_a_day_after_it_ends(fox, owl, db, wait):
    await win_alone(fox, level="hard")
    await win_alone(owl)
    await wait(TO_END_OF_WEEK + DAY - 1)
    assert champions(db) == []
    await wait(1)
    assert champions(db) == [("2026-W25", "Fox")]


async def test_level_leaders_share_the_titles_of_the_week_and_the_month(fox, owl, db, wait):
    await win_alone(fox)
    await win_alone(owl)
    await wait(TO_END_OF_MONTH + DAY)
    month, week = "2026-06", "2026-W25"
    assert champions(db) == [(month, "Fox"), (month, "Owl"), (week, "Fox"), (week, "Owl")]


async def test_a_crowning_first_pays_out_the_places_in_sundays_daily(engine, fox, owl, db, wait):
    await wait(6 * DAY)
    daily = await fox.open_daily()
    await fox.solve(daily, seconds=0, moves=4)
    await owl.solve(daily, seconds=0)
    # The two jobs fall due together, and here the crowning happens to go first.
    await asyncio.sleep(36 * 3600)
    chat_id = db.chat_id()
    await engine.transact(lambda context: play.crown(context, chat_id, "week"))
    assert champions(db) == [("2026-W25", "Owl")]


async def test_points_won_before_a_crowning_count_for_the_next_week(fox, owl, db, wait):
    await win_alone(fox)
    await wait(TO_END_OF_WEEK + MINUTE)
    await win_alone(owl, level="hard")
    await wait(8 * DAY)
    assert champions(db) == [("2026-W25", "Fox"), ("2026-W26", "Owl")]


async def test_only_a_champions_total_outlasts_its_period(engine, fox, owl, db, wait):
    await win_alone(fox, level="hard")
    await win_alone(owl)
    await wait(15 * DAY)
    await engine.transact(play.prune)
    assert db.points(period="2026-W25") == {"Fox": 20}


async def test_a_private_chat_has_no_champions(alone, db, wait):
    await win_alone(alone)
    await wait(TO_END_OF_MONTH + DAY)
    assert champions(db) == []


# These tests cover a player's records.


async def test_a_record_keeps_the_best_moves_and_the_best_time_of_any_games(alone, db):
    await win_timed(alone, seconds=9.87, moves=4)
    await win_timed(alone, seconds=5.67, moves=6)
    record = db.one(Record)
    assert (record.solves, record.best_moves, record.best_time) == (2, 4, 5600)
    assert record.recent_times == [9800, 5600]


async def test_the_best_moves_are_those_nearest_to_par(alone, db):
    await alone.win(await alone.start_near_the_end(), moves=4)
    await alone.slide(db.rig(await alone.start_near_the_end(), TEN_MOVES), TEN_MOVES)
    assert (db.one(Record).best_moves, db.one(Record).best_moves_par) == (10, 10)


async def test_times_in_the_app_are_kept_apart(alone, db):
    await win_timed(alone, seconds=9)
    await win_timed(alone.in_app, seconds=3)
    assert (db.one(Record).best_time, db.one(Record).app_best_time) == (9000, 3000)


async def test_a_hint_an_undo_or_a_partner_leaves_a_solve_without_records(fox, owl, db):
    hinted = await fox.start_near_the_end()
    await fox(play.take_hint, hinted.id)
    await fox.win(hinted)
    undone = await fox.slide(await fox.start_near_the_end(), "L")
    await fox(play.undo, undone.id, undone.revision)
    await fox.win(undone)
    await fox.slide(await owl.slide(await fox.start_near_the_end(), "L"), "U")
    assert [(each.solves, each.best_moves) for each in db.rows(Record)] == [(3, None), (1, None)]


async def test_typed_late_or_too_quick_slides_set_no_time(alone, db):
    typed = await alone.slide(await alone.start_near_the_end(), "L")
    await asyncio.sleep(5)
    await alone(play.type_moves, typed.id, "U")
    late = await alone.slide(await alone.start_near_the_end(), "L")
    await asyncio.sleep(5)
    await alone(play.slide_in_order, late.id, 1, ["U"], True)
    await win_timed(alone, seconds=0.2, moves=8)
    record = db.one(Record)
    assert (record.solves, record.best_moves, record.best_time) == (3, 2, None)


def test_an_average_takes_the_latest_times_and_leaves_out_the_best_and_the_worst():
    assert records.average([1, 900, 20, 30, 10, 70], 5) == 40
    assert records.average([20, 30, 10, 70], 5) is None
