"""Who may act: ALLOWED_CHATS, people who must be on record, and a person's own data."""

import pytest

from bot import play
from bot.base.clock import MINUTE
from bot.play import GameOptions
from bot.play import refusals as no
from storage.schema import Chat, Member, Player
from tests.play.harness import GROUP, OTHER_GROUP
from tests.support.virtual_time import clock


@pytest.fixture
def allow(engine):
    """Provide a function that sets ALLOWED_CHATS."""

    def allow(*chat_ids):
        engine.allowed_chats = frozenset(chat_ids)

    return allow


async def refusal_of(person):
    """Return the class of the refusal that meets anything a person does, or None."""
    try:
        await person.show_up()
    except no.Refusal as refusal:
        return type(refusal)
    return None


def telegram_says(person, is_in_group):
    """Return the person, with Telegram's word on their being in a group. None is no word."""
    return person.but(is_in_group=lambda group: is_in_group)


# These tests cover ALLOWED_CHATS.


async def test_only_listed_chats_are_allowed(allow, fox, alone):
    allow(GROUP, alone.user_id)
    assert (await refusal_of(fox), await refusal_of(alone)) == (None, None)
    assert await refusal_of(fox.in_other_group) is no.ChatNotAllowed


async def test_a_chat_that_is_shut_out_is_marked_as_removed(allow, fox, db):
    allow(OTHER_GROUP)
    await refusal_of(fox)
    assert db.one(Chat).removed_at == clock()


async def test_a_listed_group_stays_allowed_after_its_upgrade(engine, allow, fox):
    allow(GROUP)
    await fox.show_up()
    await engine.transact(lambda context: play.upgrade_group(context, GROUP, OTHER_GROUP))
    assert await refusal_of(fox.in_other_group) is None


async def test_a_private_chat_is_allowed_once_its_player_has_acted_in_a_listed_group(allow, fox):
    await fox.in_other_group.show_up()
    allow(GROUP)
    assert await refusal_of(fox.in_private) is no.ChatNotAllowed
    await fox.show_up()
    assert await refusal_of(fox.in_private) is None


async def test_a_member_whom_telegram_says_has_left_is_dropped_and_shut_out(allow, fox, db):
    allow(GROUP)
    await fox.show_up()
    assert await refusal_of(telegram_says(fox.in_private, False)) is no.ChatNotAllowed
    assert db.rows(Member) == []


async def test_a_listed_groups_link_lets_in_only_someone_known_to_be_in_it(allow, admin, alone):
    allow(GROUP)
    race = await admin.start_race()
    for is_in_group, expected in [(False, no.ChatNotAllowed), (None, no.LinkNotEnough)]:
        with pytest.raises(no.ChatNotAllowed) as refusal:
            await telegram_says(alone, is_in_group).follow(race)
        assert refusal.type is expected
    assert (await telegram_says(alone, True).follow(race)).contest_id == race.id


async def test_the_link_of_an_ended_race_or_an_unlisted_group_lets_nobody_in(allow, admin, alone):
    unlisted, ended = await admin.in_other_group.start_race(), await admin.start_race()
    await admin(play.end_race, ended.id)
    allow(GROUP)
    for race in (unlisted, ended):
        with pytest.raises(no.ChatNotAllowed):
            await telegram_says(alone, True).follow(race)


async def test_telegrams_own_notice_is_heard_from_any_chat_and_puts_nobody_on_record(
    allow, admin, fox, db
):
    await admin(play.bar_member, fox.user_id)
    allow(OTHER_GROUP)
    assert await refusal_of(fox.but(is_service=True)) is None
    assert db.one(Player).name == "Admin"


async def test_a_group_that_is_shut_out_gets_no_daily_post(allow, admin, db, wait):
    await admin(play.set_daily, 12 * 60 + 1)
    allow(OTHER_GROUP)
    await wait(MINUTE)
    assert not db.one(Chat).posts_daily


# These tests cover a person's own data.


async def test_someone_who_is_shut_out_reaches_their_own_data_only_in_private(allow, fox):
    await fox.show_up()
    allow(OTHER_GROUP)
    for audience in ("on_record", "anyone"):
        assert await refusal_of(fox.in_private.but(audience=audience)) is None
        assert await refusal_of(fox.but(audience=audience)) is no.ChatNotAllowed


async def test_a_stranger_who_is_shut_out_may_do_only_what_is_open_to_anyone(allow, alone, db):
    allow(GROUP)
    assert await refusal_of(alone.but(audience="on_record")) is no.ChatNotAllowed
    assert await refusal_of(alone.but(audience="anyone")) is None
    assert db.rows(Player) == []


async def test_a_barred_member_cannot_see_to_their_own_data_in_the_group(admin, fox):
    await admin(play.bar_member, fox.user_id)
    assert await refusal_of(fox.but(audience="anyone")) is no.Barred


# These tests cover people on record, and admins.


async def test_someone_who_must_be_known_is_refused_until_they_are_on_record(admin, fox):
    await admin.show_up()
    known = fox.but(must_be_known=True)
    assert await refusal_of(known.in_private) is no.PlayerUnknown
    await fox.in_private.show_up()
    assert (await refusal_of(known.in_private), await refusal_of(known)) == (None, no.MemberUnknown)
    await fox.show_up()
    assert await refusal_of(known) is None


async def test_following_a_groups_link_does_not_make_a_member(admin, fox):
    await fox.follow(await admin.start_race())
    assert await refusal_of(fox.but(must_be_known=True)) is no.MemberUnknown


async def test_a_barred_member_who_must_be_known_is_told_of_the_bar(admin, fox):
    await fox.show_up()
    await admin(play.bar_member, fox.user_id)
    assert await refusal_of(fox.but(must_be_known=True)) is no.Barred


async def test_a_groups_board_is_shown_for_ten_minutes_after_proof_of_presence(admin, fox, wait):
    game = await admin.start_near_the_end()
    with pytest.raises(no.MemberUnknown):
        await fox(play.check_may_see, game.id)
    await fox.but(is_present=True).show_up()
    await wait(10 * MINUTE - 1)
    assert await fox(play.check_may_see, game.id) == game
    await wait(1)
    with pytest.raises(no.MemberUnknown):
        await fox(play.check_may_see, game.id)


async def test_a_member_is_the_admin_of_their_private_chat_only(member):
    with pytest.raises(no.AdminsOnly):
        await member(play.change_setting, "size", "4")
    assert (await member.in_private(play.change_setting, "size", "4")).size == 4


async def test_someone_anonymous_can_start_a_game_but_not_move_in_it(member):
    anonymous = member.but(user_id=None)
    game = await anonymous(play.start_game, GameOptions())
    assert game.starter_id is None
    with pytest.raises(no.NeedsPlayer):
        await anonymous.slide(game, "D")


async def test_the_setting_of_who_may_use_photos_is_enforced(admin, member):
    await admin(play.change_setting, "photos", "admins")
    with pytest.raises(no.AdminsOnly):
        await member.start_on_photo()
    await admin.start_on_photo()
    await admin(play.change_setting, "photos", "nobody")
    with pytest.raises(no.PhotosOff):
        await admin.start_on_photo()
