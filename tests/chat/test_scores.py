import asyncio

import pytest

from tests.support.world import NEAR_THE_END

THREE_TO_GO = "1 2 3 / 4 5 6 / _ 7 8 / 9"


async def table(room, period=None):
    await room.send("/top")
    if period:
        await room.tap(period)
    rows = room.last.text.split("\n\n")[1].splitlines()
    return [row for row in rows if not row.endswith(": no points yet")]


async def win(room, words="", by=None, seconds=1):
    await room.start_game(words, by, position=NEAR_THE_END)
    room.press(8, by)
    await asyncio.sleep(seconds)
    await room.tap(9, by)


async def test_the_table_covers_today_this_week_and_all_time(world, group):
    assert await table(group) == ["No points yet."]
    await win(group, "hard", by=world.bear)
    await world.skip_days(7)
    await win(group, by=world.owl)
    await world.skip_days(1)
    await win(group, by=world.hare)
    await win(world.private(world.fox))
    assert await table(group, "Today") == ["🥇 Hare · 10"]
    assert sorted(await table(group)) == ["🥇 Hare · 10", "🥇 Owl · 10"]
    assert (await table(group, "All time"))[0] == "🥇 Bear · 20"
    assert "A solve earns" in group.last.text


async def test_easy_boards_hints_and_repeats_earn_nothing(chat):
    await win(chat, "easy")
    await chat.start_game(position=NEAR_THE_END)
    await chat.confirm("💡")
    await chat.solve()
    await chat.start_game(position=NEAR_THE_END)
    for label in (7, "⋯", "Restart", "Start over"):
        await chat.tap(label)
    await chat.solve()
    assert await table(chat) == ["No points yet."]
    assert "3 solves" in await chat.send("/stats")


async def test_going_to_and_fro_neither_earns_a_move_nor_steals_one(world, group):
    await group.start_game("hard", position=THREE_TO_GO)
    for tile, player in [
        (7, "owl"),
        (7, "owl"),
        (7, "fox"),
        (7, "owl"),
        (7, "owl"),
        (8, "bear"),
        (9, "fox"),
    ]:
        await group.tap(tile, by=getattr(world, player))
    assert "Owl: 4 · Fox: 2 (+13) · Bear: 1 (+7)" in group.board.text
    assert await table(group) == ["🥇 Fox · 13", "🥈 Bear · 7"]


async def test_a_win_delivered_twice_counts_once(world, chat):
    await win(chat)
    world.telegram.deliver_again()
    await chat.wait()
    assert await table(chat) == ["🥇 Fox · 10"]


@pytest.mark.slow
async def test_stats_keep_bests_and_trimmed_averages(chat):
    await chat.send("/settings")
    await chat.tap("Shuffle animation")
    for seconds in (50, 2, 3, 4, 5, 6, 7, 8, 9, 10, 20, 30):
        await win(chat, seconds=seconds)
    assert (await chat.send("/stats")).split("\n\n")[1].splitlines() == [
        "3×3 medium · 12 solves",
        "⭐ Par reached",
        "Fastest: 2s",
        "Average of last 5: 13s",
        "Average of last 12: 10.2s",
    ]


async def test_records_come_only_from_clean_solo_games(world, chat, group):
    await chat.start_game(position=NEAR_THE_END)
    for label in (7, "↩️", 8, 9):
        await chat.tap(label)
    await group.start_game(position=NEAR_THE_END)
    await group.tap(8, by=world.owl)
    await group.tap(9)
    assert "Best" not in await chat.send("/stats")
    await chat.start_game(position=NEAR_THE_END)
    await chat.send("8 9")
    stats = await chat.send("/stats")
    assert "3 solves\n⭐ Par reached" in stats
    assert "Fastest" not in stats


async def test_undoing_someones_moves_to_make_them_again_takes_no_points(world, group):
    await group.start_game("hard", position=THREE_TO_GO)
    await group.tap(8, by=world.owl)
    for label in ("↩️", 8, 9):
        await group.tap(label)
    assert await table(group) == ["🥇 Owl · 13", "🥈 Fox · 7"]


async def test_taps_that_waited_out_downtime_set_no_time(world, chat):
    await chat.start_game(position=NEAR_THE_END)
    await world.stop()
    await chat.solve(pause=1)
    await world.start()
    assert "Fastest" not in await chat.send("/stats")
    assert "⭐ Par reached" in chat.last.text
