"""The daily that posts itself. Virtual time begins on Monday 15 June 2026, at noon UTC."""

import asyncio
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from bot import app
from storage.schema import Chat, Job, Player, Slide
from tests.support.boards import deal, open_topic, shuttle, worst_lag
from tests.support.ports import PUBLIC_URL
from tests.support.telegram.flood import Window


def posts(room):
    """When each scoreboard or reminder was sent."""
    marks = ("🧩 Daily", "📅 Today")
    sent = (call for call in room.telegram.writes(room.chat) if call.method.startswith("send"))
    return [
        datetime.fromtimestamp(call.at / 1000, UTC).strftime("%d %H:%M")
        for call in sent
        if call.content and call.content.text.startswith(marks)
    ]


async def test_it_is_posted_with_yesterdays_leaders_and_pinned_in_place_of_the_last(world, group):
    world.telegram.promote_bot(world.fox, group.chat)
    assert "every day at 09:00 Europe/Berlin" in await group.send("/daily 09:00 berlin")
    await world.skip_to("06-16 07:00")
    first = group.last
    assert group.chat.pinned == {first.id}
    moves = await (await group.follow_link(by=world.owl)).solve()
    await world.skip_to("06-17 07:00")
    assert posts(group) == ["16 07:00", "17 07:00"]
    assert f"Yesterday, so far\n🥇 Owl · {moves} moves" in group.last.text
    assert "Finished · places so far" in first.text
    assert group.chat.pinned == {group.last.id}
    assert "Daily post: 09:00 Europe/Berlin" in await group.send("/settings")
    await group.tap("Daily: on")
    await world.skip_to("06-18 07:00")
    assert len(posts(group)) == 2 and not group.chat.pinned
    assert "so far" not in first.text


async def test_the_greeting_asks_an_admin_for_the_hour(world, group, caplog):
    assert await group.tap("⏰", by=world.owl) == "Only admins can do that here."
    assert await group.send("/daily 9am", by=world.owl) == "Only admins can do that here."
    await group.tap("⏰")
    assert group.last.text.startswith("At what hour") and not world.rows(Chat)[0].posts_daily
    await group.tap("12")
    assert "every day at 12:00 UTC" in group.last.text
    await world.skip_to("06-16 12:00")
    assert posts(group) == ["16 12:00"] and not group.chat.pinned
    assert "failed" not in caplog.text  # it has no right to pin, which is no fault
    assert await group.send("/daily off") == "I’ve stopped posting the daily."
    await world.skip_to("06-17 12:00")
    assert len(posts(group)) == 1


async def test_times_and_zones_are_read_as_people_type_them(chat):
    for words, shown in {
        "at 6:30 pm": "18:30 UTC",
        "12am New York": "00:00 America/New_York",
        "7:05": "07:05 America/New_York",
        "UTC+5:30": "07:05 UTC+05:30",
        "в 9:00 мск": "09:00 Europe/Moscow",
        "每天8点30北京": "08:30 Asia/Shanghai",
        "Asia/Tokyo 23:59": "23:59 Asia/Tokyo",
        "10:00 Берлин": "10:00 Europe/Berlin",
        "10:00 gmt-3": "10:00 UTC-03:00",
    }.items():
        assert f"every day at {shown}," in await chat.send(f"/daily {words}"), words
    assert "“24:00” isn’t a time" in await chat.send("/daily 24:00")
    assert "I don’t know “Mars/Olympus”" in await chat.send("/daily 9:00 Mars/Olympus")
    assert "“9:00” or “10:00”?" in await chat.send("/daily 9:00 10:00")
    assert "Either" in await chat.send("/daily off 9:00")


async def test_a_reminder_is_skipped_once_they_have_played(world, chat):
    await chat.send("/daily 18:00")
    await chat.send("/daily")
    await chat.solve()
    await world.skip_to("06-15 18:00")
    await world.skip_to("06-16 18:00")
    assert posts(chat) == ["16 18:00"] and "1 day in a row" in chat.last.text
    await chat.tap("▶️ Play")
    assert chat.board.text.startswith("📅 Daily")
    await chat.tap("Turn off")
    assert chat.messages[-2].text == "No more reminders." and not world.rows(Job, kind="daily")


