"""What a message says is true, and stays so."""

import asyncio

from storage.schema import Contest
from tests.support.world import NEAR_THE_END


async def test_the_first_holder_of_a_new_queue_is_timed_from_the_drawing(world, group):
    await group.start_game()
    stale = group.button("⬇️")
    group.press("⬇️")
    await asyncio.sleep(3)
    world.telegram.tap(world.owl, *stale)
    await asyncio.sleep(4)
    assert "Fox is up" in group.board.text
    assert "2 slides left" in await group.tap("➡️")


async def test_a_racer_sees_when_it_ends_and_then_why_it_is_practice(world, group):
    await group.send("/race 61m")
    owl = await group.follow_link(by=world.owl)
    for message in (group.last, owl.board):
        (time,) = [each for each in message.content.entities if each["type"] == "date_time"]
        assert time["unix_time"] == world.rows(Contest)[0].ends_at // 1000
    await group.send("/stop race")
    assert owl.board.text == "Practice · 3×3 · 0 moves\nTime is up, so this won’t rank"


async def test_a_late_or_second_attempt_at_a_daily_extends_no_streak(world, chat):
    await chat.send("/daily")
    await world.skip_days(1)
    await chat.send("/daily")
    await chat.send("/stop")
    await chat.tap("lose my place")
    await chat.tap("Practise")
    await chat.solve()
    assert "Solved" in chat.board.text and "🔥" not in chat.board.text
    await world.skip_days(1)
    await chat.send("/board")
    await chat.solve()
    assert "Unranked" in chat.board.text and "🔥" not in await chat.send("/stats")


async def test_a_dailys_place_follows_its_rivals_until_it_is_final(world, chat):
    owl = world.private(world.owl)
    for room, pause in ((chat, 0.2), (owl, 0.1)):
        await room.send("/daily")
        await room.solve(pause=pause)
    assert "Place 2 of 2 so far" in chat.board.text
    world.telegram.delete(owl.board)
    await world.skip_days(2)
    assert "Place 2 of 2\n" in chat.board.text and not owl.messages


async def test_a_record_only_improves_and_a_typed_win_has_no_time(chat):
    for position, typed, over in [
        (NEAR_THE_END, "8 8 8 8 8 9", 4),
        ("1 2 3 / _ 5 6 / 4 7 8 / 9", "4 4 4 7 8 9", 2),
        (NEAR_THE_END, "8 8 8 8 8 9", 2),
    ]:
        await chat.start_game(position=position)
        assert (await chat.send(typed)).splitlines()[0] == "🎉 Solved in 6 moves"
        assert f"Closest to par: {over} moves over" in await chat.send("/stats")


async def test_each_quick_tap_on_a_setting_moves_it_on_and_says_where(group):
    await group.send("/settings")
    presses = [group.press("Time for a turn") for _ in range(3)]
    await group.wait(2)
    assert [press.answer.text[-3:] for press in presses] == [" 5m", " 1h", "off"]
    assert group.button("Time for a turn: off")


async def test_a_new_language_reaches_the_scoreboards_and_the_menu(world, chat, group):
    def menu(room):
        return world.telegram.menu(world.fox, room.chat)[0]["description"]

    await group.send("/race")
    scoreboard = group.last
    for room in (group, chat):
        await room.send("/settings")
        await room.tap("Русский")
        await room.wait(2)
        assert not menu(room).isascii()
    await chat.tap("English")
    assert "Гонка" in scoreboard.text and menu(chat) == "Start a puzzle"


async def test_a_large_board_opens_with_its_bottom_row_and_not_with_blanks(chat):
    await chat.start_game("5")
    assert chat.board.labels[0] == [*map(str, chat.position.cells[20:24]), "25↓"]
