"""A photo that is said to be gone is on none of the bot's messages, or those are pointed out."""

import asyncio
import math

import pytest

from storage import outbox
from storage.schema import Chat, Clearing, Job, OutboxMessage, PhotoCopy, Player
from tests.support import databases, photos
from tests.support.boards import deal
from tests.support.pixels import difference
from tests.support.telegram import faults
from tests.support.world import NEAR_THE_END, Room

pytestmark = pytest.mark.slow

DONE = "The photo is taken down"
BLANK = "The photo has been removed."
CAT = photos.square(1)


async def play_photo(room, by):
    """Returns the member's own message."""
    await deal(room)  # which turns the shuffle off
    photo = room.telegram.send_photo(by, room.chat, CAT, "" if room.chat.is_private else "Look")
    await room.send("/stop")
    await room.send("/newgame", by=by, reply_to=photo)
    return photo


async def take_down(room, pointed_at, by=None):
    await room.send("/takedown", by=by, reply_to=pointed_at)
    toast = await room.agree(by)
    await asyncio.sleep(40)
    return toast


def refuse_changes(world, chat):
    refusal = faults.refused("CHAT_WRITE_FORBIDDEN")
    methods = (*faults.EDITS, "deleteMessages")
    return world.telegram.inject(refusal, on=methods, chat=chat, times=math.inf)


def link_to(message):
    return f"https://t.me/c/{str(message.chat.id).removeprefix('-100')}/{message.id}"


@pytest.mark.parametrize("days", [3, 400])
@pytest.mark.parametrize("command", ["/board", "/stop"])
async def test_a_board_too_old_to_delete_loses_the_photo(world, group, command, days):
    photo = await play_photo(group, world.owl)
    old = group.board
    await world.skip_days(3)
    await group.send(command)
    await world.skip_days(days - 3)
    await world.restart()
    assert old in group.messages
    await take_down(group, photo if command == "/stop" else old)
    assert (old.text, old.labels) == (BLANK, []) and difference(old.file.data, CAT) > 20
    assert group.last.text.startswith(DONE)
    assert not world.rows(PhotoCopy) and not world.rows(Clearing)


async def test_it_is_reported_done_only_once_it_is(world, group):
    photo = await play_photo(group, world.owl)
    outage = world.telegram.inject(faults.BAD_GATEWAY, on=faults.EDITS, times=math.inf)
    assert "will say here when that is done" in await take_down(group, photo)
    await world.restart()
    assert not [message for message in group.messages if DONE in message.text]
    outage.stop()
    await asyncio.sleep(40)
    assert group.last.text.startswith(DONE) and group.pictured == group.position


async def test_a_copy_that_cannot_be_edited_is_deleted(world, group):
    photo = await play_photo(group, world.owl)
    board = group.board
    world.telegram.inject(faults.refused("CHAT_WRITE_FORBIDDEN"), faults.EDITS, times=math.inf)
    await take_down(group, photo)
    assert board not in group.messages and group.last.text.startswith(DONE)


async def test_a_copy_out_of_reach_is_linked_to_and_can_be_tried_again(world, group):
    photo = await play_photo(group, world.owl)
    board, refusals = group.board, refuse_changes(world, group.chat)
    await take_down(group, photo)
    question, report = group.messages[-2:]
    assert "2 messages of mine may still show it" in report.text
    assert report.text.splitlines()[1:] == [link_to(board), link_to(question)]
    refusals.stop()
    await asyncio.sleep(600)
    assert report in group.messages  # It is not tidied away.
    await take_down(group, board)
    assert group.last.text.startswith(DONE) and question.text == BLANK


async def test_where_telegram_has_no_links_the_copy_is_quoted(world):
    group = await world.group("group")
    world.telegram.promote_bot(world.fox, group.chat)
    photo = await play_photo(group, world.owl)
    board = group.board
    refuse_changes(world, group.chat)
    await take_down(group, photo)
    pointers = [each for each in group.messages if "couldn’t take the photo off this" in each.text]
    assert pointers[0].reply_to is board and len(pointers) == 2


@pytest.mark.parametrize("days", [0, 31])
async def test_a_racer_who_has_blocked_the_bot_is_counted(world, group, days):
    photo = world.telegram.send_photo(world.owl, group.chat, CAT)
    await group.send("/race", reply_to=photo)
    bear, hare = [await group.follow_link(by=user) for user in (world.bear, world.hare)]
    world.telegram.block(world.bear)
    await bear.wait()
    await world.skip_days(days)
    assert bool(world.rows(Chat, telegram_id=bear.chat.id)) is not bool(days)
    shown = hare.board.file
    await take_down(group, photo)
    assert "1 message of mine may still show it" in group.last.text
    assert group.last.text.endswith("can’t point you to: 1.")
    assert hare.messages[0].file is not shown


async def test_a_send_that_may_have_landed_is_owned_up_to(world, group):
    world.telegram.inject(faults.LANDS_THEN_DROPPED, on="sendPhoto")
    photo = world.telegram.send_photo(world.owl, group.chat, CAT)
    await group.send("/race", reply_to=photo)
    await take_down(group, photo)
    assert "1 message of mine may still show it" in group.last.text


async def test_a_send_that_failed_leaves_no_copy(world, group):
    world.telegram.inject(faults.flooded(1), on="sendPhoto")
    photo = world.telegram.send_photo(world.owl, group.chat, CAT)
    await group.send("/race", reply_to=photo)
    await group.wait(2)
    await take_down(group, photo)
    assert group.last.text.startswith(DONE)