async def test_it_fires_once_through_restarts_and_a_clock_that_steps_back(world, group):
    await group.send("/daily 12:05")
    await world.restart(down_for=400)
    await asyncio.sleep(10)
    await world.restart()
    world.step_clock_back(600)
    await asyncio.sleep(700)
    assert posts(group) == ["15 12:06"]
    world.step_clock_back(-600)
    await world.stop()
    await world.skip_to("06-19 11:00")  # the post that is late gives way to the one at hand
    await world.start()
    await world.skip_to("06-19 12:05")
    assert posts(group) == ["15 12:06", "19 12:05"]


async def test_two_workers_post_it_once(world, solvers):
    rooms = [await world.group() for _ in range(5)]
    for room in rooms:
        await room.send("/daily 12:02")
    await world.restart(webhook_url=PUBLIC_URL, port=0)
    second = asyncio.create_task(app.run(world.settings, world.clock, solvers=solvers))
    await asyncio.sleep(120)
    second.cancel()
    await asyncio.wait([second])
    assert [posts(room) for room in rooms] == [["15 12:02"]] * 5


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("2026-10-24 12:00", ["25 00:30", "26 01:30"]),  # 02:30 comes twice
        ("2027-03-27 12:00", ["28 01:30", "29 00:30"]),  # and not at all
    ],
)
async def test_summer_time_neither_doubles_nor_skips_it(world, chat, before, expected):
    await world.skip_to(before)
    await chat.send("/daily 02:30 Europe/Berlin")
    for hours in (12.48, 1, 23, 1):
        await world.skip_days(hours / 24)
        await asyncio.sleep(60)
    assert [post[:7] for post in posts(chat)] == [each[:7] for each in expected]


async def test_the_operators_zone_is_the_default_and_a_topic_is_kept_to(world):
    await world.restart(timezone=ZoneInfo("Asia/Tokyo"))
    topic = open_topic(await world.group("forum"), "Puzzles")
    assert "22:00 Asia/Tokyo" in await topic.send("/daily 22:00")
    await world.skip_to("06-15 13:00")
    assert topic.last.text.startswith("🧩 Daily puzzle, Jun 15")


@pytest.mark.slow
async def test_a_chat_that_blocks_the_bot_or_ignores_it_gets_no_more(world, chat, group):
    owl, lively = world.private(world.owl), await world.group()
    for room in (chat, owl, group, lively):
        await room.send("/daily 09:00")
    world.telegram.block(world.owl)
    await owl.wait()
    world.telegram.unblock(world.owl)
    for day in range(16, 31):
        await world.skip_to(f"06-{day} 09:00")
        if day == 20:
            await lively.follow_link(by=world.bear)
    assert [len(posts(room)) for room in (chat, owl, group, lively)] == [14, 0, 14, 15]
    assert len(world.rows(Job, kind="daily")) == 1


@pytest.mark.slow
async def test_a_crowd_that_is_due_together_goes_out_behind_live_play(world, chat):
    telegram, count = world.telegram, 300
    rooms = [world.private(telegram.add_user("Mole")) for _ in range(count)]
    with world.database.transaction(writes=True) as tx:  # spares as many commands
        for room in rooms:
            room.chat.bot_status = "member"
            tx.add(Player(telegram_id=room.user.id, name="Mole"))
            row = Chat(telegram_id=room.user.id, is_group=False, detected_language="en")
            row = tx.change(tx.add(row), posts_daily=True, daily_minute=721, used_at=world.clock())
            tx.add(Job(kind="daily", subject=row.id, due_at=world.clock() + 60_000))
    telegram.limit = Window(30, 1)
    await deal(chat)
    await asyncio.sleep(45)
    await shuttle(chat, 20 + count // 20, every=0.7)
    await asyncio.sleep(10)
    assert all(len(room.messages) == 1 for room in rooms)
    assert worst_lag(chat, world.rows(Slide)) <= 1.5 and not telegram.throttled
