"""Players who share a first name are told apart, with as little of a last name as it takes."""

import pytest

from storage.schema import Player
from tests.support.boards import deal


def people(world, *last_names, name="Alex"):
    return [world.telegram.add_user(name, last_name=each) for each in last_names]


async def names_in(group, users):
    """Have each user act in the group twice, and return the names that the bot then shows."""
    for user in users:
        await group.send("/help", by=user)
    return [(await group.send("/stats", by=user)).splitlines()[0][2:] for user in users]


@pytest.mark.parametrize(
    ("last_names", "shown"),
    [
        (("Smith", "Jones"), ["Alex S.", "Alex J."]),
        (("Smith", None), ["Alex S.", "Alex 2"]),
        ((None, "Jones"), ["Alex", "Alex J."]),
        ((None, None, "🦊"), ["Alex", "Alex 2", "Alex 3"]),
        (("Smith", "Stone", "Smart"), ["Alex Smi.", "Alex S.", "Alex Sm."]),
        (("<b>", "O’Neil"), ["Alex b.", "Alex O."]),
    ],
)
async def test_namesakes_in_a_group_are_told_apart(world, group, last_names, shown):
    assert await names_in(group, people(world, *last_names)) == shown


async def test_nothing_of_a_last_name_is_stored_without_a_clash(world, group):
    smith, jones = people(world, "Smith", "Jones")
    await names_in(group, [smith])
    await names_in(await world.group(), [jones])
    for user in (smith, jones):
        await world.private(user).send("/daily")
        await world.private(user).tap("⬇️")
    assert [player.tag for player in world.rows(Player)] == ["", ""]
    assert await names_in(group, [smith, jones]) == ["Alex S.", "Alex J."]
    stored = str(world.rows(Player))
    assert "Smi" not in stored and "Jon" not in stored
    assert "Up to 3 letters of your last name" in await group.send("/privacy")


async def test_a_tag_follows_a_change_of_name(world, group):
    smith, jones = users = people(world, "Smith", "Jones")
    await names_in(group, users)
    jones.last_name = "Brown"
    assert await names_in(group, users) == ["Alex S.", "Alex B."]
    smith.first_name = "Sasha"
    assert (await names_in(group, users))[0] == "Sasha"
    assert world.rows(Player, name="Sasha")[0].tag == ""


async def test_a_long_name_gives_way_to_its_tag(world, group):
    users = people(world, "Smith", "Jones", name="Maximiliana")
    await names_in(group, users)
    await deal(group)
    await group.tap("⬇️", by=users[1])
    await group.tap("⬇️", by=users[1])
    assert group.board.text.endswith("a J.")


async def test_namesakes_who_meet_only_in_a_forwarded_race_are_told_apart(world, app, chat):
    smith, jones = people(world, "Smith", "Jones")
    await chat.send("/race easy")
    on_buttons = await chat.follow_link("on buttons", by=smith)
    token = chat.button("on buttons")[1]["url"].partition("=")[2]
    page = await app.open(jones, token, is_ready=True)
    await page.slide("D")
    await on_buttons.solve()
    assert "🥇 Alex S." in chat.messages[0].text
    assert [player.tag for player in world.rows(Player, name="Alex")] == ["S.", "J."]


async def test_an_admin_can_name_a_member_as_the_bot_shows_them(world, group):
    await names_in(group, people(world, "Smith", "Jones"))
    assert "Alex J. is barred" in await group.send("/bar alex j.")


async def test_a_card_shows_a_new_tag_and_a_tag_goes_with_its_reason(world, group):
    smith, jones = people(world, "Smith", "Jones")
    await group.send("/daily", by=smith)
    card = group.last
    await (await group.follow_link(by=smith)).solve()
    for user in (jones, smith):
        await group.send("/help", by=user)
    assert "🥇 Alex S. ·" in card.text
    await world.private(jones).send("/forgetme")
    await world.private(jones).tap("Delete")
    assert await names_in(group, [smith]) == ["Alex"]
