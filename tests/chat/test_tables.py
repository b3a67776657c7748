"""What places earn, and who is champion. Virtual time begins on Monday 15 June 2026."""

import pytest

from storage.schema import Chat, Player, Share, Total
from tests.support.world import NEAR_THE_END


async def table(room, period="", by=None):
    return (await room.send(f"/top {period}".strip(), by)).split("\n\n")[1].splitlines()


async def play_daily(room, detours=0):
    await room.send("/daily")
    for _ in range(detours):
        room.press("⬇️")
        room.press("⬆️")
    await room.wait()
    await room.solve()


@pytest.mark.slow
async def test_a_race_pays_for_each_player_beaten_and_says_so_far_until_it_ends(world, group):
    await group.send("/race")
    fox, owl, bear, hare = [
        await group.follow_link(by=user) for user in (world.fox, world.owl, world.bear, world.hare)
    ]
    await bear.tap("⬇️")  # Hare never moves, and so is not beaten
    for room in (owl, fox):
        await room.solve()
    assert "+30 points so far" in owl.board.text
    assert await table(group) == ["🥇 Owl · 30", "🥈 Fox · 20"] and "so far" in group.last.text
    assert not world.rows(Total)
    await group.send("/stop race")
    assert [row[-3:] for row in group.last.text.splitlines()[3:]] == ["+30", "+20"]
    assert "+30 points\n" in owl.board.text
    await hare.solve()
    await world.restart()
    assert await table(group, "month") == ["🥇 Owl · 30", "🥈 Fox · 20"]


@pytest.mark.slow
async def test_grinding_alone_does_not_beat_the_dailys_winner(world, group):
    for _ in range(3):
        await group.send("/race", by=world.hare)
        await (hare := await group.follow_link(by=world.hare)).solve()
        await group.send("/stop race")
    assert (
        "+0 points" in hare.board.text
        and "Playing alone earns at most 20 points a day" in hare.board.text
    )
    await group.start_game("hard", by=world.hare, position=NEAR_THE_END)
    await group.solve(by=world.hare)
    assert "Playing alone earns at most 20 points a day" in group.board.text
    await group.send("/daily", by=world.owl)
    await play_daily(world.private(world.owl))
    await play_daily(world.private(world.fox), detours=1)
    assert (await table(group))[0] == "🥇 Owl · 30"
    assert "🥈 Hare · 20" in group.last.text


async def test_whoever_is_on_a_daily_scoreboard_gets_its_points_there_once(world, chat, group):
    other = await world.group()
    await group.send("/top")
    await play_daily(chat)  # before there is a scoreboard
    await play_daily(world.private(world.owl), detours=1)  # before Owl is known in the group
    for room in (group, other, group):
        await room.send("/daily")
    assert await table(group, by=world.owl) == ["🥇 Fox · 30", "🥈 Owl · 20"]
    assert await table(other) == await table(chat) == ["🥇 Fox · 20"]
    await world.skip_to("06-17 00:00")
    assert {total.points for total in world.rows(Total, period="2026-06-15")} == {20, 30}
    assert await table(group) == ["🥇 Fox · 30", "🥈 Owl · 20"]


async def test_shares_add_up_to_the_whole(world, group):
    await group.start_game(position="1 2 3 / 4 5 6 / _ 7 8 / 9")
    for tile, user in ((7, world.owl), (8, world.bear), (9, world.hare)):
        await group.tap(tile, by=user)
    assert "Owl: 1 (+4) · Bear: 1 (+3) · Hare: 1 (+3)" in group.board.text
    assert sum(share.points for share in world.rows(Share)) == 10


async def test_the_requester_sees_their_own_place(world, group):
    await group.send("/help", by=world.owl)
    with world.database.transaction(writes=True) as tx:
        chat_id, owl = tx.find(Chat).id, tx.find(Player)
        moles = [tx.add(Player(telegram_id=number, name="Mole")) for number in range(1, 23)]
        for points, player in enumerate([owl, *moles], 1):
            tx.add(
                Total(
                    chat_id=chat_id,
                    period="all",
                    player_id=player.id,
                    points=points,
                    expires_at=None,
                )
            )
    assert (await table(group, "all", by=world.owl))[-3:] == ["20. Mole · 4", "…", "23. Owl · 1"]
    await group.tap("All time", by=world.bear)
    assert "20. Mole · 4\nBear: no points yet" in group.last.text


@pytest.mark.slow
async def test_champions_are_crowned_once_announced_with_the_daily_and_remembered(world, group):
    await world.skip_to("06-28 10:00")  # a Sunday
    await group.send("/daily 09:00")
    await group.send("/daily")
    owl, bear = [await group.follow_link(by=user) for user in (world.owl, world.bear)]
    await bear.tap("⬇️")
    await bear.tap("⬆️")
    await bear.solve()
    await world.skip_to("06-29 09:00")
    assert group.last.text.endswith("Last week’s leader so far: Bear · 20")
    await owl.solve()  # begun on Sunday, so it still counts
    await world.restart()
    await world.skip_to("06-30 00:00")
    await world.skip_to("06-30 09:00")
    assert "👑 Jun 22 – 28: Owl" in (await group.send("/top")).replace("\u2009", " ")
    await world.skip_to("07-01 09:00")
    await world.skip_to("07-02 00:00")
    await world.skip_to("07-02 09:00")
    said = [
        line for each in group.messages for line in each.text.splitlines() if "Champion" in line
    ]
    assert said == ["👑 Champion of the week: Owl · 30", "👑 Champion of the month: Owl · 30"]
    await world.skip_days(100)
    assert "👑 Jun 2026: Owl" in await group.send("/top month")


async def test_those_who_only_follow_links_stay_on_each_days_scoreboard(world, group):
    await group.send("/daily")
    owl, bear = [await group.follow_link(by=user) for user in (world.owl, world.bear)]
    await owl.solve()
    await bear.tap("⬇️")
    await bear.tap("⬆️")
    yesterdays = bear.board
    await world.skip_to("06-16 09:00")
    await group.send("/daily")
    for user in (world.owl, world.bear):
        await group.follow_link(by=user)
    bear.chat.messages = {yesterdays.id: yesterdays}
    await bear.solve()
    await world.skip_to("06-17 00:00")
    assert await table(group, by=world.owl) == ["🥇 Owl · 30", "🥈 Bear · 20"]


async def test_one_move_by_a_friend_does_not_lift_the_limit_on_playing_alone(world, group):
    await group.start_game("4 hard")
    await group.tap("⬇️", by=world.owl)
    await group.solve()
    assert (
        "(+20)" in group.board.text
        and "Playing alone earns at most 20 points a day" in group.board.text
    )
