"""Neither a clock change nor downtime costs a chat a daily post or a champion.

Each test begins at noon on Monday 15 June 2026.
"""

import asyncio
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo, available_timezones

import pytest

from bot import play
from bot.base.clock import DAY, HOUR, MINUTE, SECOND
from bot.play import calendar
from bot.play.changes import DailyDue
from storage.schema import Chat, Job, Total
from tests.play.test_points import TO_END_OF_WEEK, champions, win_alone

# These zones change their clocks in unusual ways: at or just before midnight, by half an hour, or
# in the southern hemisphere's seasons.
ODD_ZONES = ("America/Nuuk", "America/Havana", "America/Santiago", "Australia/Lord_Howe")


def clock_changes(zone):
    """Return each day of 2027 on which a zone's clocks change between noon and the next noon."""
    noons = [datetime(2027, 1, 1, 12, tzinfo=zone) + timedelta(days) for days in range(365)]
    return [noon.date() for noon in noons if noon.utcoffset() != (noon + timedelta(1)).utcoffset()]


def days_posted(engine, operator, zone, minute, first_day, count):
    """Run `count` of a chat's daily jobs on time, and return the local day of each post."""
    days = []
    with engine.database.transaction(writes=True) as tx:
        now = calendar.moment_of(first_day, minute, zone)
        chat = tx.change(tx.find(Chat), daily_minute=minute, zone=zone.key, used_at=now)
        for _ in range(count):
            before = len(tx.changes)
            play.post_daily(replace(engine.context(tx), now=now + SECOND, zone=operator), chat.id)
            if any(isinstance(change, DailyDue) for change in tx.changes[before:]):
                days.append(calendar.day_of(now, zone))
            now = tx.find(Job, kind="daily").due_at
    return days


async def test_7pm_in_new_york_is_posted_as_summer_time_begins(engine, alone):
    await alone(play.set_daily)
    days = days_posted(engine, UTC, ZoneInfo("America/New_York"), 19 * 60, date(2027, 3, 12), 3)
    assert [day.day for day in days] == [12, 13, 14]


@pytest.mark.parametrize("seed", range(3))
async def test_a_chat_gets_one_post_on_each_of_its_days(engine, alone, seed):
    await alone(play.set_daily)
    rng, names = Random(seed), sorted(available_timezones())
    for name in (*ODD_ZONES, *rng.sample(names, 15)):
        zone, operator = ZoneInfo(name), ZoneInfo(rng.choice(names))
        for change in clock_changes(zone) + clock_changes(operator):
            first = change - timedelta(2)
            # Try posting times near the operator's midnight and the chat's, where a day is most
            # easily skipped or repeated.
            midnight = datetime.fromtimestamp(calendar.moment_of(first, 0, operator) / SECOND, zone)
            near = midnight.hour * 60 + midnight.minute + rng.randrange(-60, 60)
            for minute in (near % 1440, rng.randrange(-60, 0) % 1440, rng.randrange(1440)):
                days = days_posted(engine, operator, zone, minute, first, 6)
                assert days == [first + timedelta(each) for each in range(6)], (operator, minute)


async def go_down_for(engine, milliseconds):
    """Let time pass with no job running, and then prune before any other job can run."""
    await asyncio.sleep(milliseconds / SECOND)
    while await engine.transact(play.prune):
        pass


@pytest.mark.parametrize("days", [7, 20, 200])
async def test_downtime_skips_no_champion(engine, fox, owl, db, wait, days):
    await win_alone(fox, level="hard")
    await wait(TO_END_OF_WEEK + MINUTE)
    await win_alone(owl)
    await go_down_for(engine, (days + 1) * DAY)
    await wait(10 * DAY)
    assert champions(db) == [("2026-06", "Fox"), ("2026-W25", "Fox"), ("2026-W26", "Owl")]


async def test_a_champion_after_downtime_has_the_points_for_places(
    engine, fox, owl, bear, db, wait
):
    daily = await fox.open_daily()
    await owl.solve(daily)
    await fox.solve(daily, moves=4)
    await bear.dabble(daily)
    await go_down_for(engine, 100 * DAY)
    await wait(HOUR)
    assert champions(db) == [("2026-06", "Owl"), ("2026-W25", "Owl")]
    assert db.points() == {"Owl": 40, "Fox": 30}
    await go_down_for(engine, 40 * DAY)
    assert {total.period for total in db.rows(Total)} == {"all", "2026-06", "2026-W25"}


async def test_a_struck_champion_has_no_successor(admin, fox, owl, db, wait):
    await win_alone(fox, level="hard")
    await win_alone(owl)
    await wait(TO_END_OF_WEEK + DAY)
    await admin(play.strike_scores, fox.user_id)
    await win_alone(owl)
    await wait(7 * DAY)
    assert champions(db) == [("2026-W26", "Owl")]
