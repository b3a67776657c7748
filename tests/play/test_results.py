"""A game's result agrees with the tables on its place and points, or says why it has none.

Each test begins at noon on Monday 15 June 2026.
"""

import asyncio

import pytest

from bot import play
from bot.base.clock import DAY, MINUTE, SECOND
from bot.play import contest_state, membership, standings
from bot.play import refusals as no
from bot.play.contests import dailies
from bot.texts import results, wording
from bot.texts.language import language
from storage import queries
from storage.schema import Chat, Contest, Entrant, Game, Member
from tests.play.harness import GROUP, OTHER_GROUP, Person

SAY = language("en")


@pytest.fixture
def notes(engine):
    """Provide `notes(game)`, which returns the lines of a won game's result as plain text."""

    def read(game):
        with engine.database.transaction(writes=False) as tx:
            game, chat = tx.get(Game, game.id), tx.get(Chat, game.chat_id)
            found = results.notes(engine.context(tx), SAY, game, chat)
        return [line.striptags() for note in found for line in note.splitlines()]

    return read


@pytest.fixture
async def daily(admin):
    return await admin.open_daily()


async def solve_in_private(player, moves=2):
    game = await player.in_private(play.enter_daily)
    await asyncio.sleep(1)
    return await player.win(game, moves)


# These tests cover the places and points of a daily.


async def test_a_result_gives_the_groups_place_and_points_so_far_and_at_the_end(
    daily, alone, fox, owl, bear, db, notes, wait
):
    await solve_in_private(alone)
    won = await fox.solve(daily, moves=4)
    await owl.solve(daily, moves=6)
    assert db.table()[0] == (1, "Fox", 30)
    assert notes(won)[:3] == [
        "Place 1 of 2 in your group",
        "+30 points so far",
        "Place 2 of 3 among everyone so far",
    ]
    await wait(2 * DAY)
    assert db.points()["Fox"] == 30
    assert notes(won) == ["Place 1 of 2 in your group", "+30 points", "Place 2 of 3 among everyone"]
    await owl(play.drop_member, owl.user_id)
    assert "+30 points" in notes(won)


async def test_a_result_says_where_its_points_count(daily, fox, owl, db, notes):
    await fox.show_up()
    await fox.in_other_group.open_daily()
    await owl.in_other_group.show_up()
    won = await solve_in_private(fox)
    await solve_in_private(owl, moves=4)
    assert notes(won)[:4] == [
        "Place 1 of 1 in your group",
        "+20 points so far",
        "Place 1 of 2 in another group",
        "+30 points so far",
    ]
    tables = [db.table(chat)[0] for chat in (fox.user_id, GROUP, OTHER_GROUP)]
    assert [points for _, _, points in tables] == [20, 20, 30]


async def test_your_group_is_the_one_whose_table_the_app_shows(admin, fox):
    await fox.in_other_group.open_daily()
    daily = await admin.open_daily()
    token = await admin(lambda act: dailies.daily_scoreboard(act).token)
    won = await fox.win(await fox.in_private(play.follow_link, token))
    shown = await fox.in_private(play.scoreboards_open_to, daily.id)
    assert await fox.in_private(lambda act: contest_state.group_scoreboards(act.tx, won)) == shown
    assert shown[0].token == token


async def test_a_struck_player_counts_in_no_place_of_that_group(daily, admin, fox, owl, notes):
    struck, won = await fox.solve(daily), await owl.solve(daily, moves=4)
    await admin(play.strike_scores, fox.user_id)
    assert notes(struck)[0] == "An admin removed this result in your group"
    assert notes(won)[:2] == ["Place 1 of 1 in your group", "+20 points so far"]


@pytest.mark.parametrize("penalty", [play.bar_everywhere, play.strike_everywhere])
async def test_the_operators_penalty_takes_a_player_out_of_every_place(
    engine, daily, fox, owl, notes, penalty
):
    await fox.solve(daily)
    won = await owl.solve(daily, moves=4)
    await engine.transact(lambda context: penalty(context, fox.user_id))
    assert [line[:12] for line in notes(won) if "Place" in line] == ["Place 1 of 1"] * 2


