"""What a bar shuts out and takes away, and what a strike deletes."""

import pytest

from bot import play
from bot.base.clock import DAY, MINUTE
from bot.play import GameOptions, SentFile
from bot.play import refusals as no
from storage.schema import Bar, Entrant, Game, Player, Seat, Upload
from tests.play.harness import OTHER_GROUP


async def is_barred(person):
    try:
        await person.show_up()
    except no.Barred:
        return True
    return False


async def costs_a_place(admin, person):
    return await admin(lambda act: play.bar_costs_a_place(act.tx, act.chat.id, person.user_id))


# These tests cover who may bar, and where a bar applies.


async def test_only_a_groups_admins_bar_lift_and_strike(member, alone, fox):
    functions = play.ask_to_bar, play.bar_member, play.lift_bar
    for function in (*functions, play.ask_to_strike, play.strike_scores):
        with pytest.raises(no.AdminsOnly):
            await member(function, fox.user_id)
        with pytest.raises(no.GroupsOnly):
            await alone(function, fox.user_id)


async def test_an_admin_cannot_bar_themselves(admin):
    with pytest.raises(no.NotYourself):
        await admin(play.bar_member, admin.user_id)


async def test_a_groups_bar_holds_only_in_that_group(admin, fox):
    await admin(play.bar_member, fox.user_id)
    places = fox, fox.in_app, fox.in_other_group, fox.in_private
    assert [await is_barred(each) for each in places] == [True, True, False, False]


async def test_a_groups_bar_holds_for_its_links(admin, fox):
    race = await admin.start_race()
    won = await fox.solve(race)
    await admin(play.bar_member, fox.user_id)
    with pytest.raises(no.Barred):
        await fox.follow(race)
    with pytest.raises(no.Barred):
        await fox.in_private(play.practise, won.id)


async def test_a_groups_bar_spares_only_someone_who_is_known_to_be_its_admin(admin, fox):
    def unknown(chat):
        raise no.AdminsUnknown

    await admin(play.bar_member, fox.user_id)
    assert not await is_barred(fox.but(is_admin=lambda chat: True))
    assert await is_barred(fox.but(is_admin=unknown))


async def test_a_bar_is_lifted_only_in_the_admins_own_group(admin, fox):
    await admin(play.bar_member, fox.user_id)
    await admin.in_other_group(play.lift_bar, fox.user_id)
    assert await is_barred(fox)
    await admin(play.lift_bar, fox.user_id)
    assert not await is_barred(fox)


async def test_the_operators_bar_holds_everywhere_and_no_admin_can_lift_it(engine, admin, fox):
    await engine.transact(lambda context: play.bar_everywhere(context, fox.user_id))
    await admin(play.lift_bar, fox.user_id)
    places = fox, fox.in_private, fox.but(is_admin=lambda chat: True)
    assert [await is_barred(each) for each in places] == [True, True, True]


async def test_lifting_the_operators_bar_leaves_a_groups_bar(engine, admin, fox):
    await admin(play.bar_member, fox.user_id)
    await engine.transact(lambda context: play.bar_everywhere(context, fox.user_id))
    assert await engine.transact(lambda context: play.lift_bar_everywhere(context, fox.user_id))
    assert (await is_barred(fox), await is_barred(fox.in_private)) == (True, False)


async def test_a_barred_player_can_delete_their_data_but_not_their_bar(engine, fox, db):
    await fox.show_up()
    await engine.transact(lambda context: play.bar_everywhere(context, fox.user_id))
    await fox.in_private.but(audience="anyone")(play.forget_player)
    assert (db.rows(Player), db.one(Bar).user_id) == ([], fox.user_id)


# These tests cover what a bar takes away.


async def test_a_bar_takes_the_players_seats_in_that_group(admin, fox, db):
    await fox.start_near_the_end(has_roster=True)
    elsewhere = await fox.in_other_group.start_near_the_end(has_roster=True)
    await admin(play.bar_member, fox.user_id)
    assert db.one(Seat).game_id == elsewhere.id


