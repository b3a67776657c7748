"""The rules of a race: what ranks and how, when it ends, and what stays secret until then."""

import asyncio

import pytest

from bot import play
from bot.base.clock import MINUTE
from bot.play import GameOptions
from bot.play import refusals as no
from storage.schema import Contest, Game, Job, Share
from tests.play.harness import OTHER_GROUP
from tests.support.world import NEAR_THE_END


@pytest.fixture
async def race(admin):
    return await admin.start_race(race_minutes=1)


# These tests cover what ranks, and how.


async def test_the_fastest_wins_and_fewer_moves_break_a_tie(race, fox, owl, bear, db):
    await fox.solve(race, seconds=5, moves=4)
    await owl.solve(race, seconds=5, moves=2)
    await bear.solve(race, seconds=4.9, moves=20)
    assert db.ranking(race) == ["Bear", "Owl", "Fox"]


async def test_times_in_the_same_tenth_of_a_second_are_equal(race, fox, owl, db):
    await fox.solve(race, seconds=5.01)
    await owl.solve(race, seconds=5.09)
    assert db.table() == [(1, "Fox", 10), (1, "Owl", 10)]


async def test_a_racers_clock_starts_when_their_board_appears(race, fox, owl, db):
    game = await fox.follow(race)
    await asyncio.sleep(10)
    await fox.in_private(play.note_seen, game.id, 0, None)
    await asyncio.sleep(3)
    await fox.win(game)
    await owl.solve(race, seconds=4)
    assert db.ranking(race) == ["Fox", "Owl"]


async def test_an_undo_counts_as_moves(race, fox):
    game = await fox.slide(await fox.follow(race), "L")
    await fox.in_private(play.undo, game.id, game.revision)
    assert (await fox.win(game)).moves == 4


async def test_a_win_whose_time_is_unknown_does_not_rank(race, fox, db):
    game = db.change(await fox.follow(race), is_time_unknown=True)
    assert (await fox.win(game)).score is None


async def test_a_win_ranks_only_before_the_time_is_up(race, fox, owl, db):
    late = await owl.follow(race)
    await fox.solve(race, seconds=59.999)
    await asyncio.sleep(0.001)
    assert (await owl.win(late)).status == "won"
    assert db.ranking(race) == ["Fox"]


async def test_a_win_does_not_rank_once_the_race_has_been_ended(race, admin, fox, db):
    game = await fox.follow(race)
    await admin(play.end_race, race.id)
    await fox.win(game)
    assert (db.ranking(race), db.points()) == ([], {})


async def test_a_second_attempt_does_not_rank(race, fox, db):
    await fox.in_private(play.give_up, (await fox.follow(race)).id)
    second = await fox.solve(race)
    assert (second.earns_nothing, db.ranking(race)) == (True, [])


async def test_practice_neither_ranks_nor_counts_as_a_rival(race, fox, owl, db):
    first = await fox.solve(race, seconds=9)
    await owl.solve(race, seconds=5)
    practice = await fox.win(await fox.in_private(play.practise, first.id))
    assert (practice.score, db.table()) == (None, [(1, "Owl", 20), (2, "Fox", 10)])


# These tests cover entering and ending a race.


async def test_following_the_link_again_gives_the_same_game(race, fox, db):
    await fox.follow(race)
    won = await fox.solve(race)
    assert await fox.follow(race) == won == db.one(Game)


async def test_entering_leaves_the_players_ordinary_game_alone(race, alone, db):
    ordinary = await alone.start_near_the_end()
    await alone.follow(race)
    assert db.reread(ordinary) == ordinary


async def test_a_link_that_leads_nowhere_is_refused(race, alone):
    with pytest.raises(no.DeadLink):
        await alone(play.follow_link, play.LINK_MARK + "0" * 24)


async def test_a_race_lasts_ten_minutes_unless_a_length_is_set(admin, db, wait):
    await admin.start_race()
    await wait(10 * MINUTE - 1)
    assert not db.one(Contest).is_closed
    await wait(1)
    assert db.one(Contest).is_closed


async def test_a_race_that_is_over_can_be_practised_but_not_entered(race, fox, owl, wait):
    won = await fox.solve(race)
    await wait(MINUTE)
    with pytest.raises(no.ContestOver):
        await owl.follow(race)
    assert (await fox.in_private(play.practise, won.id)).earns_nothing


