import asyncio

import pytest

from storage.schema import Deal, Game
from tests.support.pixels import difference
from tests.support.telegram import faults
from tests.support.world import Room


def standings(message):
    return message.text.partition("\n\n")[2].splitlines()


async def test_three_players_race_on_one_deal_each_against_their_own_clock(world, group):
    await group.send("/race easy reef 30m")
    scoreboard = group.last
    assert "ends at 12:30 UTC" in scoreboard.text
    (countdown,) = [each for each in scoreboard.content.entities if each["type"] == "date_time"]
    assert (countdown["unix_time"], countdown["date_time_format"]) == (
        scoreboard.at // 1000 + 1800,
        "r",
    )
    owl = await group.follow_link(by=world.owl)
    assert difference(scoreboard.file.data, owl.square) < 2
    assert owl.board.file.kind == "photo"
    dealt = owl.pictured
    moves = await owl.solve(pause=1)
    await asyncio.sleep(300)
    bear, hare = [await group.follow_link(by=player) for player in (world.bear, world.hare)]
    assert bear.pictured == hare.pictured == dealt
    await bear.solve(pause=0.2)
    await group.wait()
    assert standings(scoreboard) == [
        f"🥇 Bear · {2.2 + 0.2 * (moves - 1):.1f}s · {moves} moves".replace(".0s", "s"),
        f"🥈 Owl · {1.1 + moves - 1:.1f}s · {moves} moves",
        "Playing now: 1",
    ]
    assert "Place 1 of 2" in bear.board.text


async def test_equal_times_are_ranked_by_moves(world, group):
    await group.send("/race easy")
    for player, detour in ((world.owl, ["⬇️", "⬆️"]), (world.bear, [])):
        room = await group.follow_link(by=player)
        for label in detour:
            room.press(label)
        await asyncio.sleep(0.001)
        await room.solve(pause=0)
    await group.wait()
    assert [line.split(" · ")[:2] for line in standings(group.last)] == [
        ["🥇 Bear", "1.1s"],
        ["🥈 Owl", "1.1s"],
    ]


async def test_a_clock_starts_only_when_its_board_has_arrived(world, group):
    await group.send("/race easy")
    world.telegram.inject(faults.flooded(40), on="sendPhoto")
    owl = await group.follow_link(by=world.owl)
    await asyncio.sleep(40)
    await owl.solve(pause=0)
    await owl.wait(3)
    assert " · 1.1s" in owl.board.text


async def test_the_deadline_survives_a_restart_and_late_finishers_are_unranked(world, group):
    await group.send("/race easy 4")
    scoreboard = group.last
    owl, bear = [await group.follow_link(by=player) for player in (world.owl, world.bear)]
    await owl.solve()
    await world.restart(down_for=300)
    await asyncio.sleep(270)
    assert group.last is scoreboard
    await asyncio.sleep(30)
    assert group.last.text.startswith("🏁 The race is over")
    assert [line[:5] for line in standings(group.last)] == ["🥇 Owl"]
    assert scoreboard not in group.messages
    assert owl.board.text.endswith("Place 1 of 1\n🥇 Owl won")
    assert bear.board.text.startswith("Practice")
    await owl.tap("Practise")
    assert owl.game.earns_nothing
    await bear.solve()
    assert "Unranked" in bear.board.text
    assert "Bear" not in scoreboard.text
    await group.tap("Rematch", by=world.bear)
    assert group.last.text.startswith("🏁 Race · 4×4 · easy\nFastest wins · ends at 12:20 UTC")
    assert await group.tap("Rematch") == "A race is already going here."


@pytest.mark.parametrize("ender", ["owl", "fox"])
@pytest.mark.slow
async def test_a_race_is_ended_by_its_starter_or_an_admin(world, group, ender):
    await group.send("/race", by=world.owl)
    assert await group.send("/race") == "A race is already going here."
    assert "Only whoever started" in await group.tap("End the race", by=world.bear)
    assert "Only whoever started" in await group.send("/stop", by=world.bear)
    await group.confirm("End the race", by=getattr(world, ender))
    await asyncio.sleep(700)
    assert sum("The race is over" in message.text for message in group.messages) == 1


async def test_board_brings_down_one_picture_and_points_to_the_scoreboard(group):
    await group.send("/race")
    await group.start_game()
    scoreboard, old_board = group.messages[1:]
    await group.send("/board")
    await group.wait(2)
    kept, board, pointer = group.messages[1:]
    assert kept is scoreboard and board is group.board is not old_board
    assert pointer.reply_to is scoreboard and pointer.file is None
    await group.send("/board race")
    await group.wait(2)
    assert group.messages[1:] == [board, group.last] and group.last.text == scoreboard.text
    assert "The race is over" in await group.send("/stop race")
    assert group.game.status == "playing"


async def test_bad_lengths_are_named(group):
    assert "can’t last “25h”" in await group.send("/race 25h")
    assert "can’t last “0m”" in await group.send("/race 0m")
    assert "ends at 14:0" in await group.send("/race 2 часа")


