import re
from itertools import cycle

import pytest

from storage.schema import Chat, Game, Player, Slide
from tests.support import photos
from tests.support.boards import assert_at_rest, deal, open_topic, shuttle
from tests.support.telegram import faults
from tests.support.world import NEAR_THE_END, Room


def upgrade(world, group, notices):
    return Room(world, world.telegram.upgrade(world.fox, group.chat, notices), world.fox)


@pytest.mark.parametrize("is_private", [False, True])
async def test_each_topic_has_its_own_game(world, chat, is_private):
    general = chat if is_private else await world.group("forum")
    rooms = [await deal(room) for room in (general, *(open_topic(general, name) for name in "AB"))]
    for moves, room in enumerate(rooms):
        await shuttle(room, moves, every=4)
    for moves, room in enumerate(rooms):
        assert len(room.boards) == 1
        assert_at_rest(room, moves)
    await rooms[1].send("/stop")
    assert [len(room.boards) for room in rooms] == [1, 0, 1]


async def test_late_messages_go_to_their_own_topic(world):
    general = await world.group("forum")
    room = await deal(open_topic(general, "A"))
    await room.send("/race 1m harbour")
    await shuttle(room, 2, every=0.1)
    world.telegram.delete(room.board)
    await world.restart(down_for=60)
    await room.wait(4)
    assert any("race is over" in message.text for message in room.messages)
    assert all(not message.file and "race" not in message.text for message in general.messages)
    assert_at_rest(room, moves=2)


async def test_a_reply_thread_is_not_a_topic(world, group):
    await deal(group)
    command = group.write("/board", reply_to=group.board)
    await group.wait(2)
    assert command.extra["message_thread_id"]
    assert [game.topic for game in world.rows(Game)] == [0]
    assert group.boards == [group.last]


@pytest.mark.parametrize("notices", [("old", "new"), ("new", "old"), ("old",), ("new",)], ids=str)
async def test_an_upgrade_carries_everything_over_once(world, notices):
    old = await deal(await world.group("group"))
    await shuttle(old, 2, every=0.1)  # the second is still to be drawn
    new = upgrade(world, old, notices)
    world.telegram.set_bot_status(world.fox, new.chat, "member")
    await new.wait(2)
    world.telegram.deliver_again()
    assert "1 move" in await new.tap("↩️")
    (chat,) = world.rows(Chat)
    assert (chat.telegram_id, chat.shows_shuffle) == (new.chat.id, False)
    assert len(new.messages) == 1
    assert_at_rest(new, moves=1)


@pytest.mark.parametrize("edit_error", ["message to edit not found", "CHAT_ID_INVALID", None])
async def test_an_upgrade_is_learnt_from_the_error_alone(world, edit_error):
    world.telegram.edit_after_upgrade = edit_error
    old = await deal(await world.group("group"))
    await shuttle(old, 2, every=0.1)
    new = upgrade(world, old, notices=())
    await new.wait(4)
    assert [chat.telegram_id for chat in world.rows(Chat)] == [new.chat.id]
    assert len(new.messages) == 1
    assert_at_rest(new, moves=2)


async def test_a_supergroup_used_before_the_news_ends_with_the_game_that_was_played(world):
    old = await deal(await world.group("group"))
    await shuttle(old, 1, every=4)
    new = await deal(upgrade(world, old, notices=()))
    world.telegram.inject(faults.flooded(10), on="deleteMessages")
    await new.send("/board")  # the removal of its first copy is still to come
    world.telegram.announce(world.fox, new.chat, migrate_from_chat_id=old.chat.id)
    await new.wait(6)
    assert len(world.rows(Chat)) == len(new.boards) == 1
    assert_at_rest(new, moves=1)


async def test_the_game_that_gives_way_at_an_upgrade_can_be_brought_back(world):
    old = await deal(await world.group("group"))
    await shuttle(old, 1, every=4)
    first = old.game
    new = await deal(upgrade(world, old, notices=()))
    await shuttle(new, 2, every=4)
    world.telegram.announce(world.fox, new.chat, migrate_from_chat_id=old.chat.id)
    await new.wait(4)
    await new.tap("Bring it back")
    await new.wait(4)
    assert (new.game.id, new.game.moves) == (first.id, 1)


async def test_a_supergroup_that_speaks_before_the_news_is_not_greeted_again(world):
    old = await deal(await world.group("group"))
    new = upgrade(world, old, notices=())
    new.chat.bot_status = "left"
    world.telegram.set_bot_status(world.fox, new.chat, "member")
    world.telegram.announce(world.fox, old.chat, migrate_to_chat_id=new.chat.id)
    await new.wait(3)
    assert new.messages == [new.board]


async def test_under_privacy_mode_the_commands_that_the_bot_shows_reach_it(world, group):
    shown = re.search(r"/newgame\S*", group.last.text)[0]
    world.telegram.post_as_other_bot(group.chat, "Mine is the last word")
    assert world.telegram.send_text(world.owl, group.chat, "/newgame").update is None
    world.telegram.send_text(world.owl, group.chat, shown)
    await group.wait()
    assert group.boards


