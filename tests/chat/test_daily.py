import asyncio
from zoneinfo import ZoneInfo

import pytest

from bot.puzzle import exact
from storage.schema import Contest, Deal
from tests.support import photos

# Virtual time begins on Monday 15 June 2026, at noon UTC.


async def solve_daily(room, detour=(), pause=0):
    await room.send("/daily")
    for label in detour:
        await room.tap(label)
    return await room.solve(pause=pause)


async def test_everyone_gets_one_hard_deal_whatever_happens_to_the_bot(world, chat, tmp_path):
    await chat.send("/daily")
    (tmp_path / "new.jpg").write_bytes(photos.square())
    await world.restart(images_dir=tmp_path)
    owl = world.private(world.owl)
    await owl.send("/start daily")
    assert owl.deal == chat.deal
    assert exact.distance(owl.pictured) >= 24
    await world.skip_days(1)
    await owl.send("/daily")
    assert owl.deal.board != chat.deal.board
    assert owl.deal.picture_name != chat.deal.picture_name


async def test_an_unfinished_attempt_is_resumed(chat):
    await chat.send("/daily")
    await chat.tap("⬇️")
    await chat.send("/daily")
    assert (len(chat.boards), chat.game.moves) == (1, 1)


async def test_the_result_has_a_place_a_streak_the_next_start_and_a_line_to_share(world, chat):
    await solve_daily(world.private(world.owl), detour=["⬇️", "⬆️"])
    await solve_daily(world.private(world.bear), pause=0.1)
    moves = await solve_daily(chat, pause=0.2)
    assert chat.board.text.splitlines()[2:] == [
        "Place 2 of 3 among everyone so far",
        "🔥 1 day in a row",
        "Next puzzle at 00:00 UTC",
    ]
    shared, link = chat.button("share")[1]["copy_text"]["text"].splitlines()
    assert shared.startswith(f"🧩 Daily puzzle, Jun 15 · {moves} moves · ")
    assert link.endswith("?start=daily")
    assert "Place 2 of 3" in await chat.send("/daily")


async def test_a_group_sees_only_its_own_players(world, chat, group):
    await solve_daily(chat)
    await solve_daily(world.private(world.hare))
    await group.send("/daily")
    scoreboard = group.last
    await (await group.follow_link(by=world.owl)).solve(pause=1)
    await group.wait()
    assert [line[:5] for line in scoreboard.text.splitlines()[3:]] == ["🥇 Fox", "🥈 Owl"]
    await world.skip_days(0.5)
    assert "Finished" in scoreboard.text
    await group.tap("Daily", on=scoreboard)
    assert "Jun 16" in group.last.text


async def test_a_streak_grows_by_the_day_and_a_gap_ends_it(world, chat):
    for gap, streak in ((1, "1 day"), (2, "2 days"), (0, "1 day")):
        await solve_daily(chat)
        assert f"🔥 {streak} in a row" in chat.board.text
        await world.skip_days(gap)


async def test_a_game_begun_just_before_local_midnight_counts_for_that_day(world, chat):
    await world.restart(timezone=ZoneInfo("Asia/Tokyo"))
    await world.skip_days((3 * 3600 - 90) / 86400)
    await chat.send("/daily")
    await asyncio.sleep(120)
    await chat.solve()
    assert "Place 1 of 1" in chat.board.text
    assert "The next puzzle is ready" in chat.board.text
    await solve_daily(chat)
    assert "2 days in a row" in chat.board.text
    assert [contest.day for contest in world.rows(Contest)] == ["2026-06-15", "2026-06-16"]


async def test_commands_follow_the_board_that_was_last_opened(chat):
    await chat.send("/start")
    await chat.start_game()
    await chat.send("/daily")
    await chat.tap("Play an easy one")
    await chat.send("9")
    assert (chat.game.contest_id, chat.game.moves) == (None, 1)


async def test_a_daily_begun_in_private_scores_for_the_scoreboard_that_resumes_it(
    world, chat, group
):
    await chat.send("/daily")
    await group.send("/daily")
    await (await group.follow_link()).solve()
    assert "🥇 Fox · 20" in await group.send("/top")


async def test_a_daily_left_for_days_no_longer_ranks(world, chat):
    await chat.send("/daily")
    await world.skip_days(2)
    await chat.solve()
    assert "Unranked" in chat.board.text
    assert "🔥" not in chat.board.text


async def test_a_forwarded_link_puts_a_stranger_on_that_days_scoreboard_only(world, group):
    await group.send("/daily")
    stranger = await group.follow_link(by=world.hare)
    await stranger.solve()
    await group.wait()
    assert "Hare" in group.last.text
    await world.skip_days(1)
    await solve_daily(stranger)
    assert "Hare" not in await group.send("/daily")


@pytest.mark.slow
async def test_the_daily_goes_through_the_gallery_before_it_repeats(world, chat):
    for _ in range(17):
        await chat.send("/daily")
        await world.skip_days(1)
    names = [deal.picture_name for deal in world.rows(Deal)]
    assert len(set(names[:16])) == 16 and names[16] == names[0]


async def test_past_dailies_are_practice_and_stats_keep_the_longest_streak(world, chat):
    for _ in range(2):
        await solve_daily(chat)
        await world.skip_days(1)
    first = world.rows(Deal)[0]
    await world.skip_days(1)
    await chat.send("/daily yesterday")
    await chat.solve()
    assert "Practice sets no records" in chat.board.text
    stats = await chat.send("/stats")
    assert "Longest streak: 2" in stats and "🔥" not in stats
    await chat.send("/daily 15.06.2026")
    assert (chat.deal.id, chat.game.earns_nothing) == (first.id, True)
    for day in ("2026-05-01", "2026-06-19"):
        assert "last 30 days" in await chat.send(f"/daily {day}")
