"""Who may take a photo down, and how far a takedown reaches."""

import pytest

from bot import play
from bot.play import refusals as no
from storage.schema import Clearing, OwnPicture, PhotoCopy, Question, StoredPicture, Takedown
from tests.play.harness import CAT, DOG, GROUP, OTHER_GROUP


@pytest.fixture
def take_down(db):
    """Provide a function that has a person ask about the photo of a game or race, and say yes."""

    async def take_down(person, game_or_race):
        await person(play.ask_about_deal, game_or_race.deal_id)
        await person(play.take_down, db.one(Question).id)

    return take_down


def have_cat(db, *games):
    """Tell for each game or race whether its picture is the photo of the cat."""
    return [db.one(StoredPicture, id=db.deal_of(each).picture_id).square == CAT for each in games]


def add_copy(db, game, chat, message_id):
    """Record, as the painter would, that a message in a group shows a game's photo."""
    deal, chat_id = db.deal_of(game), db.chat_id(chat)
    photo = {"picture_hash": deal.picture_hash, "poster": deal.poster, "deal_id": deal.id}
    return db.add(
        PhotoCopy(chat_id=chat_id, telegram_id=message_id, group_id=chat_id, sent_at=0, **photo)
    )


# These tests cover who may ask for a takedown.


async def test_only_the_poster_or_an_admin_of_its_group_may_ask(admin, fox, owl, db):
    game = await owl.start_on_photo(poster=fox)
    for person in (owl, owl.in_private, admin.in_other_group, fox.in_other_group):
        with pytest.raises(no.NotYourPhoto):
            await person(play.ask_about_deal, game.deal_id)
    for person in (admin, fox, fox.in_private):
        await person(play.ask_about_deal, game.deal_id)
    assert [question.user_id for question in db.rows(Question)] == [fox.user_id] * 3


async def test_an_admin_is_offered_the_latest_photo_and_then_the_one_before(admin, fox, db):
    earlier = await fox.start_on_photo(CAT)
    latest = await fox.start_on_photo(DOG)
    await fox.start_near_the_end()
    await admin(play.ask_about_latest_photo)
    question = db.one(Question)
    assert question.picture_hash == db.deal_of(latest).picture_hash
    assert question.subject == earlier.deal_id


async def test_a_member_is_offered_only_a_photo_of_their_own(admin, fox, db):
    with pytest.raises(no.NoPhoto):
        await fox(play.ask_about_latest_photo)
    await admin.start_on_photo(DOG)
    with pytest.raises(no.NotYourPhoto):
        await fox(play.ask_about_latest_photo)
    own = await admin.start_on_photo(CAT, poster=fox)
    await admin.start_on_photo(DOG)
    await fox(play.ask_about_latest_photo)
    assert db.one(Question).picture_hash == db.deal_of(own).picture_hash


async def test_a_reply_names_the_photo_that_the_message_shows(admin, fox, db):
    copy = add_copy(db, await fox.start_on_photo(), GROUP, message_id=50)
    with pytest.raises(no.NoPhoto):
        await admin(play.ask_about_message, 51)
    await admin(play.ask_about_message, 50)
    assert (db.one(Question).picture_hash, db.one(Question).reply_to) == (copy.picture_hash, 50)


async def test_the_right_to_take_down_is_checked_again_at_the_answer(admin, fox, db):
    await admin(play.ask_about_deal, (await fox.start_on_photo()).deal_id)
    with pytest.raises(no.NotYourPhoto):
        await admin.but(is_admin=lambda chat: False)(play.take_down, db.one(Question).id)


async def test_a_question_of_another_kind_takes_nothing_down(admin, db):
    await admin.add_picture("Our cat")
    await admin(play.ask_to_remove_picture, "Our cat")
    with pytest.raises(no.InvalidRequest):
        await admin(play.take_down, db.one(Question).id)


# These tests cover what a takedown does.


