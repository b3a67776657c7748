"""Tests of large contests: their limits, their tables, and payouts that are made in steps."""

import asyncio
from contextlib import suppress
from random import Random

import pytest

from bot import play
from bot.base.clock import DAY, MINUTE, SECOND
from bot.play import refusals as no
from bot.play.contests import entries
from bot.play.points import payouts
from bot.puzzle.notation import read_board
from storage import listings, pruning
from storage.listings import Table
from storage.schema import Bar, Chat, Credit, Game, Member, Player, Scoreboard, Share
from tests.play.harness import GROUP, OTHER_GROUP, TO_THE_WIN, Person
from tests.support import crowds

# Each number is one player's seconds and also their moves. The tests pay two players in each step
# of a payout, so each tie is split between two steps.
RESULTS = [2, 4, 4, 4, 6, 8, 8]
# A player earns 10 points for the solve, and 10 for each rival beaten. The rivals include one more
# racer, who never finishes.
POINTS = {f"P{index}": 10 + 10 * beaten for index, beaten in enumerate([7, 4, 4, 4, 3, 1, 1])}


@pytest.fixture
def people(engine, monkeypatch):
    monkeypatch.setattr(payouts, "PAID_IN_A_STEP", 2)
    return [Person(engine, 200 + index, f"P{index}", GROUP) for index in range(len(RESULTS))]


async def solve_all(people, contest):
    for person, result in zip(people, RESULTS, strict=True):
        await person.solve(contest, seconds=result, moves=result)


def points_shown(db):
    return {name: points for _, name, points in db.table()}


