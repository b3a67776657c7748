"""The rules of the daily: what ranks and how, its grace, its rivals, and where its points go.

Each test begins at noon on Monday 15 June 2026.
"""

import asyncio
from datetime import date

import pytest

from bot import play
from bot.base.clock import DAY, HOUR, SECOND
from bot.play import records
from bot.play import refusals as no
from storage.schema import Chat, Contest, Scoreboard
from tests.play.harness import OTHER_GROUP
from tests.support.virtual_time import clock

TO_MIDNIGHT = 12 * HOUR
TO_END_OF_GRACE = TO_MIDNIGHT + DAY


@pytest.fixture
async def daily(admin):
    return await admin.open_daily()


async def solve_in_private(player):
    """Win today's daily by the command, without following any scoreboard's link."""
    return await player.win(await player.in_private(play.enter_daily))


async def streak(player, day_of_june):
    today = date(2026, 6, day_of_june)
    return await player(
        lambda act: records.streak(records.solved_days(act.tx, act.player_id), today)
    )


# These tests cover the daily's deal.


async def test_every_chat_has_the_same_hard_3x3(daily, admin, alone, db):
    assert await admin.in_other_group.open_daily() == daily
    deal = db.deal_of(await alone(play.enter_daily))
    assert (deal.id, deal.size, deal.level) == (daily.deal_id, 3, "hard")


async def test_the_daily_changes_at_midnight(daily, admin, wait):
    await wait(TO_MIDNIGHT - 1)
    assert (await admin.open_daily()).day == "2026-06-15"
    await wait(1)
    assert (await admin.open_daily()).day == "2026-06-16"


async def test_the_daily_goes_through_the_whole_gallery(engine, alone, db):
    pictures = []
    for _ in engine.gallery.names():
        pictures.append(db.deal_of(await alone(play.enter_daily)).picture_name)
        await asyncio.sleep(DAY / SECOND)
    assert sorted(pictures) == engine.gallery.names()


async def test_the_daily_cannot_be_ended_like_a_race(daily, admin):
    with pytest.raises(no.ContestOver):
        await admin(play.end_race, daily.id)


# These tests cover what ranks, and how.


async def test_the_fewest_moves_win_and_time_breaks_a_tie(daily, fox, owl, bear, db):
    await fox.solve(daily, seconds=1, moves=4)
    await owl.solve(daily, seconds=600, moves=2)
    await bear.solve(daily, seconds=599, moves=2)
    assert db.ranking(daily) == ["Bear", "Owl", "Fox"]


async def test_a_win_whose_time_is_unknown_ranks_last_among_equal_moves(daily, fox, owl, bear, db):
    await fox.win(db.change(await fox.follow(daily), is_time_unknown=True))
    await owl.solve(daily, seconds=3600)
    await bear.solve(daily, moves=4)
    assert db.ranking(daily) == ["Owl", "Fox", "Bear"]


async def test_a_game_ranks_if_it_is_finished_by_the_end_of_the_next_day(daily, fox, owl, db, wait):
    in_time, late = await fox.follow(daily), await owl.follow(daily)
    await wait(TO_END_OF_GRACE - 1)
    await fox.win(in_time)
    await wait(1)
    await owl.win(late)
    assert (db.ranking(daily), db.points()) == (["Fox"], {"Fox": 20})


async def test_a_game_cannot_be_begun_in_the_grace(daily, fox, wait):
    await wait(TO_MIDNIGHT)
    with pytest.raises(no.ContestOver):
        await fox.follow(daily)


async def test_a_win_in_the_grace_counts_for_the_day_on_which_it_began(daily, fox, db):
    await fox.solve(daily, seconds=DAY / SECOND)
    assert (db.points(period="2026-06-15"), db.points(period="2026-06-16")) == ({"Fox": 20}, {})


async def test_the_solution_is_withheld_until_the_grace_ends(daily, fox, wait):
    won = await fox.solve(daily, seconds=0)
    await wait(TO_END_OF_GRACE - 1)
    with pytest.raises(no.StillRanking) as refusal:
        await fox.in_private(play.find_solution, won.id)
    assert refusal.value.wait == 1
    await wait(1)
    assert (await fox.in_private(play.find_solution, won.id)).solution == "LU"


# These tests cover practice and streaks.


async def test_only_the_last_30_dailies_can_be_practised(alone, db):
    for days_ago in (0, 31):
        with pytest.raises(no.NoSuchDaily):
            await alone(play.practise_daily, days_ago)
    await alone(play.practise_daily, 30)
    assert db.one(Contest).day == "2026-05-16"


