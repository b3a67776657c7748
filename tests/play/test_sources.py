"""How the source of a deal's picture changes what play does with the deal.

The sources are the gallery, the numbered puzzle, a player's photo and a group's own picture.
"""

from contextlib import suppress

import pytest

from bot import play
from bot.base.clock import DAY, MINUTE
from bot.pictures.numbers import NUMBERS
from bot.play import GameOptions
from bot.play import refusals as no
from storage.schema import Clearing, Contest, Deal, Record
from tests.play.harness import DOG

NAMES = {"gallery": "harbour", "numbered": NUMBERS, "own": "Our cat", "unchosen": None}
SAME, FROM_GALLERY = "the same picture", "another picture, from the gallery"


@pytest.fixture
def start(admin, fox):
    """Provide a function that has a person start a game or race on a picture from a source.

    Fox is the poster of the photo and of the group's own picture.
    """

    async def start(person, source, **options):
        if source == "photo":
            return await person.start_on_photo(poster=fox, **options)
        if source == "own":
            await admin.add_picture(NAMES["own"], DOG, poster=fox)
        begin = person.start_race if "race_minutes" in options else person.start_near_the_end
        return await begin(picture=NAMES[source], **options)

    return start


@pytest.fixture
def compare(engine, db):
    """Provide a function that tells how the picture of a game or race differs from a deal's."""

    def compare(before, game_or_race):
        after = db.deal_of(game_or_race)
        picture = after.picture_name, after.poster, after.photo_used_at is None
        if after.picture_hash == before.picture_hash:
            assert picture == (before.picture_name, before.poster, before.photo_used_at is None)
            return SAME
        assert picture in [(name, None, True) for name in engine.gallery.names()]
        return FROM_GALLERY

    return compare


def by_source(**expected):
    """Run a test once for each source that is named, with the result expected for it."""
    return pytest.mark.parametrize(("source", "expected"), expected.items(), ids=expected.keys())


# These tests cover Play again.


@by_source(gallery=FROM_GALLERY, numbered=SAME, photo=SAME, own=FROM_GALLERY)
async def test_play_again_keeps_only_the_numbers_or_a_photo(
    start, compare, owl, db, source, expected
):
    won = await owl.win(await start(owl, source))
    assert compare(db.deal_of(won), await owl(play.play_again, won.id)) == expected


async def test_play_again_drops_a_photo_that_was_stopped_against_its_starters_will(
    start, compare, admin, owl, db
):
    game = await owl(play.stop_game, (await start(owl, "photo")).id)
    again = await owl(play.play_again, game.id)
    assert compare(db.deal_of(game), again) == SAME
    await admin(play.stop_game, again.id)
    assert compare(db.deal_of(game), await owl(play.play_again, game.id)) == FROM_GALLERY


async def test_play_again_drops_a_photo_for_someone_who_may_not_use_photos(
    start, compare, admin, owl, db
):
    won = await owl.win(await start(owl, "photo"))
    await admin(play.change_setting, "photos", "admins")
    assert compare(db.deal_of(won), await owl(play.play_again, won.id)) == FROM_GALLERY


async def test_play_again_drops_a_photo_that_came_by_a_race_or_a_challenge(compare, alone, owl, db):
    raced = await owl.solve(await alone.start_on_photo(race_minutes=5))
    link = alone.link_to(await alone.win(await alone.start_on_photo()))
    challenged = await owl.in_private.win(await owl.in_private(play.accept_challenge, link))
    for won in (raced, challenged):
        again = await owl.in_private(play.play_again, won.id)
        assert compare(db.deal_of(won), again) == FROM_GALLERY
        await owl.in_private(play.stop_game, again.id)


# These tests cover sending a win.


@by_source(gallery=["Fox", "Owl"], numbered=["Fox", "Owl"], photo=["Fox"], own=["Fox"])
async def test_only_its_poster_may_send_a_win_on_a_photo_or_a_groups_picture(
    start, fox, owl, db, source, expected
):
    race = await start(owl, source, race_minutes=5)
    wins = {player: await player.solve(race) for player in (fox, owl)}
    await owl(play.end_race, race.id)
    offered = []
    for player, won in wins.items():
        has_photo = await player.in_private(play.needs_preparing, won.id)
        with suppress(no.NotSendable):
            send = play.prepare_surprise if has_photo else play.draft_after
            offered.append(await player.in_private(send, won.id))
    assert db.names(card.sender_id for card in offered) == expected


