"""The rules of a match: joining and leaving, the clock of its rounds, and its podium."""

import asyncio

import pytest

from bot import play
from bot.base.clock import HOUR, MINUTE, SECOND
from bot.play import refusals as no
from storage.schema import Chat, Contest, Entrant, Game, Match, Player, Scoreboard
from tests.support.virtual_time import clock

TIME_TO_JOIN = 2 * MINUTE
BREAK = 20 * SECOND


@pytest.fixture
def begin(admin, wait):
    """Provide a function that sets up a match, has players join it, and opens its first round."""

    async def begin(*entrants, rounds=2, **options):
        first = await admin.start_race(rounds=rounds, race_minutes=5, **options)
        for entrant in entrants:
            await entrant.follow(first)
        await wait(TIME_TO_JOIN)
        return first

    return begin


@pytest.fixture
def next_round(db, wait):
    """Provide a function that lets a finished round close, and opens the one after it."""

    async def next_round():
        await wait(0)
        following = db.rig(db.one(Contest, is_closed=False))
        await wait(BREAK)
        return following

    return next_round


def with_boards(db, round_):
    """Return the names of the players who have a game in a round."""
    return db.names(game.starter_id for game in db.rows(Game, contest_id=round_.id))


async def give_up(player, round_):
    """Have a player move in a round, and then give up."""
    await player.in_private(play.give_up, (await player.dabble(round_)).id)


# These tests cover how a match is set up.


async def test_a_match_opens_after_two_minutes_unless_a_time_is_set(admin, fox, db, wait):
    first = await admin.start_race(rounds=2)
    await fox.follow(first)
    await wait(2 * MINUTE - 1)
    assert with_boards(db, first) == []
    await wait(1)
    assert with_boards(db, first) == ["Fox"]


@pytest.mark.parametrize(
    ("starts_in", "called_after"), [(HOUR, 59 * MINUTE), (MINUTE, 30 * SECOND)]
)
async def test_the_call_comes_a_minute_before_the_start_or_halfway_to_a_nearer_one(
    admin, db, wait, starts_in, called_after
):
    await admin.start_race(starts_at=clock() + starts_in)
    await wait(called_after - 1)
    assert not db.one(Match).was_called
    await wait(1)
    assert db.one(Match).was_called


async def test_a_match_has_up_to_ten_rounds_and_starts_within_a_week(admin, db):
    for options in ({"rounds": 0}, {"rounds": 11}, {"starts_at": clock() + 169 * HOUR + 1}):
        with pytest.raises(no.InvalidRequest):
            await admin.start_race(**options)
    await admin.start_race(rounds=10, starts_at=clock() + 169 * HOUR)
    assert db.one(Match).rounds == 10


async def test_each_topic_has_one_match_at_a_time(admin, db):
    await admin.start_race(rounds=2)
    with pytest.raises(no.MatchRunning):
        await admin.start_race(rounds=2)
    await admin.but(topic=7).start_race(rounds=2)
    assert len(db.rows(Match)) == 2


