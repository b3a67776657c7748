import asyncio
import math

import pytest

from storage.schema import Chat, Game, Player, Scoreboard
from tests.support import databases
from tests.support.telegram import faults

pytestmark = pytest.mark.slow

PRIVATE = "This bot is private."


async def allow(world, *rooms):
    await world.restart(allowed_chats=frozenset(room.chat.id for room in rooms))


async def test_a_refused_chat_is_told_its_id_once_and_leaves_no_name(world, chat):
    await allow(world, world.private(world.owl))
    for text in ("/start", "/newgame", "hello"):
        await chat.send(text)
        await world.restart()
    (notice,) = chat.messages
    assert notice.text.startswith(PRIVATE) and notice.text.endswith(str(chat.chat.id))
    assert not world.rows(Game) and not world.rows(Player)


async def test_a_group_is_told_its_id_plays_while_listed_and_is_forgotten_after(world, chat):
    await allow(world, chat)
    group = await world.group()
    await group.send("/newgame")
    (notice,) = group.messages
    assert notice.text.endswith(str(group.chat.id))
    await allow(world, group)
    await group.start_game()
    assert group.pictured == group.position
    await world.skip_days(31)
    assert world.rows(Chat, telegram_id=group.chat.id)
    await allow(world, chat)
    await group.send("/newgame")
    await world.skip_days(31)
    assert not world.rows(Chat, telegram_id=group.chat.id)


async def test_a_board_stops_working_when_its_chat_is_taken_off_the_list(world, chat):
    await chat.start_game()
    await allow(world, world.private(world.owl))
    assert await chat.tap("⬇️") == PRIVATE
    assert chat.game.moves == 0


def keep_members_secret(world):
    world.telegram.inject(faults.refused("CHAT_ADMIN_REQUIRED"), "getChatMember", times=math.inf)


def look_ups(world):
    return sum(call.method == "getChatMember" for call in world.telegram.calls)


async def test_playing_in_a_listed_group_opens_a_private_chat(world, group):
    other = await world.group()
    await other.send("/help", by=world.bear)
    await allow(world, group)
    keep_members_secret(world)
    owl, bear = world.private(world.owl), world.private(world.bear)
    assert "send me a command there first" in await owl.send("/newgame")
    await group.start_game()
    await group.tap("⬇️", by=world.owl)
    await owl.send("/newgame")
    await bear.send("/newgame")
    assert owl.boards and not bear.boards


async def test_only_a_listed_groups_link_lets_someone_in(world, group):
    other = await world.group()
    await other.send("/race")
    group.chat.outsiders[world.bear] = "left"
    await allow(world, group)
    await group.send("/race")
    owl = await group.follow_link(by=world.owl)
    bear = await other.follow_link(by=world.bear)
    assert owl.boards and not bear.boards
    assert "1 move" in await owl.tap("⬇️")


@pytest.mark.parametrize("notices", [("old", "new"), ("new", "old"), ("new",), ("old",)])
async def test_the_allowance_follows_an_upgrade(world, notices):
    group = await world.group("group")
    await allow(world, group)
    await group.send("/newgame", by=world.owl)
    group.chat = world.telegram.upgrade(world.fox, group.chat, notices)
    await group.wait(2)
    await world.restart()
    assert "1 move" in await group.tap("⬇️")
    assert not [message for message in group.messages if PRIVATE in message.text]
    assert PRIVATE not in await world.private(world.owl).send("/help")


@pytest.mark.parametrize("way", ["/forgetme", "/privacy"])
async def test_someone_who_was_kicked_can_still_be_forgotten(world, group, way):
    await allow(world, group)
    await group.send("/newgame", by=world.owl)
    world.telegram.kick(world.fox, world.owl, group.chat)
    owl = world.private(world.owl)
    assert PRIVATE in await owl.send("/newgame")
    await owl.send(way)
    if way == "/privacy":
        await owl.tap("Delete my data")
    presses = [owl.press("Delete") for _ in range(2)]
    await owl.wait()
    assert all("are deleted" in press.answer.text for press in presses)
    assert str(world.owl.id) not in str(databases.contents(world.settings.database_url))
    assert PRIVATE in await owl.send(way)
    assert not world.rows(Player, telegram_id=world.owl.id)


async def test_an_ended_races_link_lets_nobody_back_in(world, group):
    await allow(world, group)
    await group.send("/race easy")
    link = group.button("▶️")[1]["url"]
    owl = await group.follow_link(by=world.owl)
    await owl.solve()
    await group.send("/stop race")
    world.telegram.kick(world.fox, world.owl, group.chat)
    await group.wait()
    world.telegram.open_link(world.owl, link)
    await owl.wait(2)
    assert PRIVATE in owl.last.text
    await owl.send("/newgame")
    assert len(world.rows(Game)) == 1


