"""A player can choose another crop of a wide or tall photo until the first move."""

import pytest

from storage.schema import Deal, StoredPicture
from tests.support import photos
from tests.support.photos import colours_along, three_friends


async def send(room, photo, **how):
    message = room.telegram.send_photo(room.user, room.chat, photo, **how)
    await room.watch_shuffle()
    return message


@pytest.mark.parametrize(("is_tall", "ends"), [(False, "Left Right"), (True, "Top Bottom")])
async def test_either_end_or_the_whole_can_be_chosen_until_the_first_move(
    world, chat, is_tall, ends
):
    await send(chat, three_friends(is_tall))
    offer, (start, end) = chat.last, ends.split()
    assert "is cut off" in offer.text and colours_along(chat.square, is_tall) == [1, 1, 1]
    for label, expected in ((start, [0, 0, 0]), (end, [2, 2, 2]), ("Whole", [0, 1, 2])):
        shown = chat.board.file
        await chat.tap(label)
        await chat.wait(2)
        assert colours_along(chat.square, is_tall) == expected and chat.board.file is not shown
        assert f"✓ {label}" in str(offer.labels) and len(world.rows(StoredPicture)) == 1
    key = offer.button(start)
    await chat.tap("⬇️")
    await chat.wait(2)
    assert offer not in chat.messages
    late = world.telegram.tap(world.fox, offer, key)
    await chat.wait()
    assert "too late" in late.answer.text and colours_along(chat.square, is_tall) == [0, 1, 2]


async def test_a_phones_usual_photo_is_played_without_a_word(chat):
    await send(chat, photos.encode(photos.scene(size=(1200, 900)), "JPEG"))
    assert chat.messages == chat.boards


async def test_in_a_group_the_choice_is_the_posters_and_a_takedown_covers_every_part(world, group):
    photo = world.telegram.send_photo(world.owl, group.chat, three_friends())
    await group.send("/race", by=world.owl, reply_to=photo)
    await group.wait(2)
    assert await group.tap("Left", by=world.bear) == "That button is for someone else."
    await group.tap("Left", by=world.owl)
    await group.wait(2)
    assert colours_along(group.button("End the race")[0].file.data) == [0, 0, 0]
    await group.send("/takedown", reply_to=photo)
    await group.agree()
    await group.wait(2)
    assert world.rows(Deal)[0].picture_name
    assert not [message for message in group.messages if "cut off" in message.text]
    assert "taken down here" in await group.send("/newgame", by=world.owl, reply_to=photo)


async def test_a_takedown_removes_each_part_that_was_played(world, group):
    photo = world.telegram.send_photo(world.owl, group.chat, three_friends())
    for step in ("⬇️", "Left"):
        await group.send("/stop", by=world.owl)
        await group.send("/newgame", by=world.owl, reply_to=photo)
        await group.watch_shuffle()
        await group.tap(step, by=world.owl)
        await group.wait(3)
    assert len({deal.picture_hash for deal in world.rows(Deal) if deal.poster}) == 2
    await group.send("/takedown", reply_to=photo)
    await group.agree()
    assert all(deal.picture_name for deal in world.rows(Deal))
