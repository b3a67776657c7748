"""A group of 30, from Monday 15 June 2026 into July. The test keeps its own table of points."""

import asyncio
from collections import Counter, defaultdict
from datetime import date, timedelta
from random import Random

import pytest

from bot.puzzle.board import Board
from bot.puzzle.solver import Effort, solve
from storage.schema import Chat, Player, Scoreboard, Total

pytestmark = pytest.mark.slow


async def finish(app, user, target, detours=0):
    """In the app. Each detour costs both moves and time."""
    page = await app.open(user, target, is_ready=True)
    path = solve(Board(page.game["size"], tuple(page.game["cells"])), Effort.QUICK).path
    await asyncio.sleep(len(path) / 20 + detours / 5)
    await page.slide(*"DU" * detours + path)
    assert page.game["status"] == "won"
    await page.close()


def stored(world, room, period):
    (chat,) = world.rows(Chat, telegram_id=room.chat.id)
    names = {player.id: player.name for player in world.rows(Player)}
    return {names[t.player_id]: t.points for t in world.rows(Total, chat_id=chat.id, period=period)}


async def test_a_fortnight_of_dailies_matches_and_restarts(world, app, group):
    telegram, rng, points = world.telegram, Random(3), defaultdict(Counter)
    members = [telegram.add_user(f"M{number}") for number in range(30)]
    telegram.promote_bot(world.fox, group.chat)
    for member in members:
        await group.send("/top", by=member)
    await group.send("/daily 11:00 Berlin")

    def earn(day, ranked, solve):
        for beaten, user in enumerate(reversed(ranked)):
            for period in (f"{day:%G-W%V}", f"{day:%Y-%m}", "all"):
                points[period][user.first_name] += solve + 100 * beaten // max(10, len(ranked) - 1)

    for day in (date(2026, 6, 16) + timedelta(ahead) for ahead in range(15)):
        await world.skip_to(f"{day:%m-%d} 00:00")
        if day.day % 3 == 0:  # down when it falls due
            await world.stop()
        await world.skip_to(f"{day:%m-%d} 09:00")
        if day.day % 3 != 1:
            await app.start()
            await asyncio.sleep(15)
        assert group.last.text.startswith(f"🧩 Daily puzzle, Jun {day.day}")
        assert group.chat.pinned == {group.last.id}
        ranked, token = rng.sample(members, rng.randint(5, 14)), world.rows(Scoreboard)[-1].token
        await (await group.follow_link("on buttons", by=ranked[0])).solve()
        for detours, user in enumerate(ranked[1:], 1):
            await finish(app, user, rng.choice([token, "daily"]), detours)
        earn(day, ranked, 20)
        if day.weekday() == 4:
            await group.send("/race 2 rounds in 1m", by=members[0])
            token, (absent, *racers) = world.rows(Scoreboard)[-1].token, rng.sample(members, 9)
            await group.follow_link("Join on buttons", by=absent)
            for user in racers:
                await (await app.open(user, token)).close()
            await asyncio.sleep(60)
            for _ in range(2):
                rng.shuffle(racers)
                for detours, user in enumerate(racers):
                    await finish(app, user, token, detours)
                earn(day, racers, 10)
                await app.start()
                await asyncio.sleep(55)
            assert any("🏆 The match is over" in each.text for each in group.messages[-2:])
        await group.send("/help", by=ranked[0])

    for time in ("07-01 09:00", "07-02 00:00", "07-02 09:00"):
        await world.skip_to(time)
    for period in ("2026-W27", "all"):  # a finished week or month keeps only its champion
        assert stored(world, group, period) == points[period], period
    said = [line for each in group.messages for line in each.text.splitlines() if "👑" in line]
    seasons = {"2026-W25": "week", "2026-W26": "week", "2026-06": "month"}
    assert said == [
        "👑 Champion of the {}: {} · {}".format(season, *points[key].most_common(1)[0])
        for key, season in seasons.items()
    ]
    kinds = Counter(message.text[:7] for message in group.messages)
    assert kinds == {"🧩 Hello": 1, "🧩 Daily": 17, "🏁 Round": 2, "🏆 The m": 2}
    assert not telegram.throttled