async def test_a_game_goes_on_with_a_gallery_picture(engine, take_down, fox, db):
    game = await fox.slide(await fox.start_on_photo(), "L")
    await take_down(fox, game)
    deal = db.deal_of(game)
    assert deal.picture_name in engine.gallery.names()
    assert (deal.poster, deal.photo_used_at, db.reread(game)) == (None, None, game)
    assert db.one(StoredPicture).id == deal.picture_id


async def test_an_admins_takedown_covers_their_group_and_its_races(take_down, admin, fox, db):
    game, race = await fox.start_on_photo(), await fox.start_on_photo(race_minutes=5)
    elsewhere = await fox.in_other_group.start_on_photo()
    private = await fox.in_private.start_on_photo()
    await take_down(admin, game)
    assert have_cat(db, game, race, elsewhere, private) == [False, False, True, True]
    assert db.one(Takedown).chat_id == db.chat_id()


async def test_a_posters_takedown_covers_wherever_they_posted_it(take_down, fox, owl, db):
    private = await fox.in_private.start_on_photo()
    elsewhere = await fox.in_other_group.start_on_photo()
    someone_elses = await owl.start_on_photo()
    await take_down(fox.in_private, private)
    assert have_cat(db, private, elsewhere, someone_elses) == [False, False, True]
    assert db.one(Takedown).chat_id == db.chat_id(OTHER_GROUP)


async def test_a_takedown_removes_the_groups_own_picture(take_down, admin, db):
    await admin.add_picture("Our cat")
    await take_down(admin, await admin.start_near_the_end(picture="Our cat"))
    assert db.rows(OwnPicture) == []


async def test_a_takedown_begins_to_clear_the_copies_that_it_covers(take_down, admin, fox, db):
    game = await fox.start_on_photo()
    here = add_copy(db, game, GROUP, message_id=50)
    add_copy(db, await fox.in_other_group.start_on_photo(), OTHER_GROUP, message_id=50)
    await take_down(admin, game)
    clearing = db.one(Clearing)
    assert (clearing.cause, clearing.copy_ids) == ("takedown", [here.id])
    assert clearing.takedown_id == db.one(Takedown).id


async def test_a_takedown_closes_every_question_about_the_photo(admin, fox, db):
    game = await fox.start_on_photo()
    await fox(play.ask_about_deal, game.deal_id)
    await admin(play.ask_about_deal, game.deal_id)
    await admin(play.take_down, db.one(Question, requester=admin.user_id).id)
    assert db.rows(Question) == []


async def test_the_group_cannot_play_or_add_the_file_again(take_down, admin, fox):
    await take_down(admin, await fox.start_on_photo())
    with pytest.raises(no.TakenDown):
        await fox.start_on_photo()
    with pytest.raises(no.TakenDown):
        await admin.add_picture("Our cat")
    await fox.in_other_group.start_on_photo()


async def test_only_an_admin_of_the_group_allows_the_file_again(take_down, admin, fox, db):
    await take_down(fox, await fox.start_on_photo())
    ban = db.one(Takedown)
    with pytest.raises(no.AdminsOnly):
        await fox(play.allow_photo, ban.id)
    await admin.in_other_group(play.allow_photo, ban.id)
    assert db.rows(Takedown) == [ban]
    await admin(play.allow_photo, ban.id)
    assert have_cat(db, await fox.start_on_photo()) == [True]


# These tests cover a group's own pictures.


async def test_only_an_admin_adds_a_picture_and_only_under_a_free_name(admin, member):
    with pytest.raises(no.AdminsOnly):
        await member.add_picture("Our cat")
    await admin.add_picture("Our cat")
    with pytest.raises(no.NameTaken):
        await admin.add_picture("our CAT", DOG)


async def test_a_picture_is_removed_by_its_poster_and_its_games_keep_it(admin, fox, owl, db):
    await admin.add_picture("Our cat", poster=fox)
    game, own = await owl.start_near_the_end(picture="Our cat"), db.one(OwnPicture)
    with pytest.raises(no.AdminsOnly):
        await owl(play.remove_picture, own.id)
    await fox(play.remove_picture, own.id)
    assert (db.rows(OwnPicture), have_cat(db, game)) == ([], [True])
