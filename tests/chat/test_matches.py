import asyncio

import pytest

from storage.schema import Contest, Deal, Game
from tests.support import photos


def rows(message):
    return message.text.rpartition("\n\n")[2].splitlines()


async def join(group, *users):
    return [await group.follow_link("Join", by=user) for user in users]


async def next_boards(*rooms):
    """Wait until each has a board that is being played."""
    telegram = rooms[0].telegram
    await telegram.until(lambda: all(r.boards and "⬇️" in str(r.board.labels) for r in rooms), 200)
    await asyncio.sleep(0.1)


@pytest.mark.slow
async def test_a_match_runs_from_its_countdown_to_its_podium_through_restarts(world, group):
    await group.send("/race 3 rounds easy 12:03")
    scoreboard = group.last
    assert scoreboard.text.startswith(
        "🏁 Match of 3 rounds · 3×3 · easy\nFastest wins · starts at 12:03"
    )
    owl, bear, hare = await join(group, world.owl, world.bear, world.hare)
    assert "Your board will come here.\nStart: at 12:03" in owl.last.text and not world.rows(Game)
    await world.restart(down_for=20)
    await asyncio.sleep(100)
    assert "Joined: 3" in scoreboard.text
    assert group.last.text == "🏁 Get ready!\nStart: at 12:03 UTC\nOwl, Bear, Hare"
    assert hare.last.text.startswith("🏁 Get ready!")
    for number, order in enumerate([(owl, bear), (bear, owl), (bear, owl)], 1):
        await next_boards(owl, bear)
        assert owl.pictured == bear.pictured
        for room in order:
            await room.solve()
        await asyncio.sleep(30 if number == 1 else 5)  # only the first waits for Hare
        if number == 1:
            assert group.last.text.startswith("🏁 Round 2 of 3")
            assert sum(bool(message.file) for message in group.messages) == 1
            assert rows(group.last) == ["The match so far", "🥇 Owl · 10", "🥈 Bear · 0"]
            assert "In the match: 1 of 2 so far\nNext round" in owl.board.text
            await world.restart(down_for=5)
    assert group.last.text.startswith("🏆 The match is over")
    assert rows(group.last) == ["🥇 Bear · 20", "🥈 Owl · 10"]
    assert "In the match: 2 of 2\n🏆 Bear won the match" in owl.board.text
    assert len({deal.board for deal in world.rows(Deal)}) == 3
    assert [board.text[:8] for board in hare.boards] == ["Practice"]
    await group.tap("Rematch")
    assert group.last.text.startswith("🏁 Match of 3 rounds")
    assert "🥇 Bear · 20\n🥈 Owl · 10" in await group.send("/top")


async def test_a_round_waits_for_whoever_is_playing_until_time_is_up(world, group):
    await group.send("/race in 1m 3m easy")
    owl, bear = await join(group, world.owl, world.bear)
    await next_boards(owl, bear)
    await bear.tap("⬇️")
    await owl.solve()
    await asyncio.sleep(150)
    assert not world.rows(Contest)[0].is_closed
    await asyncio.sleep(35)
    assert group.last.text.startswith("🏁 The race is over")
    assert rows(group.last)[0].endswith("+10")


async def test_any_link_of_a_match_lets_a_latecomer_into_the_round_at_hand(world, group):
    await group.send("/race 2 rounds in 1m easy reef")
    url = group.button("Join")[1]["url"]
    (owl,) = await join(group, world.owl)
    await next_boards(owl)
    await owl.solve()
    await next_boards(owl)
    await asyncio.sleep(5)
    world.telegram.open_link(world.bear, url)
    await next_boards(bear := world.private(world.bear))
    assert bear.deal == owl.deal and bear.deal.picture_name == "reef"
    assert bear.game.started_at - owl.game.started_at >= 5000


async def test_races_go_on_until_a_match_begins_and_it_can_be_left_or_called_off(world, group):
    await group.send("/race 2 rounds 18:00 Tokyo", by=world.owl)
    assert world.rows(Contest)[0].opens_at == pytest.approx(
        world.clock() + 21 * 3600_000, abs=20_000
    )
    bear, hare = await join(group, world.bear, world.hare)
    await hare.tap("Leave")
    assert hare.last.text == "You’ve left the match."
    assert "A match is already on here" in await group.send("/race in 5m")
    assert (await group.send("/race")).startswith("🏁 Race")
    assert "Only whoever started" in await group.send("/stop match", by=world.bear)
    assert await group.send("/stop match", by=world.owl) == "The match has been called off."
    assert bear.last.text == "The match has been called off." != hare.last.text
    assert [race.is_closed for race in world.rows(Contest)] == [True, False]
    assert await group.send("/stop match") == "No match is set up here."


async def test_a_match_that_nobody_plays_ends_with_its_first_round(world, group):
    photo = world.telegram.send_photo(world.owl, group.chat, photos.square())
    await group.send("/race 5 rounds 1m", reply_to=photo)
    await asyncio.sleep(190)
    assert group.last.text == "🏆 The match is over\n\nNobody finished."
    assert [deal.picture_name for deal in world.rows(Deal)] == [None]


async def test_its_words_are_read_in_each_language_and_bad_ones_are_named(world, chat):
    for words, wait, minutes in [
        ("3 раунда через 10 минут", 10, 10),
        ("3轮 5分钟 1小时后", 60, 5),
        ("5m in an hour 4 3 rounds", 60, 5),
    ]:
        await chat.send(f"/race {words}")
        race = world.rows(Contest)[-1]
        assert (round((race.opens_at - world.clock()) / 60_000), race.minutes) == (wait, minutes)
        await chat.send("/stop match")
    for words, answer in {
        "11 rounds": "can’t have “11 rounds”. Choose from 1 to 10",
        "in 30s": "can’t start “in 30s”",
        "45 seconds": "can’t last “45 seconds”",
        "0 rounds": "can’t have “0 rounds”",
        "in 25h": "can’t start “in 25h”",
        "18:61": "“18:61” isn’t a time",
        "18:00 in 5m": "time of day or a delay",
        "Paris": "Europe/Paris is a time zone",
    }.items():
        assert answer in await chat.send(f"/race {words}")