async def test_no_result_offers_a_next_puzzle_that_is_solved(daily, admin, fox, notes, wait):
    won = await fox.solve(daily)
    await wait(DAY)
    assert notes(won)[-1] == "The next puzzle is ready"
    await fox.solve(await admin.open_daily())
    assert "next puzzle" not in str(notes(won))


# These tests cover the lifting of a bar.


async def test_lifting_a_bar_gives_the_daily_back_at_once(daily, admin, fox, owl, db, wait):
    await fox.show_up()
    await fox.solve(daily)
    await owl.solve(daily, moves=4)
    await admin(play.bar_member, fox.user_id)
    assert db.table() == [(1, "Fox", 20), (1, "Owl", 20)]
    await admin(play.lift_bar, fox.user_id)
    assert db.table() == [(1, "Fox", 30), (2, "Owl", 20)]
    await wait(2 * DAY)
    assert db.points() == {"Fox": 30, "Owl": 20}


async def test_a_daily_solved_under_a_bar_is_paid_when_it_is_lifted(daily, admin, fox, db):
    await fox.show_up()
    await admin(play.bar_member, fox.user_id)
    await solve_in_private(fox)
    assert db.table() == []
    await admin(play.lift_bar, fox.user_id)
    assert db.points() == {"Fox": 20}


async def test_lifting_a_bar_makes_no_member_of_a_guest_a_stranger_or_a_leaver(
    daily, admin, alone, fox, owl, db
):
    await alone.solve(daily)
    await solve_in_private(fox)
    await owl.show_up()
    for person in (alone, fox, owl):
        await admin(play.bar_member, person.user_id)
    await admin(play.drop_member, owl.user_id)
    for person in (alone, fox, owl):
        await admin(play.lift_bar, person.user_id)
        player_id = person.player_id
        assert not await admin(
            lambda act, player_id=player_id: membership.is_member(act.tx, act.chat.id, player_id)
        )
    assert db.table() == [(1, "Alone", 20)]


async def test_a_bar_takes_away_what_membership_opens(admin, fox, db):
    game = await admin.start_near_the_end()
    await fox.but(is_present=True).show_up()
    await admin(play.bar_member, fox.user_id)
    assert await admin(lambda act: queries.groups_of(act.tx, fox.user_id)) == []
    await admin(play.lift_bar, fox.user_id)
    assert db.one(Member, player_id=fox.player_id).present_at is None
    with pytest.raises(no.MemberUnknown):
        await fox.in_app(play.check_may_see, game.id)


# These tests cover the points for a place.


def test_a_place_earns_at_most_100_and_never_less_than_a_worse_one():
    for players in range(1, 400):
        earned = [standings.for_place(beaten, players - 1) for beaten in range(players)]
        assert earned == sorted(earned) and earned[-1] == min(100, 10 * (players - 1))
        assert players > 11 or earned == list(range(0, 10 * players, 10))


async def test_a_large_daily_pays_its_winner_100_for_the_place(engine, daily, fox, owl, db, wait):
    await fox.solve(daily)
    await owl.solve(daily, moves=4)
    for user_id in range(1000, 1019):
        await Person(engine, user_id, "Mole").dabble(daily)
    await wait(2 * DAY)
    assert db.points() == {"Fox": 120, "Owl": 115}


# These tests cover the tie-breaks of a match.


async def match_rows(admin, race):
    def read(act):
        places = standings.of_match(act.tx, race.match_id)
        return [wording.place_row(act.tx, SAY, place).striptags() for place in places]

    return await admin(read)


