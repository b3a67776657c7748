"""What a message says is true, and stays so."""

import asyncio
import re

import pytest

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
    assert owl.board.text == "Practice · 3×3 · 0 moves\nIt’s over, so this won’t rank"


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
    assert "Place 2 of 2 among everyone so far" in chat.board.text
    world.telegram.delete(owl.board)
    await world.skip_days(2)
    assert "Place 2 of 2 among everyone" in chat.board.text and "so far" not in chat.board.text
    assert not owl.messages


async def test_a_record_only_improves(chat):
    for position, typed, over in [
        (NEAR_THE_END, "8 8 8 8 8 9", 4),
        ("1 2 3 / _ 5 6 / 4 7 8 / 9", "4 4 4 7 8 9", 2),
        (NEAR_THE_END, "8 8 8 8 8 9", 2),
    ]:
        await chat.start_game(position=position)
        assert (await chat.send(typed)).startswith("🎉 Solved in 6 moves")
        assert f"Closest to par: {over} moves over" in await chat.send("/stats")


async def test_each_quick_tap_on_a_setting_moves_it_on_and_says_where(group):
    await group.send("/settings")
    presses = [group.press("Time for a turn") for _ in range(3)]
    await group.wait(2)
    assert [press.answer.text[-3:] for press in presses] == [" 5m", " 1h", "off"]
    assert group.button("Time for a turn: off")


@pytest.mark.first_start
async def test_a_new_language_reaches_the_scoreboards_and_the_menu(world, chat, group):
    def menu(room):
        return world.telegram.menu(world.fox, room.chat)[0]["description"]

    await group.send("/race")
    scoreboard = group.last
    for room in (group, chat):
        await room.send("/settings")
        await room.choose_language("Русский")
        await room.wait(2)
        assert not menu(room).isascii()
    await chat.choose_language("English")
    assert "Гонка" in scoreboard.text and menu(chat) == "Start a puzzle"


async def test_a_large_board_opens_with_its_bottom_row_and_not_with_blanks(chat):
    await chat.start_game("5")
    assert chat.board.labels[0] == [*map(str, chat.position.cells[20:24]), "25↓"]


async def test_lifting_a_bar_puts_the_winner_back_everywhere(world, group):
    await group.send("/daily")
    scoreboard, rooms = group.last, []
    for user, pause in ((world.owl, 0.1), (world.bear, 0.2)):
        rooms.append(await group.follow_link(by=user, on=scoreboard))
        await rooms[-1].solve(pause=pause)
    owl, bear = rooms
    assert "Place 1 of 2 in your group\n+30 points so far" in owl.board.text
    await group.send("/bar Owl")
    await group.wait()
    assert "Owl" not in scoreboard.text and "Place 1 of 1 in your group" in bear.board.text
    await group.send("/unbar Owl")
    await group.wait()
    assert "🥇 Owl" in scoreboard.text and "Place 2 of 2 in your group" in bear.board.text
    assert "Place 1 of 2 in your group" in owl.board.text
    assert "🥇 Owl · 30" in await group.send("/top")


async def test_with_numbers_off_no_advice_names_a_number(chat, group):
    for room in (chat, group):
        await room.send("/settings")
        await room.tap("Numbers on tiles: on")
    await chat.tap("Hints")
    await group.start_game("turns")
    assert group.board.text.endswith("👉 Fox: ⬇️ into the pocket")
    await chat.start_game("easy")
    assert chat.board.text.endswith("Tap ⬇️ to fill the pocket")
    await chat.arrange(NEAR_THE_END)
    assert await chat.tap("▫️") == "That tile isn’t in the gap’s row or column."
    assert (await chat.tap("💡")).startswith("💡 Move a tile ← into the gap · 2 moves to go")
    assert await chat.tap("⬅️") == "← · 1 move"
    assert chat.board.text.endswith("Tap ⬆️ to empty the pocket")
    await chat.start_game("8 easy")
    assert re.match(r"💡 Move \d", await chat.tap("💡"))


async def test_a_past_daily_gives_its_date_and_offers_no_solved_puzzle(world, chat):
    await chat.send("/daily")
    await world.skip_days(1)
    await chat.tap("⬇️")
    late = chat.board
    assert late.text.startswith("📅 Jun 15 · 3×3 · 1 move")
    await chat.solve()
    assert "Daily puzzle, Jun 15" in late.text and "The next puzzle is ready" in late.text
    await chat.send("/daily")
    await chat.solve()
    await chat.wait(2)
    assert "is ready" not in late.text
    await chat.send("/daily 2026-06-10")
    assert chat.board.text.startswith("Practice · Jun 10 · 0 moves")
    await chat.solve()
    assert "Daily puzzle, Jun 10" in chat.board.text and "is ready" not in chat.board.text


async def test_a_typed_win_shows_its_time_and_sets_no_record(chat):
    await chat.start_game(position=NEAR_THE_END)
    await chat.send("8")
    assert re.match(r"🎉 Solved in 2 moves · [1-9][\d.]*s", await chat.send("9"))
    assert "Fastest" not in await chat.send("/stats")


async def test_the_champions_of_two_weeks_are_named_apart_after_downtime(world, group):
    await group.send("/daily 09:00")
    for user, day in ((world.fox, "06-15 13:00"), (world.owl, "06-22 13:00")):
        await world.skip_to(day)
        await group.start_game(by=user, position=NEAR_THE_END)
        await group.solve(by=user)
    await world.stop()
    await world.skip_to("06-30 08:00")
    await world.start()
    await world.skip_to("06-30 09:00")
    first, second = (line for line in group.last.text.splitlines() if "of the week" in line)
    assert "Fox · 10 · Jun 15" in first and "Owl · 10 · Jun 22" in second
    assert re.search("👑 Jun 22.*Owl\n👑 Jun 15.*Fox", await group.send("/top"))