async def test_a_race_can_be_ended_by_its_starter_or_an_admin_and_only_once(admin, fox, owl):
    for ender in (fox, admin):
        race = await fox.start_race()
        with pytest.raises(no.NotYourRace):
            await owl(play.end_race, race.id)
        await ender(play.end_race, race.id)
        with pytest.raises(no.NoRace):
            await ender(play.end_race, race.id)


async def test_a_race_cannot_be_ended_from_another_chat(race, admin):
    with pytest.raises(no.ContestOver):
        await admin.in_other_group(play.end_race, race.id)


# These tests cover a race's points.


async def test_a_race_pays_out_when_it_ends_and_the_table_shows_it_before(race, fox, owl, db, wait):
    await fox.solve(race, seconds=1)
    await owl.solve(race, seconds=2)
    table = [(1, "Fox", 20), (2, "Owl", 10)]
    assert (db.table(), db.points()) == (table, {})
    await wait(MINUTE)
    assert (db.table(), db.points()) == (table, {"Fox": 20, "Owl": 10})
    assert [share.points for share in db.rows(Share)] == [20, 10]


async def test_whoever_moved_without_finishing_is_beaten_but_not_whoever_never_moved(
    race, fox, owl, bear, db
):
    await fox.solve(race)
    await owl.dabble(race)
    await bear.follow(race)
    assert db.table() == [(1, "Fox", 20)]


async def test_a_race_pays_out_only_in_the_chat_of_its_scoreboard(race, fox, db, wait):
    await fox.in_other_group.show_up()
    await fox.solve(race)
    await wait(MINUTE)
    assert db.points() == {"Fox": 10}
    assert db.points(OTHER_GROUP) == db.points(fox.user_id) == {}


async def test_everyone_with_the_link_of_a_private_race_is_a_rival(alone, fox, owl, db, wait):
    race = await alone.start_race(race_minutes=1)
    await fox.solve(race)
    await owl.dabble(race)
    await wait(MINUTE)
    assert db.points(alone.user_id) == {"Fox": 20}


async def test_a_races_points_count_for_the_day_on_which_it_ends(admin, fox, db, wait):
    await fox.solve(await admin.start_race(race_minutes=13 * 60))
    await wait(13 * 60 * MINUTE)
    assert (db.points(period="2026-06-15"), db.points(period="2026-06-16")) == ({}, {"Fox": 10})


# These tests cover what stays secret while a race runs.


async def test_the_solution_is_withheld_until_the_race_ends(race, fox, wait):
    won = await fox.solve(race, seconds=15)
    with pytest.raises(no.StillRanking) as refusal:
        await fox.in_private(play.find_solution, won.id)
    assert refusal.value.wait == 45_000
    await wait(45_000)
    assert (await fox.in_private(play.find_solution, won.id)).solution == "LU"


async def test_a_review_is_not_worked_out_until_the_race_ends(race, admin, fox, db):
    won = await fox.solve(race)
    await fox.in_private(play.review, won.id)
    assert db.rows(Job, kind="review") == []
    await admin(play.end_race, race.id)
    await fox.in_private(play.review, won.id)
    assert len(db.rows(Job, kind="review")) == 1


async def test_a_win_cannot_be_sent_until_the_race_ends(race, admin, fox, alone):
    won = await fox.solve(race)
    with pytest.raises(no.NotSendable):
        await fox.in_private(play.draft_after, won.id)
    with pytest.raises(no.DeadLink):
        await alone(play.accept_challenge, fox.link_to(won))
    await admin(play.end_race, race.id)
    assert (await alone(play.accept_challenge, fox.link_to(won))).deal_id == race.deal_id


async def test_a_racer_cannot_paste_a_position_of_the_races_size(admin, alone):
    pasted = GameOptions(size=3, position=NEAR_THE_END)
    await alone.follow(await admin.but(topic=7).start_race(size=4))
    await alone(play.start_game, pasted)
    race = await admin.start_race(size=3)
    await alone.follow(race)
    with pytest.raises(no.FinishFirst):
        await alone(play.start_game, pasted)
    await admin(play.end_race, race.id)
    await alone(play.start_game, pasted)


async def test_a_rivals_board_is_shown_only_to_a_racer_who_has_finished(race, fox, owl, bear):
    rival, own = await owl.dabble(race), await fox.follow(race)
    with pytest.raises(no.NotYoursToSee):
        await bear.in_private(play.check_may_see, rival.id)
    with pytest.raises(no.StillCompeting):
        await fox.in_private(play.check_may_see, rival.id)
    await fox.win(own)
    assert await fox.in_private(play.check_may_see, rival.id) == rival