async def test_practice_on_yesterdays_daily_earns_nothing_even_in_its_grace(daily, alone, db, wait):
    await wait(DAY)
    await alone.win(await alone(play.practise_daily, 1))
    assert (db.ranking(daily), db.points(alone.user_id), await streak(alone, 16)) == ([], {}, 0)


async def test_a_streak_lasts_until_a_whole_day_is_missed(admin, fox, wait):
    for _ in range(2):
        await fox.solve(await admin.open_daily())
        await wait(DAY)
    assert [await streak(fox, day) for day in (16, 17, 18)] == [2, 2, 0]


async def test_a_race_extends_no_streak(admin, fox):
    await fox.solve(await admin.start_race())
    assert await streak(fox, 15) == 0


# These tests cover points and rivals.


async def test_a_solve_is_paid_at_once_and_a_place_when_the_grace_ends(daily, fox, owl, db, wait):
    await fox.solve(daily, seconds=0)
    await owl.solve(daily, seconds=0, moves=4)
    await wait(TO_END_OF_GRACE - 1)
    table = [(1, "Fox", 30), (2, "Owl", 20)]
    assert (db.table(), db.points()) == (table, {"Fox": 20, "Owl": 20})
    await wait(1)
    assert (db.table(), db.points()) == (table, {"Fox": 30, "Owl": 20})


async def test_a_solve_pays_the_private_table_unless_the_player_came_by_a_scoreboard(
    daily, fox, owl, db
):
    await solve_in_private(fox)
    await owl.solve(daily)
    assert (db.points(fox.user_id), db.points(owl.user_id)) == ({"Fox": 20}, {})


async def test_a_solve_pays_in_each_group_of_the_player_that_has_a_scoreboard(daily, fox, db):
    await fox.show_up()
    await fox.in_other_group.show_up()
    await solve_in_private(fox)
    assert (db.points(), db.points(OTHER_GROUP)) == ({"Fox": 20}, {})
    await fox.in_other_group.open_daily()
    assert (db.points(), db.points(OTHER_GROUP)) == ({"Fox": 20}, {"Fox": 20})


async def test_a_solve_pays_in_a_group_that_the_player_joins_afterwards(daily, fox, db):
    await solve_in_private(fox)
    assert db.points() == {}
    await fox.show_up()
    assert db.points() == {"Fox": 20}


async def test_a_place_is_won_only_against_the_groups_own_players(
    daily, fox, owl, bear, alone, db, wait
):
    await fox.in_other_group.open_daily()
    await bear.in_other_group.show_up()
    await fox.solve(daily, moves=4)
    await owl.solve(daily, moves=6)
    await solve_in_private(bear)
    await solve_in_private(alone)
    await wait(TO_END_OF_GRACE)
    assert db.points() == {"Fox": 30, "Owl": 20}
    assert db.points(OTHER_GROUP) == {"Bear": 30, "Fox": 20}


async def test_a_guest_counts_only_in_the_daily_whose_link_they_followed(
    daily, admin, alone, db, wait
):
    await alone.solve(daily)
    await wait(DAY)
    await admin.open_daily()
    await solve_in_private(alone)
    assert db.table() == [(1, "Alone", 20)]


async def test_scoreboards_in_two_topics_pay_out_once(daily, admin, fox, owl, db, wait):
    await admin.but(topic=7).open_daily()
    await fox.solve(daily)
    await owl.dabble(daily)
    assert db.table() == [(1, "Fox", 30)]
    await wait(TO_END_OF_GRACE)
    assert db.points() == {"Fox": 30}


async def test_only_the_boards_of_players_in_a_shared_group_can_be_watched(daily, fox, owl, alone):
    rival, stranger = await owl.dabble(daily), await solve_in_private(alone)
    await fox.solve(daily)
    assert await fox.in_private(play.check_may_see, rival.id) == rival
    with pytest.raises(no.NotYoursToSee):
        await fox.in_private(play.check_may_see, stranger.id)


# These tests cover the daily post.


async def test_only_an_admin_sets_or_stops_the_daily_post(member):
    for function in (play.set_daily, play.stop_daily):
        with pytest.raises(no.AdminsOnly):
            await member(function)


async def test_the_daily_is_posted_at_the_set_time_in_its_zone_and_topic(admin, db, wait):
    await admin.but(topic=7)(play.set_daily, 15 * 60, "Europe/Berlin")
    await wait(HOUR - 1)
    assert db.rows(Scoreboard) == []
    await wait(1)
    assert (db.one(Scoreboard).topic, db.one(Chat).daily_posted_at) == (7, clock())


async def test_the_daily_post_stops_after_14_days_of_being_ignored(admin, db, wait):
    await admin(play.set_daily, 13 * 60)
    await wait(16 * DAY)
    assert (len(db.rows(Scoreboard)), db.one(Chat).posts_daily) == (14, False)
