"""A long table shows about twenty rows a page, and always the row of the player who asked."""

import asyncio
import re

import pytest

from storage.schema import Chat, Contest, Entrant, Player, Total
from tests.support.crowds import crowd, finish_all


def listed(message):
    """Return the number in each player's name that a message shows, in order."""
    return [int(number) for number in re.findall(r"(?m)^\S+ \D+(\d+) ·", message.text)]


def span(first, last):
    return list(range(first, last + 1))


async def test_a_group_of_twelve_is_all_on_the_dailys_card(world, group):
    users = crowd(world, group, 12)
    await group.send("/daily")
    card = group.last
    finish_all(world, group, users)
    await group.send("/daily")
    assert listed(card) == span(1, 12) and "more" not in card.text and len(card.labels) == 1


async def test_a_long_card_turns_its_pages_shows_the_asker_and_turns_back(world, group):
    users = crowd(world, group, 45)
    await group.send("/daily")
    card = group.last
    finish_all(world, group, users)
    await group.send("/daily", by=users[29])
    assert listed(card) == [*span(1, 20), 30] and card.text.endswith("and 24 more")
    assert card.labels[0] == ["▶️"]
    world.telegram.tap(users[2], card, "▶️")
    await group.wait(2)
    assert listed(card) == [3, *span(21, 40)] and card.labels[0] == ["◀️", "▶️"]
    world.telegram.tap(users[42], card, "▶️")
    await group.wait(2)
    assert listed(card) == span(41, 45) and "more" not in card.text
    await asyncio.sleep(65)
    assert listed(card) == [*span(1, 20), 43]


async def test_rows_that_do_not_fit_a_caption_go_to_the_next_page(world, group):
    users = crowd(world, group, 30, name="liliiliilli{}")
    await group.send("/settings")
    await group.choose_language("Русский")
    await group.send("/race")
    finish_all(world, group, users)
    await group.send("/stop race")
    await group.wait(2)
    result = group.last
    first = listed(result)
    world.telegram.tap(world.fox, result, "▶️")
    await group.wait(2)
    assert 15 < len(first) < 20 and first + listed(result) == span(1, 30)


async def test_the_pages_of_top_list_everyone_once_though_many_are_level(world, group):
    users = crowd(world, group, 45)
    with world.database.transaction(writes=True) as tx:
        chat = tx.find(Chat, telegram_id=group.chat.id)
        for index, user in enumerate(users):
            owner = {"chat_id": chat.id, "player_id": tx.find(Player, telegram_id=user.id).id}
            tx.add(Total(**owner, period="all", points=9 - index // 15, expires_at=None))
    await group.send("/top all")
    table, seen = group.last, []
    for _ in range(2):
        seen += listed(table)
        await group.tap("▶️", on=table)
    assert sorted(seen + listed(table)) == span(1, 45) and table.labels[0] == ["◀️"]
    await group.tap("◀️", by=users[0], on=table)
    assert listed(table) == [1, *seen[20:]]


async def test_a_matchs_result_has_pages_too(world, group):
    users = crowd(world, group, 25)
    await group.send("/race 2 rounds in 1m")
    await asyncio.sleep(60)
    with world.database.transaction(writes=True) as tx:
        for place, user in enumerate(users, 1):
            player, match_id = tx.find(Player, telegram_id=user.id), tx.find(Contest).match_id
            totals = {"points": 99 - place, "finishes": 1}
            tx.add(Entrant(match_id=match_id, player_id=player.id, front_end=None, **totals))
    await group.send("/stop match")
    podium = group.last
    assert listed(podium) == span(1, 20) and podium.text.endswith("and 5 more")
    await group.tap("▶️", by=users[4], on=podium)
    assert listed(podium) == [5, *span(21, 25)]


@pytest.mark.parametrize("start", [1001, -1])
async def test_a_forged_page_is_refused(world, group, start):
    users = crowd(world, group, 25)
    await group.send("/daily")
    card = group.last
    finish_all(world, group, users)
    await group.send("/daily")
    press = world.telegram.press(world.fox, card, f"scoreboard_page:1:{start}")
    await group.wait()
    assert press.answer.text == "That button no longer works."
