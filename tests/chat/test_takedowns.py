import pytest

from storage.schema import Deal, OwnPicture, Question, StoredPicture, Takedown
from tests.support import photos
from tests.support.pixels import difference
from tests.support.world import NEAR_THE_END

DONE = "The photo is taken down"
DOG = photos.square(2)


@pytest.fixture
def photo(world, group):
    return world.telegram.send_photo(world.owl, group.chat, photos.square(1))


def is_gone(world, picture_hash):
    return not world.rows(StoredPicture, hash=picture_hash)


async def take_down(room, pointed_at=None, by=None):
    await room.send("/takedown", by=by, reply_to=pointed_at)
    await room.agree(by)


async def play_logo_and_then(group, photo):
    logo = group.telegram.send_photo(group.user, group.chat, DOG)
    await group.send("/addpicture Team logo", reply_to=logo)
    await group.start_game("team logo")
    await group.send("/stop")
    await group.send("/newgame", by=group.world.owl, reply_to=photo)
    await group.watch_shuffle()
    await group.tap("⬇️", by=group.world.owl)
    await group.start_game("reef")


async def test_with_no_reply_it_shows_the_latest_photo_and_who_posted_it(world, group, photo):
    await play_logo_and_then(group, photo)
    assert "Posted by Owl." in await group.send("/takedown")
    assert difference(group.last.file.data, photo.file.data) < 3
    await group.tap("An earlier photo")
    await group.wait(2)
    assert "Posted by Fox.\nIt is the group’s picture “Team logo”." in group.last.text
    assert difference(group.last.file.data, DOG) < 3
    assert group.last.labels == [["🗑 Take the photo down"], ["Cancel"]]
    before = world.rows(StoredPicture)
    await group.tap("Cancel")
    await group.wait()
    assert world.rows(StoredPicture) == before and not world.rows(Takedown)
    assert not [message for message in group.messages if "Take down" in message.text]
    await take_down(group)
    assert world.rows(OwnPicture) and not world.rows(Deal, poster=world.owl.id)


async def test_a_reply_that_shows_no_photo_takes_none_down(world, group, photo):
    await play_logo_and_then(group, photo)
    (ended,) = [message for message in group.messages if "ended after 1 move" in message.text]
    far = {"origin": {"type": "hidden_user", "date": 1, "sender_user_name": "Mole"}}
    for how in (
        {"reply_to": ended},
        {"reply_to": group.board},
        {"reply_to": group.write("hello", by=world.owl)},
        {"external_reply": far},
    ):
        assert "I can’t tell which photo" in await group.send("/takedown", **how)
    assert not world.rows(Question)


async def test_a_photo_that_was_never_played_is_quoted_and_its_ban_can_be_lifted(
    world, group, photo
):
    assert "Posted by this member." in await group.send("/takedown", reply_to=photo)
    assert group.last.reply_to is photo
    assert [e["user"]["id"] for e in group.last.content.entities if "user" in e] == [world.owl.id]
    await group.agree()
    assert "has been taken down" in await group.send("/newgame", reply_to=photo)
    assert "Only admins" in await group.tap("Allow this photo", by=world.owl)
    assert "may be played here again" in await group.tap("Allow this photo")
    await group.send("/newgame", reply_to=photo)
    assert group.deal.poster == world.owl.id


async def test_a_group_that_has_forbidden_photos_can_still_take_one_down(world, group, photo):
    await group.send("/newgame", reply_to=photo)
    await group.watch_shuffle()
    board = group.board
    world.telegram.deny(group.chat, "photos", "animations")
    assert (await group.send("/takedown")).endswith("I can’t show the photo here.")
    await group.agree()
    await group.wait(6)
    assert board not in group.messages and DONE in group.last.text


async def test_a_button_of_another_groups_deal_shows_no_photo(world, group, photo):
    await group.send("/newgame", reply_to=photo)
    other = await world.group()
    await other.send("/race", reply_to=world.telegram.send_photo(world.hare, other.chat, DOG))
    await other.send("/stop race")
    press = world.telegram.press(world.fox, other.last, f"take_down:{group.deal.id}:1")
    await other.wait()
    assert "Only whoever posted" in press.answer.text and not world.rows(Question)


async def test_a_stopped_race_never_posts_its_deleted_photo_again(world, group, photo):
    await group.send("/race", by=world.owl, reply_to=photo)
    bear = await group.follow_link(by=world.bear)
    abusive = bear.deal.picture_hash
    for message in (photo, group.last):
        world.telegram.delete(message)
    await group.send("/stop race")
    await group.send("/board", by=world.hare)
    (result,) = [message for message in group.messages if message.file]
    assert difference(result.file.data, bear.square) < 2
    assert is_gone(world, abusive) and bear.pictured == bear.position


