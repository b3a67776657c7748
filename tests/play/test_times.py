"""A time that is too short to be real is never shown, ranked or kept."""

import pytest

from bot.play import state
from storage.schema import Record


@pytest.mark.parametrize(("seconds", "time"), [(0, None), (1.2, None), (1.35, 1300)])
async def test_a_race_ranks_exactly_the_times_that_a_record_accepts(admin, fox, db, seconds, time):
    race = await admin.start_race()
    game = await fox.solve(race, seconds=seconds, moves=40)
    assert state.time_taken(game) == db.one(Record).best_time == time
    assert db.ranking(race) == ([] if time is None else ["Fox"])


async def test_a_daily_ranks_a_win_with_no_real_time_behind_its_equals(admin, fox, owl, bear, db):
    daily = await admin.open_daily()
    await fox.solve(daily, seconds=0)
    await owl.solve(daily, seconds=60)
    await bear.solve(daily, seconds=1, moves=4)
    assert db.ranking(daily) == ["Owl", "Fox", "Bear"]