async def test_a_race_is_paid_out_in_steps_that_agree_and_outlast_downtime(
    admin, people, bear, member, db, wait
):
    race = await admin.start_race()
    await solve_all(people, race)
    await bear.dabble(race)
    unmoved = await member.follow(race)
    await admin(play.end_race, race.id)
    assert db.points() == {"P0": 80, "P1": 50} and points_shown(db) == POINTS
    await member.slide(unmoved, "L")
    await wait(SECOND // 10)
    assert len(db.points()) == 4 and points_shown(db) == POINTS
    await asyncio.sleep(MINUTE / SECOND)
    await wait(SECOND)
    assert db.points() == points_shown(db) == POINTS
    assert sorted(share.points for share in db.rows(Share)) == sorted(POINTS.values())
    assert db.one(Scoreboard).is_paid_out


async def test_a_daily_pays_early_wins_and_places_in_steps(admin, people, bear, db, wait):
    daily = await admin.in_other_group.open_daily()
    for person in [*people, bear]:
        await person.show_up()
    await solve_all(people, daily)
    await bear.dabble(daily)
    await admin(play.daily_scoreboard)
    expected = {name: points + 10 for name, points in POINTS.items()}
    assert len(db.points()) == 2 and points_shown(db) == expected
    await wait(SECOND)
    assert db.points() == dict.fromkeys(POINTS, 20)
    await wait(2 * DAY)
    assert db.points() == db.points(OTHER_GROUP) == expected


async def test_a_champion_waits_for_every_step_of_a_payout(admin, people, db, wait):
    daily = await admin.open_daily()
    await solve_all(people, daily)
    await asyncio.sleep(8 * DAY / SECOND)
    await admin(lambda act: play.crown(act, act.chat.id, "week"))
    assert len(db.points(period="2026-W25")) == len(people)
    await wait(MINUTE)
    assert db.points(period="2026-W25") == {"P0": 80}


async def test_a_full_race_refuses_newcomers_but_not_its_racers(admin, fox, owl, monkeypatch):
    monkeypatch.setattr(entries, "MOST_RACERS", 1)
    race = await admin.start_race()
    game = await fox.follow(race)
    with pytest.raises(no.RaceFull):
        await owl.follow(race)
    assert (await fox.follow(race)).id == game.id
    await fox.win(game)
    assert (await fox.in_private(play.practise, game.id)).is_practice


async def test_practice_on_one_contest_has_a_limit(admin, fox, monkeypatch):
    monkeypatch.setattr(entries, "MOST_ATTEMPTS", 2)
    game = await fox.solve(await admin.start_race())
    await fox.win(await fox.in_private(play.practise, game.id))
    with pytest.raises(no.TooMuchPractice):
        await fox.in_private(play.practise, game.id)


async def test_the_contest_game_left_longest_gives_way_to_one_too_many(alone, db, monkeypatch):
    monkeypatch.setattr(entries, "MOST_IN_PLAY", 2)
    for days_ago in (1, 2, 1, 3):
        await alone(play.practise_daily, days_ago)
        await asyncio.sleep(1)
    assert [game.status for game in db.rows(Game)] == ["playing", "stopped", "playing"]


async def test_a_removed_chats_long_history_is_pruned_in_batches(engine, admin, db):
    game = await admin.start_near_the_end()
    with engine.database.transaction(writes=True) as tx:
        crowds.add_history(tx, game, pruning.BATCH)
        tx.change(tx.get(Chat, game.chat_id), removed_at=1)
    left = [len(db.rows(Game))]
    while await engine.transact(play.prune):
        left.append(len(db.rows(Game)))
    assert left == [601, 401, 201, 1, 0] and not db.rows(Chat, id=game.chat_id)


def expected_table(db, contest, group_id):
    """Work out a table's games in order from the games, members, credits and bars themselves."""

    def is_shown(game):
        user_id = db.one(Player, id=game.starter_id).telegram_id
        if contest.day is None:
            return True
        if any(bar.chat_id in (None, group_id) for bar in db.rows(Bar, user_id=user_id)):
            return False
        here = {"chat_id": group_id, "player_id": game.starter_id}
        credits = db.rows(Credit, contest_id=contest.id, **here)
        belongs = any(each.guest_of is None or credits for each in db.rows(Member, **here))
        return group_id is None or (belongs and not any(each.is_struck for each in credits))

    def order(game):
        if game.score is not None:
            return 0, game.score, game.id
        return 1 if game.status == "playing" else 2, -read_board(game.board).placed, game.id

    games = filter(is_shown, db.rows(Game, contest_id=contest.id, earns_nothing=False))
    return sorted(games, key=order)


@pytest.mark.parametrize("seed", range(4))
async def test_the_stored_tables_always_agree_with_the_games(engine, admin, people, db, seed):
    rng, admins = Random(seed), [admin, admin.in_other_group]
    race, daily = await admin.start_race(race_minutes=600), await admin.open_daily()
    await admin.in_other_group.show_up()

    async def play_on(person, path):
        game = await person.follow(rng.choice([race, daily]))
        await asyncio.sleep(rng.randint(1, 3))
        await (person.slide(game, path) if path else person.in_private(play.give_up, game.id))

    def as_operator(function):
        return lambda who: engine.transact(lambda context: function(context, who.user_id))

    def as_admin(function):
        return lambda who: rng.choice(admins)(function, who.user_id)

    steps = [
        *[lambda who: play_on(who, rng.choice([TO_THE_WIN, TO_THE_WIN, "R", "L", "LR", ""]))] * 8,
        lambda who: who.show_up(),
        lambda who: who.in_other_group.show_up(),
        lambda who: who.in_private(play.forget_player),
        lambda who: who.in_private(play.note_link, db.rows(Scoreboard)[1].token),
        *map(as_admin, (play.bar_member, play.lift_bar, play.strike_scores, play.drop_member)),
        *map(as_operator, (play.bar_everywhere, play.strike_everywhere)),
        *[as_operator(play.lift_bar_everywhere)] * 2,
    ]
    groups = [chat.id for chat in db.rows(Chat, is_group=True)]
    tables, longest = [(race, None), *((daily, each) for each in (None, *groups))], 0
    for _ in range(60):
        with suppress(*no.REFUSALS):
            await rng.choice(steps)(rng.choice(people))
        for contest, group_id in tables:
            games, table = expected_table(db, contest, group_id), Table(contest.id, group_id)
            with engine.database.transaction(writes=False) as tx:
                lines = listings.order(tx, table, listings.WHOLE)
                movers = listings.count(tx, table, listings.WHOLE, only_movers=True)
            assert [line.game_id for line in lines] == [game.id for game in games]
            assert movers == sum(game.revision > 0 for game in games)
            longest = max(longest, len(games))
    assert longest > 2