@pytest.mark.slow
@pytest.mark.parametrize(("by", "on"), [("fox", "board"), ("owl", "photo"), ("fox", "nothing")])
async def test_one_action_takes_it_out_of_every_game_goal_and_replay(world, group, photo, by, on):
    await group.send("/newgame", by=world.bear, reply_to=photo)
    await group.watch_shuffle()
    await group.arrange(NEAR_THE_END)
    await group.tap("⋯")
    await group.tap("🖼")
    await group.solve()
    await group.tap("Replay")
    await group.tap("Play again")
    await group.watch_shuffle()
    abusive = group.deal.picture_hash
    shown = {message: message.file for message in group.messages if message.file}
    assert len(shown) == 4
    replied = {"board": group.boards[0], "photo": photo, "nothing": None}[on]
    assert "Only whoever posted" in await group.send("/takedown", by=world.bear, reply_to=replied)
    await group.send("/takedown", by=getattr(world, by), reply_to=replied)
    assert "for someone else" in await group.tap("Take the photo down", by=world.bear)
    await group.agree(by=getattr(world, by))
    await group.wait(3)
    assert DONE in group.last.text and is_gone(world, abusive)
    assert all(message.file is not file for message, file in shown.items())
    assert group.pictured == group.position
    assert "has been taken down" in await group.send("/race", reply_to=photo)
    assert "has been taken down" in await group.send("/addpicture cat", reply_to=photo)


async def test_its_poster_can_stop_new_boards_after_the_race(world, group, photo):
    await group.send("/race easy", by=world.hare, reply_to=photo)
    scoreboard, bear = group.last, await group.follow_link(by=world.bear)
    await bear.solve()
    await group.send("/stop race", by=world.hare)
    assert "Only whoever posted" in await bear.send("/takedown", reply_to=bear.board)
    await group.tap("Take the photo down", by=world.owl)
    await group.agree(by=world.owl)
    await bear.tap("Practise")
    await group.wait()
    assert bear.deal.picture_name is not None
    assert difference(bear.boards[0].file.data, bear.square) < 2
    assert scoreboard not in group.messages and not any(each.file for each in group.messages)


async def test_an_admins_word_holds_only_for_their_own_group(world, group, photo):
    owl = world.private(world.owl)
    world.telegram.send_photo(world.owl, owl.chat, photos.square(1))
    await group.send("/addpicture cat", reply_to=photo)
    await group.send("/newgame cat")
    await take_down(group, photo)
    assert [deal.poster for deal in world.rows(Deal)] == [world.owl.id, None]
    assert "I don’t know “cat”" in await group.send("/newgame cat")
    assert "can’t tell which photo" in await group.send("/takedown")


async def test_play_again_does_not_bring_back_a_photo_that_an_admin_stopped(world, group, photo):
    await group.send("/newgame easy", by=world.owl, reply_to=photo)
    await group.watch_shuffle()
    await group.solve()
    await group.tap("Play again", by=world.owl)
    await group.send("/stop")
    await group.tap("Play again", by=world.owl)
    assert [deal.picture_name is None for deal in world.rows(Deal)] == [True, True, False]


@pytest.mark.slow
async def test_a_replay_loses_the_photo_though_it_can_no_longer_be_animated(world, group, photo):
    await group.send("/newgame easy", reply_to=photo)
    await group.watch_shuffle()
    await group.solve()
    await group.tap("Replay")
    replay = group.last
    world.telegram.deny(group.chat, "animations")
    await group.start_game()
    await take_down(group, photo)
    await group.wait(3)
    assert replay.text.startswith("🎞") and replay.file.kind == "photo"
    assert difference(replay.file.data, photo.file.data) > 20


async def test_a_photo_is_its_posters_though_another_plays_it_from_a_topic(world, group, photo):
    sent = photo.to_json()
    origin = {"type": "user", "date": sent["date"], "sender_user": sent["from"]}
    far = {"origin": origin, "chat": sent["chat"], "photo": sent["photo"]}
    await group.send("/newgame", by=world.bear, external_reply=far)
    dealt = group.deal.picture_hash
    copy = world.telegram.send_photo(world.hare, group.chat, photos.square(1))
    assert "Only whoever posted" in await group.send("/takedown", by=world.hare, reply_to=copy)
    await take_down(group, photo, by=world.owl)
    assert is_gone(world, dealt)
