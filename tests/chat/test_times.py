"""The bot reads a typed time correctly or refuses it. Tests begin at 12:00 UTC on 15 June."""

import asyncio
import re
from datetime import UTC, datetime
from itertools import product
from random import Random

import pytest

from storage.schema import Chat, Contest, Deal
from tests.support import photos

# Each entry gives the start in UTC, and the time and zone that the answer must repeat.
STARTS = {
    "5.10pm": ("17:10", "17:10 UTC"),
    "18时30分": ("18:30", "18:30 UTC"),
    "6点5分": ("06:05", "06:05 UTC"),
    "18:00 -5": ("23:00", "18:00 UTC-05:00"),
    "18:00 GMT+5.5": ("12:30", "18:00 UTC+05:30"),
    "6pm EST": ("22:00", "18:00 America/New_York"),
    "9.30": ("09:30", "09:30 UTC"),
    "at 4": ("04:00", "04:00 UTC"),
    "9 a.m.": ("09:00", "09:00 UTC"),
    "noon Tokyo": ("03:00", "12:00 Asia/Tokyo"),
    "9:00 Berlin time": ("07:00", "09:00 Europe/Berlin"),
    "9:00 -05:00": ("14:00", "09:00 UTC-05:00"),
    "9:00 −4": ("13:00", "09:00 UTC-04:00"),
    "Amsterdam 9:00": ("07:00", "09:00 Europe/Amsterdam"),
    "9am PT": ("16:00", "09:00 America/Los_Angeles"),
    "half past 6 in the evening India": ("13:00", "18:30 Asia/Kolkata"),
    "в 9 утра": ("09:00", "09:00 UTC"),
    "9:00 по Киеву": ("06:00", "09:00 Europe/Kyiv"),
    "в 18 ч 30 мин по московскому времени": ("15:30", "18:30 Europe/Moscow"),
    "下午3点": ("15:00", "15:00 UTC"),
    "6pm in Paris": ("16:00", "18:00 Europe/Paris"),
    "9:00 по Риге": ("06:00", "09:00 Europe/Riga"),
    "18:00 в Варшаве": ("16:00", "18:00 Europe/Warsaw"),
    "18:00 台北": ("10:00", "18:00 Asia/Taipei"),
    "18:00 + 3": ("15:00", "18:00 UTC+03:00"),
    "9点半": ("09:30", "09:30 UTC"),
    "北京时间晚上12点": ("16:00", "00:00 Asia/Shanghai"),
}


async def race(chat, words):
    """Send /race followed by `words`, and return the bot's answer and the new race's settings.

    The settings are (start, board size, length in minutes), or None if no race was created. The
    start is "HH:MM" in UTC, or None if the race began at once. The race is stopped before this
    returns, so that the test can start another.
    """
    # The pause keeps the test within the limit on new games.
    await asyncio.sleep(6)
    answer = await chat.send(f"/race {words}")
    started = chat.world.rows(Contest, is_closed=False)
    if not started:
        return answer, None
    await chat.send("/stop match" if started[0].match_id else "/stop race")
    start = started[0].opens_at and datetime.fromtimestamp(started[0].opens_at / 1000, UTC)
    size = chat.world.rows(Deal, id=started[0].deal_id)[0].size
    return answer, (start and f"{start:%H:%M}", size, started[0].minutes)


async def test_an_everyday_time_is_read_in_full_and_repeated(chat):
    for words, (start, repeated) in STARTS.items():
        answer, read = await race(chat, words)
        assert read == (start, 3, 10), words
        assert re.search(rf"\n🕒 {re.escape(repeated)}( · Tue, Jun 16)?\n", answer), words


async def test_other_numbers_keep_their_meanings_beside_a_time(chat):
    for words, expected in {
        "3 rounds 18:00 4 hard 5m": ("18:00", 4, 5),
        "18:00,4,hard": ("18:00", 4, 10),
        "4 下午3点": ("15:00", 4, 10),
        "6 上午6点": ("06:00", 6, 10),
        "4 18点": ("18:00", 4, 10),
        "5 noon Tokyo": ("03:00", 5, 10),
        "18:00 15": ("18:00", 4, 10),
        "4x4,6pm UTC 5m": ("18:00", 4, 5),
        "4、5分钟、18:00": ("18:00", 4, 5),
        "5分钟4": (None, 4, 5),
        "6点5分钟": ("06:00", 3, 5),
        "4 2m at 6": ("06:00", 4, 2),
        "18点 30分钟 4": ("18:00", 4, 30),
        "reef-4 1 day": (None, 4, 1440),
        "numbers - 5 2小时": (None, 5, 120),
    }.items():
        assert (await race(chat, words))[1] == expected, words


