"""Tests of the strings that name the app's screens, which released links hold."""

import asyncio
from typing import get_args

import pytest

from bot.engine import targets

TOKEN = "c_0123456789abcdef01234567"
CARD = "p_Ab-_09Ab-_09Ab-_09Ab-_09Ab-_09Ab-_09wxyz"
RELEASED = {
    "": targets.CurrentTarget(),
    "gallery": targets.HomeTarget(),
    "settings": targets.SettingsTarget(),
    "me_5_120": targets.ProgressTarget(5, 120),
    "top_7_week_50": targets.LeadersTarget(7, "week", 50),
    f"table_{TOKEN}_50": targets.StandingsTarget(TOKEN, 50),
    "learn": targets.CourseTarget(),
    "learn_whole_3": targets.LessonTarget("whole_3"),
    "daily": targets.DailyTarget(),
    "past_3": targets.PastDailyTarget(3),
    "past_99": targets.PastDailyTarget(99),
    "g12": targets.GameTarget(12),
    "g999999999999999": targets.GameTarget(10**15 - 1),
    TOKEN: targets.ScoreboardTarget(TOKEN),
    CARD: targets.ScoreboardTarget(CARD),
    f"table_{CARD}_50": targets.StandingsTarget(CARD, 50),
}
UNKNOWN = [
    *("t12", "12", "Gallery", "daily2", " daily"),
    *("me", "me_1000_0", "top_7_year_0", "top_7_all_100000", "table_12_0"),
    *("learn_", "learn_whole_5"),
    *("past_", "past_100", "past_-1"),
    *("g", "g-1", "g1\n", "g١", "g" + "9" * 16),
    *("c_", "c_xyz", "c_" + "a" * 41, "p_", CARD[:-1], CARD + "a"),
]


@pytest.mark.parametrize(("text", "target"), RELEASED.items())
def test_a_released_string_is_read_and_written_as_the_same_target(text, target):
    assert targets.parse(text) == target
    assert targets.write(target) == text


def test_every_kind_of_target_has_an_example():
    # mypy notices a kind that `write` leaves out, but not one that `parse` leaves out.
    assert {type(target) for target in RELEASED.values()} == set(get_args(targets.Target))


@pytest.mark.parametrize("text", UNKNOWN)
def test_any_other_string_is_no_target(text):
    assert targets.parse(text) is None


async def test_an_unknown_target_that_ends_in_a_games_id_leads_nowhere(world, app, chat):
    await chat.start_game()
    unknown = f"t{chat.game.id}"
    page = await app.open(world.fox, unknown)
    await asyncio.sleep(2)
    assert page.goodbye == "Malformed"
    assert (await app.picture(page, unknown, chat.deal.picture_hash))[0] == 400
    await chat.send(f"/start app_{unknown}")
    assert "link" in chat.last.text and "ready" not in chat.last.text