async def test_plain_races_can_be_started_only_until_a_match_begins(admin, fox, wait):
    first = await admin.start_race(rounds=2)
    await admin.start_race(race_minutes=1)
    await wait(TIME_TO_JOIN)
    with pytest.raises(no.MatchRunning):
        await admin.start_race()
    await fox.solve(first)
    await wait(BREAK // 2)
    with pytest.raises(no.MatchRunning):
        await admin.start_race()


# These tests cover joining and leaving.


async def test_joining_again_changes_only_the_front_end(admin, fox, db):
    first = await admin.start_race(rounds=2)
    assert await fox.follow(first) == await fox.in_app.follow(first) == first
    assert (db.one(Entrant).front_end, db.rows(Game)) == ("app", [])


async def test_a_match_takes_200_entrants(engine, admin, fox, owl):
    first = await admin.start_race(rounds=2)
    with engine.database.transaction(writes=True) as tx:
        for user_id in range(1000, 1199):
            player = tx.add(Player(telegram_id=user_id, name="Extra"))
            tx.add(Entrant(match_id=first.match_id, player_id=player.id, front_end="app"))
    await fox.follow(first)
    with pytest.raises(no.MatchFull):
        await owl.follow(first)
    assert await fox.follow(first) == first
    await fox.in_private(play.leave_match, first.match_id)
    assert await owl.follow(first) == first


async def test_a_match_can_be_left_before_its_start(admin, fox, db):
    first = await admin.start_race(rounds=2)
    await fox.follow(first)
    await fox.in_private(play.leave_match, first.match_id)
    assert not db.one(Entrant).is_taking_part


async def test_a_player_who_leaves_keeps_their_points_and_gets_no_more_boards(
    begin, fox, owl, db, wait
):
    first = await begin(fox, owl)
    await fox.solve(first)
    await owl.solve(first)
    await wait(0)
    await fox.in_private(play.leave_match, first.match_id)
    await wait(BREAK)
    assert with_boards(db, db.one(Contest, round=2)) == ["Owl"]
    assert db.podium(first) == [(1, "Fox", 20), (2, "Owl", 10)]


async def test_a_match_that_has_ended_cannot_be_left_or_joined(begin, fox, owl, wait):
    only = await begin(fox, rounds=1)
    await fox.solve(only)
    await wait(0)
    with pytest.raises(no.ContestOver):
        await fox.in_private(play.leave_match, only.match_id)
    with pytest.raises(no.ContestOver):
        await owl.follow(only)


async def test_the_first_rounds_link_lets_a_latecomer_into_the_present_round(
    begin, next_round, fox, owl, db
):
    first = await begin(fox)
    await fox.solve(first)
    second = await next_round()
    assert (await owl.follow(first)).contest_id == second.id
    assert db.names(entrant.player_id for entrant in db.rows(Entrant)) == ["Fox", "Owl"]


# These tests cover when a round opens and ends.


async def test_a_round_sends_boards_only_to_entrants_who_play_on_buttons(begin, fox, owl, db):
    assert with_boards(db, await begin(fox, owl.in_app)) == ["Fox"]


async def test_a_round_sends_no_board_to_an_entrant_who_has_blocked_the_bot(admin, fox, db, wait):
    first = await admin.start_race(rounds=2)
    await fox.follow(first)
    db.change(db.one(Chat, telegram_id=fox.user_id), removed_at=clock())
    await wait(TIME_TO_JOIN)
    assert with_boards(db, first) == []


async def test_a_round_that_opens_late_still_has_its_full_length(admin, db, wait):
    first = await admin.start_race(rounds=2, race_minutes=5)
    await asyncio.sleep(3600)
    await wait(0)
    assert db.reread(first).ends_at == clock() + 5 * MINUTE


async def test_a_round_ends_as_soon_as_everyone_has_finished_or_given_up(begin, fox, owl, db, wait):
    first = await begin(fox, owl)
    await fox.solve(first)
    await wait(SECOND)
    assert not db.reread(first).is_closed
    await give_up(owl, first)
    await wait(0)
    assert db.reread(first).is_closed


async def test_a_round_runs_its_full_time_for_a_player_who_has_moved(begin, fox, owl, db, wait):
    first = await begin(fox, owl)
    await fox.solve(first, seconds=0)
    await owl.dabble(first)
    await wait(5 * MINUTE - 1)
    assert not db.reread(first).is_closed
    await wait(1)
    assert db.reread(first).is_closed


@pytest.mark.parametrize("front_end", ["chat", "app"])
async def test_a_no_show_is_waited_for_30_seconds(begin, fox, owl, db, wait, front_end):
    first = await begin(fox, owl.but(front_end=front_end))
    await fox.solve(first)
    await wait(30 * SECOND - 1)
    assert not db.reread(first).is_closed
    await wait(1)
    assert db.reread(first).is_closed


async def test_a_no_shows_30_seconds_count_from_when_their_board_appeared(
    begin, fox, owl, db, wait
):
    first = await begin(fox, owl)
    await fox.solve(first)
    await wait(10 * SECOND)
    await owl.in_private(play.note_seen, (await owl.follow(first)).id, 0, None)
    await wait(30 * SECOND - 1)
    assert not db.reread(first).is_closed
    await wait(1)
    assert db.reread(first).is_closed


async def test_a_player_who_studies_the_board_has_30_seconds_from_the_last_finish(
    begin, fox, owl, db, wait
):
    first = await begin(fox, owl)
    await wait(2 * MINUTE)
    await fox.solve(first)
    await wait(30 * SECOND - 1)
    assert db.reread(first).last_call_at == clock() + 1
    await owl.dabble(first)
    await wait(MINUTE)
    assert (db.reread(first).is_closed, db.reread(first).last_call_at) == (False, None)


async def test_giving_up_does_not_hurry_those_who_study_the_board(begin, fox, owl, bear, db, wait):
    first = await begin(fox, owl, bear)
    await fox.in_private(play.give_up, (await fox.follow(first)).id)
    await wait(4 * MINUTE)
    await owl.solve(first)
    await bear.solve(first)
    await wait(BREAK)
    assert with_boards(db, db.one(Contest, round=2)) == ["Fox", "Owl", "Bear"]


async def test_a_latecomer_has_30_seconds_though_the_round_was_about_to_end(
    begin, fox, owl, bear, db, wait
):
    first = await begin(fox, owl)
    await fox.solve(first)
    await wait(29 * SECOND)
    await bear.in_private.in_app(play.sign_up, db.one(Scoreboard).token)
    await wait(30 * SECOND - 1)
    assert not db.reread(first).is_closed


async def test_someone_who_joins_as_time_runs_out_is_not_dropped(begin, fox, owl, db, wait):
    first = await begin(fox)
    await fox.dabble(first)
    await wait(5 * MINUTE - 3 * SECOND)
    await owl.follow(first)
    await wait(3 * SECOND + BREAK)
    assert with_boards(db, db.one(Contest, round=2)) == ["Fox", "Owl"]


@pytest.mark.parametrize("way_out", ["leaves", "is forgotten", "is barred"])
async def test_a_round_does_not_wait_for_a_player_who_moved_and_is_gone(
    begin, admin, fox, owl, db, wait, way_out
):
    first = await begin(fox, owl)
    await owl.dabble(first)
    await fox.solve(first)
    await wait(SECOND)
    if way_out == "leaves":
        await owl.in_private(play.leave_match, first.match_id)
    elif way_out == "is forgotten":
        await owl.in_private(play.forget_player)
    else:
        await admin(play.bar_member, owl.user_id)
    await wait(0)
    assert db.reread(first).is_closed


async def test_a_player_who_leaves_by_mistake_can_come_back_to_the_same_board(
    begin, fox, owl, db, wait
):
    first = await begin(fox, owl)
    await owl.dabble(first)
    await owl.in_private(play.leave_match, first.match_id)
    await wait(MINUTE)
    assert (await owl.solve(first)).moves == 4
    assert db.ranking(first) == ["Owl"]


async def test_a_match_that_everyone_leaves_in_a_break_opens_no_more_rounds(begin, fox, db, wait):
    first = await begin(fox, rounds=3)
    await fox.solve(first)
    await wait(0)
    await fox.in_private(play.leave_match, first.match_id)
    await wait(BREAK)
    assert [each.is_closed for each in db.rows(Contest)] == [True, True]
    assert db.podium(first) == [(1, "Fox", 10)]


async def test_time_in_which_the_bot_heard_nothing_makes_nobody_a_no_show(
    engine, begin, fox, owl, db, wait
):
    first = await begin(fox, owl)
    await fox.solve(first, seconds=20)
    engine.health.note_interruption()
    await wait(30 * SECOND - 1)
    assert not db.reread(first).is_closed
    await wait(1)
    assert db.reread(first).is_closed


async def test_a_no_show_gets_no_more_boards_until_they_join_again(begin, fox, owl, bear, db, wait):
    first = await begin(fox, owl, bear)
    await fox.solve(first)
    await wait(30 * SECOND)
    await bear.follow(first)
    await wait(BREAK)
    assert with_boards(db, db.one(Contest, round=2)) == ["Fox", "Bear"]


async def test_the_next_round_is_a_fresh_deal_of_the_same_kind_after_20_seconds(
    begin, fox, db, wait
):
    first = await begin(fox, size=4, level="easy")
    await fox.solve(first)
    await wait(20 * SECOND - 1)
    second = db.one(Contest, round=2)
    assert with_boards(db, second) == []
    await wait(1)
    assert with_boards(db, second) == ["Fox"]
    deal = db.deal_of(second)
    assert (deal.size, deal.level, second.minutes) == (4, "easy", 5)
    assert deal.board != db.deal_of(first).board


# These tests cover how a match ends.


async def test_a_round_that_nobody_plays_runs_its_time_and_ends_the_match(begin, fox, db, wait):
    await begin(fox)
    await wait(5 * MINUTE - 1)
    assert not db.one(Contest).is_closed
    await wait(1)
    assert db.one(Contest).is_closed


async def test_a_match_ends_with_its_last_round(begin, next_round, fox, db, wait):
    await fox.solve(await begin(fox))
    await fox.solve(await next_round())
    await wait(HOUR)
    assert [(each.round, each.is_closed) for each in db.rows(Contest)] == [(1, True), (2, True)]


async def test_a_match_that_is_called_off_never_opens(admin, fox, db, wait):
    first = await admin.start_race(rounds=2)
    await fox.follow(first)
    await admin(play.end_race, first.id)
    await wait(HOUR)
    with pytest.raises(no.ContestOver):
        await fox.follow(first)
    assert (db.one(Contest).is_closed, db.rows(Game)) == (True, [])


async def test_a_match_that_is_ended_in_a_break_keeps_its_podium(begin, admin, fox, db, wait):
    first = await begin(fox, rounds=3)
    await fox.solve(first)
    await wait(BREAK // 2)
    await admin(play.end_race, first.id)
    await wait(HOUR)
    assert [each.is_closed for each in db.rows(Contest)] == [True, True]
    assert db.podium(first) == [(1, "Fox", 10)]


async def test_a_match_that_is_ended_in_a_round_pays_out_that_round(begin, admin, fox, owl, db):
    first = await begin(fox, owl)
    await fox.solve(first)
    await owl.dabble(first)
    await admin(play.end_race, first.id)
    assert (db.podium(first), db.points()) == ([(1, "Fox", 20)], {"Fox": 20})
    assert db.one(Contest).is_closed


async def test_a_rematch_has_the_rounds_length_size_and_level_of_its_match(admin, db):
    first = await admin.start_race(rounds=3, race_minutes=7, size=4, level="easy")
    await admin(play.end_race, first.id)
    await admin(play.rematch, first.id)
    again = db.one(Contest, is_closed=False)
    deal, match = db.deal_of(again), db.one(Match, id=again.match_id)
    assert (match.rounds, again.minutes, deal.size, deal.level) == (3, 7, 4, "easy")


# These tests cover the podium. An easy deal has no pot, so all its points are for beating others.


async def test_the_podium_goes_by_points_before_finishes(
    begin, next_round, fox, owl, bear, db, wait
):
    first = await begin(fox, owl, bear, level="easy")
    await fox.solve(first)
    await owl.solve(first)
    await give_up(bear, first)
    await owl.solve(await next_round())
    await wait(30 * SECOND)
    assert [entrant.finishes for entrant in db.rows(Entrant)] == [1, 2, 0]
    assert db.podium(first) == [(1, "Fox", 20), (2, "Owl", 10)]


async def test_equal_points_go_by_finishes_before_time(begin, next_round, fox, owl, db, wait):
    first = await begin(fox, owl, level="easy")
    await fox.solve(first)
    await owl.solve(first)
    second = await next_round()
    await owl.solve(second)
    await give_up(fox, second)
    await wait(0)
    assert db.podium(first) == [(1, "Owl", 10), (2, "Fox", 10)]


@pytest.mark.parametrize(
    ("lead", "podium"),
    [(2, [(1, "Owl", 10), (2, "Fox", 10)]), (1, [(1, "Fox", 10), (1, "Owl", 10)])],
)
async def test_equal_points_and_finishes_go_by_total_time_or_share_a_place(
    begin, next_round, fox, owl, db, wait, lead, podium
):
    first = await begin(fox, owl, level="easy")
    await fox.solve(first, seconds=5)
    await owl.solve(first, seconds=1)
    second = await next_round()
    await owl.solve(second, seconds=1)
    await fox.solve(second, seconds=lead)
    await wait(0)
    assert db.podium(first) == podium


async def test_a_round_that_downtime_has_kept_from_opening_can_still_be_joined(
    admin, fox, wait, db
):
    first = await admin.start_race(rounds=2, race_minutes=5)
    await asyncio.sleep(HOUR / SECOND)  # No job runs in this time.
    token = db.one(Scoreboard).token
    assert await fox.in_private(play.contest_to_enter, token) == db.reread(first)
    await fox.follow(first)
    await wait(0)
    assert with_boards(db, first) == ["Fox"]