async def test_a_matchs_table_shows_only_the_tie_break_that_is_needed(
    admin, member, fox, owl, bear, db
):
    race = await admin.start_race(rounds=3)
    totals = {admin: (30, 3, 9), fox: (20, 2, 8), owl: (20, 1, 5), bear: (20, 1, 6)}
    for person, (points, finishes, seconds) in (totals | {member: (10, 1, 1)}).items():
        await person.follow(race)
        entrant = db.one(Entrant, player_id=person.player_id)
        db.change(entrant, points=points, finishes=finishes, time=seconds * SECOND)
    assert await match_rows(admin, race) == [
        "🥇 Admin · 30",
        "🥈 Fox · 20 · 2 rounds finished",
        "🥉 Owl · 20 · 1 round finished · 5s in all",
        "4. Bear · 20 · 1 round finished · 6s in all",
        "5. Member · 10",
    ]


async def test_a_round_with_no_time_is_no_finish(admin, fox, owl, db, wait):
    race = await admin.start_race(rounds=2)
    await wait(2 * MINUTE)
    await fox.win(db.change(await fox.follow(race), is_time_unknown=True))
    await owl.solve(race, seconds=5)
    await admin(play.end_race, race.id)
    assert await match_rows(admin, race) == ["🥇 Owl · 20"]


# These tests cover challenges.


async def test_help_takes_no_trophy_and_no_row_from_a_clean_attempt(engine, alone, fox, db, notes):
    sent = await alone.win(await alone.start_near_the_end(), moves=6)
    for user_id in range(1000, 1005):
        mole = Person(engine, user_id, "Mole")
        game = await mole(play.accept_challenge, alone.link_to(sent))
        await mole(play.take_hint, game.id)
        await mole.slide(game, "L")
        helped = await mole.win(await mole(play.restart, game.id))
    player = fox.in_private
    await player.win(await player(play.accept_challenge, alone.link_to(sent)), moves=8)
    marked = "Mole: 2 moves · 💡 assisted · 🔄 not the first try"
    assert notes(db.reread(sent))[-6:] == ["🏆 Alone: 6 moves", "Fox: 8 moves", *[marked] * 4]
    assert notes(helped)[:2] == ["🏆 Alone: 6 moves", marked]


async def test_the_senders_restart_counts_as_help_too(alone, fox, notes):
    game = await alone.slide(await alone.start_near_the_end(), "L")
    sent = await alone.win(await alone(play.restart, game.id))
    player = fox.in_private
    won = await player.win(await player(play.accept_challenge, alone.link_to(sent)), moves=4)
    assert notes(won)[:2] == ["🏆 Fox: 4 moves", "Alone: 2 moves · 🔄 not the first try"]


# These tests cover a missing time, and the reasons for being unranked.


@pytest.mark.parametrize(
    ("has_backlog", "cause"),
    [(True, "some moves were made offline"), (False, "my clock was reset during the game")],
)
async def test_a_missing_time_is_explained_by_its_cause(admin, fox, db, notes, has_backlog, cause):
    game = await fox.follow(await admin.start_race())
    won = await fox.win(db.change(game, is_time_unknown=True, has_backlog=has_backlog))
    assert notes(won) == [
        f"No time: {cause}",
        "Unranked: races rank by time, and this game has none",
    ]


async def test_a_race_won_too_fast_says_so(admin, fox, notes):
    won = await fox.solve(await admin.start_race(), seconds=0, moves=20)
    assert notes(won) == [
        "No time: the moves arrived all at once",
        "Unranked: solved too fast to be real",
    ]


@pytest.mark.parametrize(("rounds", "name"), [(None, "race"), (2, "round")])
async def test_a_race_that_ended_early_does_not_say_that_time_was_up(
    admin, fox, db, notes, wait, rounds, name
):
    race = await admin.start_race(rounds=rounds)
    await wait(2 * MINUTE)
    game = await fox.follow(race)
    await asyncio.sleep(1)
    await admin(play.end_race, db.one(Contest).id)
    assert f"Unranked: solved after the {name} had ended" in str(notes(await fox.win(game)))