async def test_a_private_race_is_a_challenge_that_survives_forwarding(world, chat):
    await chat.send("/race easy")
    scoreboard = chat.last
    forwarded = world.telegram.forward(
        world.fox, world.telegram.private_chat(world.owl), scoreboard
    )
    owl = await chat.follow_link(by=world.owl, on=forwarded)
    await owl.solve()
    assert standings(scoreboard)[0].startswith("🥇 Owl")
    assert await chat.send("/race") == "A race is already going here."
    await chat.confirm("End the race")
    await chat.wait()
    assert "The race is over" in chat.last.text


async def test_a_contest_board_has_no_help_and_undo_costs_moves(world, group):
    await group.send("/race")
    owl = await group.follow_link(by=world.owl)
    assert "💡" not in str(owl.board.labels)
    for verb in ("hint", "shuffle", "restart"):
        press = world.telegram.press(world.owl, owl.board, f"game:{owl.game.id}:{verb}")
        await owl.wait()
        assert press.answer.text.startswith("A race or the daily puzzle allows no")
    for typed in ("9", "1 1 77"):
        assert (await owl.send(typed)).startswith("A race or the daily puzzle allows no")
    await owl.tap("⬇️")
    assert await owl.tap("↩️") == "↩️ 9 ↑ · 2 moves\nHere an undo adds to your moves."


async def test_only_a_first_attempt_ranks(world, group):
    await group.send("/race easy")
    owl = await group.follow_link(by=world.owl)
    await owl.tap("⬇️")
    await group.follow_link(by=world.owl)
    await owl.wait()
    assert (len(owl.boards), owl.game.moves) == (1, 1)
    await owl.tap("⋯")
    await owl.tap("Give up")
    await owl.tap("lose my place")
    await owl.tap("Practise")
    await owl.solve()
    await group.wait()
    assert "Practice earns no points or place" in owl.board.text
    assert standings(group.last) == ["Nobody has finished yet."]


async def test_wrong_and_expired_links_get_a_friendly_answer(world, group):
    await group.send("/race")
    url = group.button("▶️")[1]["url"]
    token, owl = url.partition("start=")[2], world.private(world.owl)
    assert len(token) >= 24
    assert "doesn’t lead to a puzzle" in await owl.send(f"/start {token[:-1]}")
    assert "I shuffle a picture" in await owl.send("/start from_a_directory")
    await group.send("/stop")
    assert "has ended" in await owl.send(f"/start {token}")
    assert owl.last.labels == [["🧩 New game", "📅 Daily"]]


async def test_a_contest_board_leaves_the_ordinary_game_alone(world, chat, group):
    await chat.start_game("4")
    ordinary = chat.board
    await group.send("/race")
    await group.follow_link()
    race = chat.board
    await chat.tap("⬇️", on=ordinary)
    await chat.send("/newgame 5")
    await chat.tap("⬇️", on=race)
    await chat.send("/stop")
    assert chat.game.status == "playing"
    await chat.tap("lose my place")
    assert [game.status for game in world.rows(Game)] == ["stopped", "stopped", "playing"]
    assert chat.deal.size == 5


async def test_a_race_keeps_to_its_topic(world):
    forum = await world.group("forum")
    topic = Room(
        world, forum.chat, world.fox, world.telegram.open_topic(world.fox, forum.chat, "T")
    )
    await topic.send("/race easy 2m")
    await forum.send("/race")
    await (await topic.follow_link(by=world.owl)).solve()
    await asyncio.sleep(120)
    assert "The race is over" in topic.last.text
    assert "Owl" in topic.last.text
    assert "Nobody has finished yet" in forum.last.text


async def test_contests_and_the_table_survive_an_upgrade(world):
    group = await world.group("group")
    await group.send("/daily")
    await group.send("/race")
    owl = await group.follow_link(by=world.owl)
    upgraded = Room(world, world.telegram.upgrade(world.fox, group.chat), world.fox)
    await owl.solve()
    await upgraded.wait(3)
    assert sorted(message.text[:6] for message in upgraded.messages) == ["🏁 Race", "🧩 Dail"]
    await upgraded.tap("End the race")
    await upgraded.wait()
    assert "🥇 Owl" in upgraded.last.text
    assert "🥇 Owl · 10" in await upgraded.send("/top")


@pytest.mark.slow
async def test_two_hundred_racers_fit_the_flood_limit_and_a_caption(world, group):
    await group.send("/race easy")
    scoreboard, telegram = group.last, world.telegram
    racers = [world.private(telegram.add_user("🐾" * 64)) for _ in range(200)]
    for racer in racers:
        telegram.open_link(racer.user, scoreboard.button("▶️ Play on my own board")["url"])
    await asyncio.sleep(2)
    path = racers[0].solution
    last_move = racers[0].position.play(path[:-1])
    with world.database.transaction(writes=True) as tx:  # spares two thousand taps
        for row in (*tx.all(Deal), *tx.all(Game)):
            tx.change(row, board=str(last_move))
    for racer in racers:
        racer.press("⬆️")
        await asyncio.sleep(0.4)
    await group.wait(2)
    assert standings(scoreboard)[-1] == "and 180 more"
    assert not telegram.throttled


async def test_a_crowded_board_suggests_a_race_once(world, group):
    await group.start_game()
    down = group.button("⬇️")
    for _ in range(8):
        world.telegram.tap(world.telegram.add_user("Mole"), *down)
    await group.wait(2)
    assert [message.labels for message in group.messages if "Crowded" in message.text] == [
        [["🏁 Race"]]
    ]