async def test_what_cannot_be_read_in_full_is_refused_with_its_cause(chat):
    for words, cause in {
        "18:00 GMT+5.3": "can’t read all of “GMT+5.3”",
        "1h5": "can’t read all of “1h5”",
        "5.5m": "can’t read all of “5.5m”",
        "6点5": "can’t read all of “6点5”",
        "5,10pm": "can’t read all of “5,10pm”",
        "5:5": "can’t read all of “5:5”",
        "5-6pm": "can’t read all of “5-6pm”",
        "9:00-10:00": "can’t read all of “9:00-10:00”",
        "18:00-5": "can’t read all of “18:00-5”",
        "18:00 - 5": "can’t read all of “18:00 - 5”",
        "1 week": "can’t read all of “1 week”",
        "2 days": "can’t last “2 days”",
        "2 дня": "can’t last “2 дня”",
        "18": "For minutes, write 18m.\nFor a time, write 18:00.",
        "13am": "“13am” isn’t a time",
        "上午12点": "isn’t a time",
        "18:00 +15": "“+15” isn’t a time zone",
        "18:00 IST": "Which “IST” do you mean?",
        "18:00 CST": "America/Chicago\nAsia/Shanghai",
        "9:00 Индиана": "I don’t know “Индиана”.",
        "at 9 15": "can’t read all of “at 9 15”",
        "в 18 05": "can’t read all of “в 18 05”",
        "6点 15": "can’t read all of “6点 15”",
        "5 10 вечера": "can’t read all of “5 10 вечера”",
        "6 15 pm": "can’t read all of “6 15 pm”",
        "in 1h 15": "can’t read all of “in 1h 15”",
        "18:00 GMT 5": "can’t read all of “GMT 5”",
        "3,5 минут": "can’t read all of “3,5 минут”",
        ".5h": "can’t read all of “.5h”",
        "18:00 Pune": "I don’t know “Pune”.\nIf it’s a place, what is its time zone?",
    }.items():
        answer, read = await race(chat, words)
        assert read is None and cause in answer, words


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
async def test_no_digit_of_a_time_becomes_a_size_or_a_length(chat, seed):
    joints = (":", ".", ",", "-", "h", "点", "时", "'", "/", "_")
    times = product(("", "at ", "下午"), "456", joints, ("5", "05", "30"), ("", "pm", "分"))
    offsets = product(("18:00",), (" ", "", " GMT", " utc "), "+-−", "345", ("", ".5", ",3", ":4"))
    rng = Random(seed)
    for parts in rng.sample(list(times), 25) + rng.sample(list(offsets), 15):
        words = "".join(parts)
        # Skip the forms that need not be times: a comma may separate a size from another number,
        # and "4h" without a word such as "at" is a race's length.
        if parts[2] == "," or (parts[2] == "h" and not parts[0]):
            continue
        _, read = await race(chat, words)
        assert read is None or (read[0] and read[1:] == (3, 10)), words


async def test_a_daily_asks_whether_two_numbers_are_a_day_or_a_time(world, chat):
    assert "Write a day like 2026-06-10" in await chat.send("/daily 10.06")
    assert not world.rows(Chat)[0].posts_daily
    assert "every day at 10:07 UTC" in await chat.send("/daily 10.07")


async def test_the_dailys_hour_and_zone_can_be_set_by_buttons_alone(world, group):
    await group.tap("⏰")
    assert await group.tap("Time zone", by=world.owl) == "Only admins can do that here."
    for label in ("Time zone", "14:00", "Berlin"):
        await group.tap(label)
    assert not world.rows(Chat)[0].posts_daily
    assert group.last.text.endswith("Time zone: Europe/Berlin")
    await group.tap("09")
    assert group.last.text == "⏰ I’ll post the daily puzzle every day at 09:00 Europe/Berlin."
    await group.send("/settings")
    for label in ("Change the time", "Time zone", "17:45", "UTC+05:45", "21"):
        await group.tap(label)
    (chat,) = world.rows(Chat)
    assert (chat.daily_minute, chat.zone) == (21 * 60, "UTC+05:45")
    await group.tap("Change the time")
    await group.send("/daily off")
    await group.tap("08")
    assert not world.rows(Chat)[0].posts_daily


async def test_a_length_and_a_delay_are_told_apart(chat):
    _, (start, _, minutes) = await race(chat, "2m in 1h")
    assert (start, minutes) == ("13:00", 2)


async def test_a_picture_that_is_named_for_a_part_of_the_day_is_no_time(world, group):
    photo = world.telegram.send_photo(world.owl, group.chat, photos.square())
    await group.send("/addpicture evening", reply_to=photo)
    for words in ("evening 4", "4 evening"):
        assert (await race(group, words))[1] == (None, 4, 10), words


async def test_a_dash_or_a_dot_beside_a_pasted_board_is_not_its_gap(chat):
    for words in (
        "reef - 1 2 3 / 4 5 6 / 7 _ 8",
        "1 2 3 / 4 5 6 / 7 _ 8 .",
        "1 2 3 / 4 5 6 / 7 - 8",
    ):
        await chat.start_game(words)
        assert chat.game.board == "1 2 3 / 4 5 6 / 7 _ 8 / 9", words
        await chat.send("/stop")