async def test_what_is_not_meant_for_the_bot_is_ignored(world, chat, group):
    telegram, command = world.telegram, f"/newgame@{world.telegram.bot.username}"
    telegram.promote_bot(world.fox, group.chat)  # so that it hears everything
    channel = telegram.add_group("News", admins=[world.fox], kind="channel")
    telegram.add_bot(world.fox, channel)
    await group.wait()
    telegram.calls.clear()
    telegram.updates.allowed = []  # as another program may have left it
    chatter = telegram.send_text(world.owl, group.chat, "9 8 5")
    original = telegram.post_in_channel(channel, command)
    heard = [
        telegram.send_text(world.owl, group.chat, "/newgame@other_bot"),
        telegram.send_text(world.fox, chat.chat, "/newgame@other_bot"),
        telegram.post_as_other_bot(group.chat, command),
        telegram.post_in_channel(channel, command, linked_group=group.chat),
        *(chatter, original),
    ]
    telegram.edit(chatter, command)
    heard += [telegram.forward(world.fox, room.chat, chatter) for room in (chat, group)]
    await group.wait(2)
    assert all(message.update.deliveries for message in heard)
    assert not telegram.writes() and not world.rows(Game) and not world.rows(Player)


async def test_an_anonymous_admin_is_an_admin_a_channel_is_not_and_neither_is_a_player(
    world, group
):
    channel = world.telegram.add_group("News", admins=[world.bear], kind="channel")
    await deal(group, by=world.owl)
    await group.send("/stop", by=world.bear, as_chat=channel)
    assert group.game.status == "playing"
    await group.send("/newgame", as_chat=group.chat)
    assert [(game.status, game.starter_id is None) for game in world.rows(Game)] == [
        ("stopped", False),
        ("playing", True),
    ]
    await group.send("/stop", by=world.bear, as_chat=channel)  # nobody is not the starter
    assert group.game.status == "playing"
    assert [player.name for player in world.rows(Player)] == ["Owl"]


async def test_admins_are_not_asked_for_again_until_a_flood_wait_is_over(world, group):
    await deal(group, by=world.owl)
    world.telegram.inject(faults.flooded(20), on="getChatAdministrators")
    for _ in range(3):
        assert "couldn’t check" in await group.send("/stop")
    assert "ended" in await group.send("/stop")


async def test_names_show_literally_and_leave_their_line_alone(world, group):
    names = {
        ">_<": ">_<",
        "<b>x": "<b>x",
        "&lt;{0}": "&lt;{0}",
        "🦊" * 64: "🦊…🦊",
        "Konstantin Petrov": "Konst…rov",
        "Konstantin Ivanov": "Konst…nov",
        "שועל": "\u2068שועל\u2069",
        "\u202eOwl\nx\u2069": "Owl x",
    }
    await deal(group)
    await group.tap("⬇️")
    for (name, shown), arrow in zip(names.items(), cycle(["➡️", "⬅️"])):
        await group.tap(arrow, by=world.telegram.add_user(name))
        _, status = group.board.text.splitlines()
        assert status.endswith(shown) and len(status) < 30
        assert len(group.board.content.entities) == 1  # the bold heading


async def test_a_name_shows_literally_in_a_toast(world, group):
    await deal(group)
    group.press("⬇️", by=world.telegram.add_user("<b>&lt;"))
    assert "<b>&lt;" in await group.tap("⬇️")


async def test_a_win_with_200_contributors_fits_a_caption(world, group):
    await deal(group)
    await group.arrange(NEAR_THE_END)
    game = group.game
    with world.database.transaction(writes=True) as tx:
        for count in range(200):
            player = tx.add(Player(telegram_id=count, name="𝔉<" * 32))
            slide = {"path": "LR"[count % 2], "is_undo": False, "previous": count, "at": 0}
            tx.add(Slide(game_id=game.id, revision=count + 1, player_id=player.id, **slide))
        tx.change(game, moves=200, revision=200, undoable=200)
    await group.send("/board")
    await group.solve()
    assert "Solved in 202 moves" in group.board.text
    assert "186 more" in group.board.text


async def test_the_comments_under_a_post_are_answered_there_and_have_their_own_game(world, group):
    channel = world.telegram.add_group("News", [world.fox], kind="channel")
    post = world.telegram.post_in_channel(channel, "A cat", group.chat, photo=photos.square())
    await group.start_game()
    in_the_feed = group.game
    comment = group.write("/newgame", reply_to=post)
    await group.watch_shuffle()
    assert group.board.reply_to is post and group.deal.picture_name
    await group.tap("⬇️")
    await group.send("/stop", reply_to=comment)
    assert (group.last.text, group.last.reply_to) == ("Game ended after 1 move.", post)
    await group.send("/board")
    assert group.game == in_the_feed and group.board.reply_to is None