async def test_a_win_in_a_group_cannot_be_sent(fox):
    won = await fox.win(await fox.start_near_the_end())
    with pytest.raises(no.NotSendable):
        await fox(play.draft_after, won.id)


async def test_a_surprise_keeps_its_photo_for_as_long_as_its_link(engine, alone, db, wait):
    won = await alone.win(await alone.start_on_photo())
    await wait(6 * DAY)
    await alone(play.prepare_surprise, won.id)
    for days, is_kept in ((7, True), (1, False)):
        await wait(days * DAY)
        await engine.transact(play.prune)
        assert [deal.picture_name is None for deal in db.rows(Deal)] == [False, is_kept]


# These tests cover races and matches.


@by_source(gallery=SAME, numbered=SAME, photo=SAME, own=SAME, unchosen=FROM_GALLERY)
async def test_every_round_of_a_match_has_the_picture_if_one_was_chosen(
    start, compare, owl, db, wait, source, expected
):
    first = await start(owl, source, race_minutes=5, rounds=2)
    await wait(2 * MINUTE)
    await owl.solve(first)
    await wait(0)
    assert compare(db.deal_of(first), db.one(Contest, round=2)) == expected


@by_source(gallery=FROM_GALLERY, numbered=SAME, photo=FROM_GALLERY, own=FROM_GALLERY)
async def test_a_rematch_keeps_only_the_numbers(start, compare, owl, db, source, expected):
    race = await start(owl, source, race_minutes=5)
    await owl(play.end_race, race.id)
    await owl(play.rematch, race.id)
    assert compare(db.deal_of(race), db.one(Contest, is_closed=False)) == expected


@by_source(gallery=SAME, numbered=SAME, photo=FROM_GALLERY, own=SAME)
async def test_a_race_that_an_admin_ends_loses_only_a_players_photo(
    start, compare, admin, owl, db, source, expected
):
    race = await start(owl, source, race_minutes=5)
    before = db.deal_of(race)
    await admin(play.end_race, race.id)
    assert compare(before, race) == expected
    assert [each.cause for each in db.rows(Clearing)] == ([] if expected == SAME else ["race"])


async def test_a_race_that_its_starter_ends_keeps_its_photo(start, compare, owl, db):
    race = await start(owl, "photo", race_minutes=5)
    before = db.deal_of(race)
    await owl(play.end_race, race.id)
    assert compare(before, race) == SAME


async def test_a_match_that_its_poster_ends_loses_the_photo_in_every_round(
    start, compare, fox, owl, db, wait
):
    first = await start(owl, "photo", race_minutes=5, rounds=2)
    before = db.deal_of(first)
    await wait(2 * MINUTE)
    await owl.solve(first)
    await wait(0)
    await fox(play.end_race, first.id)
    assert [compare(before, each) for each in db.rows(Contest)] == [FROM_GALLERY] * 2


async def test_a_protected_picture_can_be_played_but_not_raced(admin):
    await admin.add_picture("Our cat", is_protected=True)
    await admin(play.start_game, GameOptions(picture="Our cat"))
    with pytest.raises(no.PhotoProtected):
        await admin(play.start_race, GameOptions(picture="Our cat"))


# These tests cover posters, pruning and records.


@pytest.mark.parametrize("source", ["photo", "own"])
async def test_a_poster_can_stop_a_game_on_their_picture_for_good(start, fox, owl, source):
    game = await start(owl, source)
    await fox(play.stop_game, game.id)
    with pytest.raises(no.EndedForGood):
        await owl(play.bring_back, game.id)


@pytest.mark.parametrize("source", ["gallery", "numbered"])
async def test_a_picture_that_nobody_posted_cannot_be_taken_down(start, admin, source):
    game = await start(admin, source)
    with pytest.raises(no.PhotoNotKept):
        await admin(play.ask_about_deal, game.deal_id)


@by_source(gallery=SAME, numbered=SAME, photo=FROM_GALLERY, own=FROM_GALLERY)
async def test_a_won_game_lets_go_of_a_posted_picture_after_seven_days(
    engine, start, compare, owl, db, wait, source, expected
):
    won = await owl.win(await start(owl, source))
    before = db.deal_of(won)
    await wait(7 * DAY + 1)
    await engine.transact(play.prune)
    assert compare(before, won) == expected


async def test_the_numbered_puzzle_has_records_of_its_own(start, owl, db):
    for source in ("gallery", "numbered", "photo", "own"):
        await owl.win(await start(owl, source, size=3))
    assert [(record.size, record.solves) for record in db.rows(Record)] == [(3, 3), (8, 1)]
