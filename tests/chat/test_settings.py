from tests.support import photos
from tests.support.boards import open_topic
from tests.support.pixels import difference


async def test_size_and_level_are_defaults_that_a_wish_overrides(world, chat):
    await chat.send("/settings")
    await chat.tap("5×5")
    await chat.tap("easy")
    assert len(chat.messages) == 1
    assert {"✓ 5×5", "✓ easy"} <= {label for row in chat.last.labels for label in row}
    await world.restart()
    await chat.send("/newgame")
    assert (chat.deal.size, chat.deal.level) == (5, "easy")
    await chat.send("/newgame 4")
    assert (chat.deal.size, chat.deal.level) == (4, "easy")


async def test_numbers_leave_the_picture(chat):
    await chat.start_game("reef")
    numbered = chat.board.file.data
    await chat.send("/settings")
    await chat.tap("Numbers on tiles: on")
    assert difference(chat.board.file.data, numbered) > 0.5
    assert chat.pictured == chat.position


async def test_the_shuffle_can_be_left_out(chat):
    await chat.send("/settings")
    await chat.tap("Shuffle animation: on")
    await chat.send("/newgame")
    assert chat.board.file.kind == "photo"


async def test_only_admins_change_a_groups_settings(world, group):
    await group.send("/settings", by=world.owl)
    labels = group.last.labels
    assert await group.tap("4×4", by=world.owl) == "Only admins can do that here."
    assert group.last.labels == labels
    assert await group.tap("4×4") == "Saved"


async def test_starting_can_be_kept_to_admins(world, group):
    await group.send("/settings")
    await group.tap("Who starts games")
    for command in ("/newgame", "/race"):
        assert await group.send(command, by=world.owl) == "Only admins can do that here."
    assert await group.tap("Play together", by=world.owl) == "Only admins can do that here."
    await group.start_game()
    assert await group.tap("⬇️", by=world.owl) == "9 ↓ · 1 move"


async def test_own_photos_can_be_kept_to_admins_or_switched_off(world, group):
    photo = world.telegram.send_photo(world.owl, group.chat, photos.square())
    await group.send("/settings")
    await group.tap("Own photos: everyone")
    assert "Only admins" in await group.send("/newgame", by=world.owl, reply_to=photo)
    assert (await group.send("/newgame", reply_to=photo)).startswith("Photo")
    await group.wait()
    await group.tap("Own photos: admins")
    assert "switched off" in await group.send("/race", reply_to=photo)
    await group.send("/pictures")
    assert "Own photo" not in str(group.last.labels)


async def test_a_chat_has_one_panel_so_none_is_left_showing_an_old_value(world):
    forum = await world.group("forum")
    first, second = open_topic(forum, "A"), open_topic(forum, "B")
    await first.send("/settings")
    await second.send("/settings")
    await second.tap("4×4")
    assert not first.messages
    assert second.button("✓ 4×4")


async def test_a_panel_that_is_too_old_to_delete_takes_over_when_pressed(world, chat):
    await chat.send("/settings")
    old = chat.last
    await world.skip_days(3)
    await chat.send("/settings")
    assert len(chat.messages) == 2
    await chat.tap("4×4", on=old)
    await chat.wait(2)
    assert chat.messages == [old]
    assert chat.button("✓ 4×4")


async def test_an_anonymous_admin_whom_telegram_does_not_list_is_one_all_the_same(world, group):
    group.chat.unlisted_admins = (world.fox,)
    await group.send("/newgame", by=world.owl)
    await group.send("/settings")
    assert await group.tap("4×4") == "Saved"
    assert await group.tap("5×5", by=world.owl) == "Only admins can do that here."
    assert await group.send("/stop", as_chat=group.chat) == "Game ended."