@pytest.mark.parametrize("is_announced", [True, False])
async def test_an_open_link_lets_nobody_back_in_who_was_kicked(world, group, is_announced):
    await allow(world, group)
    await group.send("/race")
    scoreboard, owl = group.last, await group.follow_link(by=world.owl)
    if is_announced:
        world.telegram.kick(world.fox, world.owl, group.chat)
        await group.wait()
    else:
        group.chat.outsiders[world.owl] = "kicked"
        await asyncio.sleep(60)
    await group.follow_link(by=world.owl, on=scoreboard)
    await owl.wait(2)
    assert PRIVATE in owl.last.text and await owl.tap("⬇️") == PRIVATE
    world.telegram.inject(faults.refused("CHAT_ADMIN_REQUIRED"), "getChatMember", times=math.inf)
    await asyncio.sleep(60)
    assert await owl.tap("⬇️") == PRIVATE


async def test_a_forwarded_link_does_not_open_the_app_to_a_stranger(world, app, group):
    await group.send("/race")
    await app.start(allowed_chats=frozenset([group.chat.id]))
    group.chat.outsiders[world.hare] = "left"
    token = world.rows(Scoreboard)[0].token
    stranger, member = [await app.open(user, token) for user in (world.hare, world.owl)]
    assert stranger.opened["refusal"] == "ChatNotAllowed" and "refusal" not in member.opened
    assert not world.rows(Player, telegram_id=world.hare.id)


async def test_if_telegram_will_not_say_a_link_needs_a_command_in_its_group(world, group):
    await allow(world, group)
    await group.send("/race")
    scoreboard = group.last
    world.telegram.inject(faults.refused("CHAT_ADMIN_REQUIRED"), "getChatMember", times=math.inf)
    owl = await group.follow_link(by=world.owl)
    assert "Send me any command there" in owl.last.text and not owl.boards
    await group.send("/help", by=world.owl)
    assert (await group.follow_link(by=world.owl, on=scoreboard)).boards


async def test_a_listed_groups_member_who_starts_in_private_is_let_in_unseen(world, group):
    other = await world.group()
    other.chat.outsiders[world.owl] = "left"
    await allow(world, group, other)
    owl = world.private(world.owl)
    assert "I shuffle a picture" in await owl.send("/start")
    keep_members_secret(world)
    await owl.send("/daily")
    await owl.solve()
    await owl.send("/daily 09:00")
    assert "Nobody has finished" in await group.send("/daily")
    await world.skip_to("06-16 09:00")
    assert owl.last.text.startswith("📅 Today’s puzzle is ready.")


async def test_a_member_is_let_in_by_a_group_that_the_bot_has_never_heard_from(world, app):
    quiet = world.telegram.add_group("Quiet", admins=[world.fox])
    quiet.bot_status = "member"
    await app.start(allowed_chats=frozenset([quiet.id]))
    assert "refusal" not in (await app.open(world.owl, "gallery")).opened
    quiet.outsiders[world.owl] = "left"
    await asyncio.sleep(61)
    assert PRIVATE in await world.private(world.owl).send("/newgame")


async def test_a_member_whom_the_group_has_barred_is_not_let_in(world, group):
    await group.send("/help", by=world.owl)
    await group.send("/bar Owl")
    await allow(world, group)
    assert PRIVATE in await world.private(world.owl).send("/start")


async def test_strangers_cost_a_bounded_number_of_look_ups(world, group):
    await allow(world, group)
    strangers = [world.telegram.add_user(f"S{number}") for number in range(130)]
    group.chat.outsiders |= dict.fromkeys(strangers, "left")
    for _ in range(8):
        world.private(strangers[0]).write("/start")
        await asyncio.sleep(6)
    assert look_ups(world) == 3
    for stranger in strangers[1:]:
        world.private(stranger).write("/start")
    await asyncio.sleep(10)
    assert look_ups(world) == 120 and not world.rows(Player)
    await asyncio.sleep(5)
    assert PRIVATE not in await world.private(world.owl).send("/start")


async def test_a_refused_group_is_logged_and_greeted_once_when_it_is_allowed(world, chat, caplog):
    await allow(world, chat)
    group, other, gone = [await world.group() for _ in range(3)]
    assert f"Refused the group {group.chat.id}, which is not in ALLOWED_CHATS" in caplog.text
    world.telegram.set_bot_status(world.fox, gone.chat, "kicked")
    await gone.wait()
    for _ in range(2):
        await allow(world, group, gone)
        await group.wait()
    assert [message.text[:7] for message in group.messages] == ["This bo", "🧩 Hello"]
    assert len(other.posts) == len(gone.posts) == 1
    await group.tap("Play together")
    assert group.boards