async def test_what_stayed_in_the_group_before_its_upgrade_is_counted(world):
    old = await world.group("group")
    world.telegram.promote_bot(world.fox, old.chat)
    await play_photo(old, world.owl)
    new = Room(world, world.telegram.upgrade(world.fox, old.chat), world.fox)
    await new.wait(2)
    await take_down(new, new.board)
    assert "1 message of mine may still show it" in new.last.text


async def test_a_photo_played_before_the_news_of_an_upgrade_is_still_found(world):
    old = await world.group("group")
    new = Room(world, world.telegram.upgrade(world.fox, old.chat, notices=()), world.fox)
    await play_photo(new, world.owl)
    world.telegram.announce(world.fox, new.chat, migrate_from_chat_id=old.chat.id)
    await new.wait(2)
    await take_down(new, new.board)
    assert new.last.text.startswith(DONE) and new.deal.poster is None


async def test_a_poster_is_told_that_someone_elses_post_of_the_file_stays(world, group):
    photo = await play_photo(group, world.owl)
    await group.send("/race", reply_to=world.telegram.send_photo(world.bear, group.chat, CAT))
    await take_down(group, photo, by=world.owl)
    assert "Someone else has posted the same photo here" in group.last.text
    await take_down(group, photo)
    assert group.last.text.endswith("with another picture.") and not world.rows(PhotoCopy)


@pytest.mark.parametrize("where", ["private", "group"])
async def test_forgetme_clears_the_private_chats_boards_goals_and_replays(world, group, where):
    owl = world.private(world.owl)
    world.telegram.send_photo(world.owl, owl.chat, CAT)
    await owl.watch_shuffle()
    await owl.arrange(NEAR_THE_END)
    await owl.tap("⋯")
    await owl.tap("🖼")
    await owl.solve()
    await owl.tap("Replay")
    shown = [message for message in owl.messages if message.file]
    await world.skip_days(40)
    room = owl if where == "private" else group
    await room.send("/forgetme", by=world.owl)
    question = room.last
    assert "Now I’m taking your photos off" in await room.tap("Delete", by=world.owl)
    assert not world.rows(Player, telegram_id=world.owl.id)
    await world.restart()
    await asyncio.sleep(15)
    assert [message.text for message in shown] == [BLANK] * 3 and question.text == "Deleted."
    assert all(difference(message.file.data, CAT) > 20 for message in shown)
    assert not world.rows(Chat, is_group=False) and not world.rows(PhotoCopy)


async def test_forgetme_links_to_a_copy_in_a_group_that_has_removed_the_bot(world, group):
    await play_photo(group, world.owl)
    world.telegram.remove_bot(world.fox, group.chat)
    owl = world.private(world.owl)
    await owl.send("/forgetme")
    await owl.tap("Delete")
    await asyncio.sleep(30)
    assert owl.last.text.startswith("Your data is deleted, but 1 message of mine may still show")
    assert owl.last.text.endswith(link_to(group.board))
    assert str(world.owl.id) not in str(databases.contents(world.settings.database_url))


async def test_someone_who_comes_straight_back_keeps_their_new_game(world, chat):
    world.telegram.send_photo(chat.user, chat.chat, CAT)
    await chat.watch_shuffle()
    old = chat.board
    await chat.send("/forgetme")
    chat.press("Delete")
    await chat.start_game()
    await asyncio.sleep(10)
    assert old.text == BLANK and await chat.tap("⬇️") == "9 ↓ · 1 move"
    assert not world.rows(Job, kind="forget_chat") and not world.rows(OutboxMessage, kind="blank")


@pytest.mark.sqlite_only
async def test_cancel_after_a_delete_that_was_not_stored_deletes_nothing(world, chat):
    await chat.start_game()
    await chat.send("/forgetme")
    with databases.failing_commits(lands=False):
        assert "didn’t count" in await chat.tap("Delete")
    await chat.tap("Cancel")
    await chat.wait(3)
    assert chat.last.text == "Cancelled." and await chat.tap("⬇️") == "9 ↓ · 1 move"


async def test_a_board_that_is_redrawn_while_the_clearing_looks_is_not_blanked(
    world, group, postgres_url, monkeypatch
):
    await group.send("/race", reply_to=world.telegram.send_photo(world.owl, group.chat, CAT))
    bear = await group.follow_link(by=world.bear)
    (chat,) = world.rows(Chat, telegram_id=bear.chat.id)
    world.telegram.inject(faults.flooded(5), on="editMessageMedia", chat=bear.chat)

    class RedrawnMidway:
        """A stand-in outbox that acts as if Bear's redraw commits between a clearing's reads."""

        def __getattr__(self, name):
            return getattr(outbox, name)

        def pending(self, tx, chat_id):
            if chat_id != chat.id:
                return outbox.pending(tx, chat_id)
            with world.database.transaction(writes=True) as other:
                other.remove(PhotoCopy, chat_id=chat_id)
            return []

    monkeypatch.setattr("bot.chat.features.clearings.outbox", RedrawnMidway())
    await group.send("/stop race", by=world.owl)
    await group.wait(3)
    drawn = [call.content.text for call in world.telegram.writes() if call.content]
    assert "The photo has been removed." not in drawn and bear.pictured == bear.position