async def test_a_bar_drops_the_players_photos_that_wait_in_that_group(admin, fox, db):
    def send(act):
        play.receive_photo(act, SentFile("id"), None, GameOptions(), is_stray=False)

    await fox(send)
    await fox.in_other_group(send)
    await admin(play.bar_member, fox.user_id)
    assert db.one(Upload).chat_id == db.chat_id(OTHER_GROUP)


async def test_a_bar_stops_a_game_in_the_groups_race_but_not_one_in_the_daily(admin, fox, db):
    await fox.dabble(await admin.start_race())
    await fox.dabble(await admin.open_daily())
    await admin(play.bar_member, fox.user_id)
    assert [game.status for game in db.rows(Game)] == ["stopped", "playing"]
    assert db.rows(Game)[1].scoreboard_id is None


async def test_a_bar_takes_a_place_in_a_race_for_good(admin, fox, db, wait):
    race = await admin.start_race(race_minutes=1)
    await fox.solve(race)
    assert await costs_a_place(admin, fox)
    await admin(play.bar_member, fox.user_id)
    await admin(play.lift_bar, fox.user_id)
    await wait(MINUTE)
    assert (db.ranking(race), db.points()) == ([], {})


async def test_a_bar_takes_a_place_in_a_match_between_its_rounds(admin, fox, db, wait):
    first = await admin.start_race(rounds=2)
    await wait(2 * MINUTE)
    await fox.solve(first)
    await wait(0)
    assert await costs_a_place(admin, fox)
    await admin(play.bar_member, fox.user_id)
    assert not [each for each in db.rows(Entrant) if each.is_taking_part or each.finishes]


async def test_a_bar_leaves_points_that_are_paid_out_and_a_rank_in_the_daily(admin, fox, db):
    race, daily = await admin.start_race(), await admin.open_daily()
    await fox.solve(race)
    await fox.solve(daily)
    await admin(play.end_race, race.id)
    assert not await costs_a_place(admin, fox)
    await admin(play.bar_member, fox.user_id)
    assert (db.points(), db.ranking(race), db.ranking(daily)) == ({"Fox": 30}, ["Fox"], ["Fox"])


# These tests cover strikes.


async def test_a_strike_deletes_one_players_points_in_one_group(admin, fox, owl, db):
    for player in (fox, owl, fox.in_other_group):
        await player.win(await player.start_near_the_end())
    await admin(play.strike_scores, fox.user_id)
    assert db.points() == db.points(period="2026-W25") == {"Owl": 10}
    assert db.points(OTHER_GROUP) == {"Fox": 10}


async def test_a_strike_takes_a_place_in_a_race_that_is_not_paid_out(admin, fox, owl, db):
    race = await admin.start_race()
    await fox.solve(race, seconds=1)
    await owl.solve(race, seconds=2)
    await admin(play.strike_scores, fox.user_id)
    assert db.table() == [(1, "Owl", 20)]


async def test_a_struck_daily_is_never_paid_again_here_but_ranks_elsewhere(admin, fox, db, wait):
    await fox.in_other_group.open_daily()
    await fox.show_up()
    daily = await admin.open_daily()
    await fox.solve(daily)
    await admin(play.strike_scores, fox.user_id)
    await fox.follow(daily)
    await wait(2 * DAY)
    assert (db.points(), db.points(OTHER_GROUP)) == ({}, {"Fox": 20})
    assert db.ranking(daily) == ["Fox"]


async def test_the_operators_strike_deletes_a_players_points_in_every_chat(engine, fox, db):
    for player in (fox, fox.in_private):
        await player.win(await player.start_near_the_end())
    assert await engine.transact(lambda context: play.strike_everywhere(context, fox.user_id))
    assert db.points() == db.points(fox.user_id) == {}


async def test_the_operators_strike_takes_a_place_in_someone_elses_private_race(
    engine, fox, owl, bear, db, wait
):
    race = await owl.in_private.start_race(race_minutes=1)
    await fox.solve(race, seconds=1)
    await bear.solve(race, seconds=5)
    await engine.transact(lambda context: play.strike_everywhere(context, fox.user_id))
    assert db.ranking(race) == ["Bear"]
    await wait(2 * MINUTE)
    assert list(db.points(owl.user_id)) == ["Bear"]
