"""Days of the week in /daily and /race. Virtual time begins on Monday 15 June 2026, at noon UTC."""

import asyncio
from datetime import UTC, datetime

import pytest

from storage.schema import Chat, Contest

DAYS = {
    "weekdays": "Mon–Fri",
    "mon-fri": "Mon–Fri",
    "Mon – Fri": "Mon–Fri",
    "from monday to friday": "Mon–Fri",
    "on weekends": "Sat, Sun",
    "mon, wed and fri": "Mon, Wed, Fri",
    "mon-wed-fri": "Mon, Wed, Fri",
    "tue/sat": "Tue, Sat",
    "по пятницам": "Fri",
    "tue,thu": "Tue, Thu",
    "every friday": "Fri",
    "sun-thu": "Sun–Thu",
    "по будням": "Mon–Fri",
    "с понедельника по четверг": "Mon–Thu",
    "пн-пт": "Mon–Fri",
    "工作日": "Mon–Fri",
    "周一至周六": "Mon–Sat",
    "every day at": "every day",
}
STARTS = {
    "friday 16:00": "Fri 19 16:00",
    "16:00 on Friday": "Fri 19 16:00",
    "4 fri 4pm Berlin": "Fri 19 14:00",
    "monday 13:00": "Mon 15 13:00",
    "monday 11:00": "Mon 22 11:00",
    "tomorrow at 13": "Tue 16 13:00",
    "today 13:00": "Mon 15 13:00",
    "tuesday 01:00 Auckland": "Mon 15 13:00",
    "в пятницу в 16:00": "Fri 19 16:00",
    "周五下午4点": "Fri 19 16:00",
}
REFUSED = {
    "/race friday": "Give a time of day too",
    "/race friday in 10m": "Give a time of day too",
    "/race weekdays 16:00": "Name one day",
    "/race tomorrow friday 16:00": "Name one day",
    "/race today 9:00": "09:00 UTC has passed today",
    "/race next friday 16:00": "I don’t know “next”",
    "/daily friday": "/daily 2026-06-12",
    "/daily weekends off": "name the ones to keep",
    "/daily except weekends": "name the ones to keep",
    "/race every friday 16:00": "A race starts once",
    "/race fridays 16:00": "A race starts once",
    "/race 每周五 16:00": "A race starts once",
}


def days_posted(room):
    return [f"{datetime.fromtimestamp(call.at / 1000, UTC):%a %d}" for call in room.ringing]


async def test_the_days_of_the_daily_post_are_read_as_people_type_them(chat):
    for words, shown in DAYS.items():
        assert f"remind you {shown} at 09:00 UTC" in await chat.send(f"/daily {words} 9:00"), words


async def test_a_race_can_start_on_a_named_day(world, chat):
    for words, start in STARTS.items():
        await chat.send(f"/race {words}")
        opens_at = datetime.fromtimestamp(world.rows(Contest)[-1].opens_at / 1000, UTC)
        assert f"{opens_at:%a %d %H:%M}" == start, words
        await chat.send("/stop match")
    assert "🕒 16:00 UTC · Fri, Jun 19" in await chat.send("/race friday 16:00")


async def test_a_day_that_cannot_be_meant_is_refused_with_its_cause(world, chat):
    for command, cause in REFUSED.items():
        assert cause in await chat.send(command), command
    assert not world.rows(Contest) and not world.rows(Chat)[0].posts_daily


async def test_the_weekend_is_skipped_by_the_chats_own_clocks(world, group):
    await group.send("/daily weekdays 08:00 Auckland")
    for day in range(15, 23):
        await world.skip_to(f"06-{day} 20:00")
    assert days_posted(group) == ["Mon 15", "Tue 16", "Wed 17", "Thu 18", "Sun 21", "Mon 22"]


async def test_mondays_post_has_fridays_winners(world, group):
    await world.skip_to("06-19 08:00")
    await group.send("/daily mon-fri 09:00")
    await world.skip_to("06-19 09:00")
    await (await group.follow_link(by=world.owl)).solve()
    await world.skip_to("06-22 09:00")
    assert "Jun 19\n🥇 Owl" in group.last.text


async def test_a_post_that_downtime_has_missed_is_not_made_on_a_day_off(world, group):
    await world.skip_to("06-19 08:00")
    await group.send("/daily mon-fri 09:00")
    await world.stop()
    await world.skip_to("06-20 10:00")
    await world.start()
    await asyncio.sleep(30)
    await world.skip_to("06-22 09:00")
    assert days_posted(group) == ["Mon 22"]


@pytest.mark.parametrize(("is_played", "posts"), [(True, 4), (False, 2)])
async def test_a_weekly_post_goes_on_for_as_long_as_it_is_played(world, group, is_played, posts):
    await group.send("/daily fridays 09:00")
    for day in ("06-19", "06-26", "07-03", "07-10"):
        await world.skip_to(f"{day} 09:00")
        if is_played:
            await group.follow_link(by=world.owl)
    assert len(days_posted(group)) == posts


async def test_the_days_can_be_chosen_by_buttons_before_or_after_the_hour(world, group):
    assert (await group.send("/daily weekends")).endswith("Time zone: UTC · Sat, Sun")
    for label in ("Days", "Mon", "Sat", "Sun"):
        await group.tap(label)
    assert await group.tap("Mon") == "Keep at least one day."
    assert await group.tap("Tue", by=world.owl) == "Only admins can do that here."
    assert not world.rows(Chat)[0].posts_daily
    for label in ("Done", "09", "Days", "Wed", "Done"):
        await group.tap(label)
    assert group.last.text == "⏰ I’ll post the daily puzzle Mon, Wed at 09:00 UTC."
    assert "Daily post: Mon, Wed · 09:00 UTC" in await group.send("/settings")
    assert "Mon, Wed at 10:00" in await group.send("/daily 10:00")


async def test_the_switch_in_the_settings_asks_for_an_hour_the_first_time(group):
    await group.send("/settings")
    await group.tap("Daily: off")
    await group.wait()
    assert group.last.text.startswith("At what hour")


async def test_turning_it_on_by_a_word_asks_for_the_hour_and_new_days_keep_it(chat):
    assert (await chat.send("/daily on")).startswith("At what hour")
    await chat.tap("08")
    assert "remind you Fri at 08:00" in await chat.send("/daily fridays")
    await chat.send("/daily off")
    assert "remind you Fri at 08:00" in await chat.send("/daily on")
