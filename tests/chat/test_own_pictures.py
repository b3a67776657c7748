import pytest

from storage.schema import OwnPicture, StoredPicture
from tests.support import photos
from tests.support.pixels import difference


async def add(group, name, number=1, **how):
    photo = group.telegram.send_photo(group.world.owl, group.chat, photos.square(number), **how)
    return await group.send(f"/addpicture {name}", reply_to=photo)


async def test_it_plays_by_its_name_in_its_own_group_alone(world, group, chat):
    assert "Added!" in await add(group, "Our <cat>")
    await group.start_game("4 our <CAT> hard", by=world.bear)
    assert group.board.text.startswith("Our <cat> · 4×4")
    assert difference(group.square, photos.square(1)) < 3
    await group.send("/stop", by=world.bear)
    await group.send("/pictures")
    await group.tap("1 Our")
    assert group.deal.picture_name == "Our <cat>"
    for room in (await world.group(), chat):
        assert "I don’t know" in await room.send("/newgame our <cat>")
        await room.send("/pictures")
        assert "Our" not in str(room.last.labels)


async def test_a_basic_group_is_asked_for_the_photo(world):
    group = await world.group("group")
    assert "Reply to this message" in await add(group, "Cat")
    asking = group.last
    for user, answer in ((world.owl, "Only admins"), (world.fox, "Added!")):
        world.telegram.send_photo(user, group.chat, photos.square(), reply_to=asking)
        await group.wait(2)
        assert answer in group.last.text
    assert [own.name for own in world.rows(OwnPicture)] == ["Cat"]


async def test_what_cannot_be_added_is_named(world, group, chat, monkeypatch):
    monkeypatch.setattr("bot.play.photos.own_pictures.MOST_OWN_PICTURES", 1)
    assert "only in a group" in await chat.send("/addpicture cat")
    assert "Only admins" in await group.send("/addpicture cat", by=world.owl)
    for name in ("", "x" * 25):
        assert "up to 24 letters" in await group.send(f"/addpicture {name}")
    await add(group, "cat", has_protected_content=True)
    for name in ("CAT", "reef", "4 hard", "10m"):
        assert "name is taken" in await group.send(f"/addpicture {name}")
    assert "Remove one first" in await group.send("/addpicture dog")
    assert "doesn’t allow its photos to be saved" in await group.send("/race cat")


@pytest.mark.parametrize("way", ["/removepicture", "/forgetme"])
async def test_it_goes_by_command_or_with_its_posters_data(world, group, way):
    await add(group, "Cat")
    await group.send("/pictures")
    sheet, picture = group.last, group.last.file.data
    assert "Only admins" in await group.send("/removepicture cat", by=world.bear)
    assert "I don’t know “dog”.\nChoose from: Cat." in await group.send("/removepicture dog")
    if way == "/forgetme":
        await group.send(way, by=world.owl)
        await group.tap("Delete", by=world.owl)
    else:
        assert (await group.send(f"{way} cat")).startswith("Remove “Cat” from the group’s")
        assert difference(group.last.file.data, photos.square(1)) < 3 and world.rows(OwnPicture)
        await group.agree()
    await group.wait(2)
    assert not world.rows(OwnPicture) and not world.rows(StoredPicture)
    assert "Cat" not in str(sheet.labels) and difference(sheet.file.data, picture) > 5
