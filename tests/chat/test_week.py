"""A week in an office of twelve, on buttons alone, from Monday 15 June 2026."""

import asyncio
from collections import Counter

import pytest

pytestmark = pytest.mark.slow


async def play_daily(group, players):
    """Have three people ask for the daily, all the players solve it, and one look at the table."""
    for user in players[:3]:
        await group.send("/daily", by=user)
    for user in players:
        await (await group.follow_link("own board", by=user)).solve()
    await group.send("/top", by=players[0])


async def share_a_board(group, members):
    """Have everyone tap at once, and then solve the board in turns. One member looks away."""
    await group.start_game("easy", by=members[0])
    for user in members:
        group.press("⬇️", by=user)
    await group.wait(2)
    while group.game.status == "playing":
        up = next((each for each in members if f"👉 {each.first_name}" in group.board.text), None)
        if up is members[2]:
            await group.wait()
        else:
            await group.tap(group.next_tile, by=up or members[0])
    won = group.board
    for user, label in zip(members, ("Replay", "Solution", "Replay"), strict=False):
        await group.tap(label, by=user, on=won, pause=25)


async def race(group, members):
    await group.send("/race easy", by=members[0])
    for user in members:
        await (await group.follow_link("own board", by=user)).solve()
    await group.send("/board", by=members[1])
    await asyncio.sleep(600)


async def play_a_week(world, group, schedule):
    members = [world.fox, *(world.telegram.add_user(f"Mole {letter}") for letter in "ABCDEFGHIJK")]
    await group.send(f"/daily {schedule}")
    for day in range(15, 22):
        await world.skip_to(f"06-{day} 13:00")
        if day < 20:
            await play_daily(group, members if day == 16 else members[day % 3 :: 3])
        if day == 17:
            await share_a_board(group, members)
        if day == 19:
            await race(group, members)


async def test_a_week_of_play_makes_few_posts_and_rings_only_for_calls(world, group):
    await play_a_week(world, group, "weekdays 13:00")
    rung = Counter(call.content.text[:6] for call in group.ringing)
    assert rung == {"🧩 Dail": 5, "🏁 Race": 1, "Mole B": 1}
    assert len(group.posts) <= 25
    kept = [message.text for message in group.messages]
    assert len(kept) == 9, kept
    # Tuesday's card and the race's result each list all twelve.
    assert [text.count("\n", text.find("🥇")) >= 11 for text in (kept[2], kept[-1])] == [True] * 2
    assert not world.telegram.throttled
