"""Publishing the bot's menus and description, within Telegram's limits."""

import asyncio
from dataclasses import replace

import pytest

from bot.chat.routes import COMMANDS
from bot.texts.language import languages
from storage.schema import Job, ProfilePart
from tests.support.telegram import faults
from tests.support.world import Room

pytestmark = pytest.mark.first_start

METHODS = ("setMyCommands", "deleteMyCommands", "setMyDescription", "setMyShortDescription")
# Each language has three menus and two descriptions.
PARTS = 5 * len(languages())


def calls(world):
    return [call for call in world.telegram.calls if call.method in METHODS]


async def start_afresh(world):
    """Restart the bot as if it had never published its profile."""
    await world.stop()
    with world.database.transaction(writes=True) as tx:
        tx.remove(ProfilePart, bot=world.telegram.bot.id)
    world.telegram.calls.clear()
    await world.start()


async def choose_russian(room):
    await room.send("/settings")
    await room.choose_language("Русский")


def is_russian(world, room, user):
    return not world.telegram.menu(user, room.chat)[0]["description"].isascii()


async def test_a_start_sends_only_what_has_changed(world, monkeypatch):
    assert len(calls(world)) == PARTS
    await world.restart()
    assert len(calls(world)) == PARTS
    # This command is listed only in the menu of private chats.
    monkeypatch.setitem(COMMANDS, "privacy", replace(COMMANDS["privacy"], description="Race"))
    await world.restart()
    assert len(calls(world)) == PARTS + len(languages())


async def test_another_bots_token_publishes_everything(world):
    world.telegram.bot = replace(world.telegram.bot, id=world.telegram.bot.id + 1)
    world.telegram.revoke_token()
    await world.restart()
    assert len(calls(world)) == 2 * PARTS


@pytest.mark.parametrize("method", ["setMyCommands", "setMyDescription", "setMyShortDescription"])
@pytest.mark.slow
async def test_a_wait_outlasts_restarts_and_holds_up_no_game(world, chat, method):
    world.telegram.inject(faults.flooded(490), on=method)
    await start_afresh(world)
    refused = calls(world)[-1]
    await world.restart(down_for=5)
    await chat.start_game()
    await chat.solve()
    await choose_russian(chat)
    assert calls(world)[-1] is refused and refused.status == 429
    await asyncio.sleep(490)
    assert min(call.at for call in calls(world) if call.at > refused.at) >= refused.at + 490_000
    # One call was refused, and one set the chat's own menu. No other was made twice.
    assert len(calls(world)) == PARTS + 2 and is_russian(world, chat, world.fox)


async def test_a_groups_menus_are_set_however_often_telegram_asks_for_a_wait(world, group):
    flood = world.telegram.inject(faults.flooded(490), on="setMyCommands", times=6)
    await choose_russian(group)
    for waits in range(1, 7):
        assert flood.hits == waits
        await world.skip_days(460 / 86_400)
    assert is_russian(world, group, world.fox) and is_russian(world, group, world.owl)


async def test_an_outage_of_any_length_only_delays_the_profile(world):
    world.telegram.inject(faults.BAD_GATEWAY, on="setMyDescription", times=8)
    await start_afresh(world)
    await asyncio.sleep(200)
    assert len(world.rows(ProfilePart)) == PARTS and len(calls(world)) == PARTS + 8


async def test_a_refused_part_is_left_for_the_next_start_and_stops_no_other(world):
    world.telegram.inject(faults.refused("BOT_DESC_INVALID"), on="setMyDescription")
    await start_afresh(world)
    assert len(calls(world)) == PARTS and not world.rows(Job, kind="profile")
    await world.restart()
    assert [call.method for call in calls(world)[PARTS:]] == ["setMyDescription"]


async def test_a_groups_own_menu_follows_it_into_a_supergroup(world):
    group = await world.group("group")
    await choose_russian(group)
    upgraded = Room(world, world.telegram.upgrade(world.fox, group.chat), world.fox)
    await upgraded.wait()
    assert is_russian(world, upgraded, world.owl)
