"""The coach and the method's pages, in the chat."""

import math
import re
from random import Random

import pytest

from bot.demo.markup import utf16_length
from bot.play import Hint
from bot.puzzle import coach, lessons
from bot.puzzle.shuffles import random_board
from bot.texts import coaching
from bot.texts.language import languages
from bot.texts.markup import lines, plain
from storage.schema import Assist, Game
from tests.support.pixels import difference
from tests.support.telegram import faults
from tests.support.world import TRAP


def named(toast):
    return int(re.match(r"💡 Move (\d+) [←↑↓→]", toast)[1])


async def test_in_private_it_stays_on_and_each_toast_names_the_next_slide(world, chat):
    await chat.start_game("3 hard")
    assert "sets no records" in await chat.tap("💡") and not world.rows(Assist)
    toast = await chat.tap("💡", pause=0.6)
    assert toast == "💡 Move 9 ↓\nI’ll coach you until you tap 🔕."
    assert chat.board.text == "💡 Slide 9 down into the pocket, to make room."
    await world.restart()
    while not toast.startswith("🎉"):
        assert chat.button(f"💡{named(toast)}")[1]["style"] == "success"
        toast = await chat.tap(named(toast))
    assert chat.game.status == "won" and "💡" in chat.board.text


async def test_it_explains_the_trap_keeps_up_with_any_move_and_can_be_turned_off(chat):
    await chat.start_game("4 easy", position=TRAP)
    unmarked = chat.board.file.data
    assert named(await chat.tap("💡")) == 4
    assert "3 and 4 are trapped in the wrong order" in chat.board.text
    assert difference(chat.board.file.data, unmarked) > 0.2
    assert named(await chat.tap(15)) == 15
    await chat.tap("↩️")
    assert await chat.tap("🔕") == "The coach is off. 💡 brings it back."
    assert "Tiles in place" in chat.board.text and "🔕" not in str(chat.board.labels)
    assert difference(chat.board.file.data, unmarked) == 0
    assert await chat.tap(15) == "15 → · 1 move"


async def test_a_groups_board_shows_a_step_only_until_the_next_slide(world, group):
    await group.start_game("4 easy", position=TRAP)
    assert (await group.tap("💡", by=world.owl)).startswith("💡 Move 4 ↓\n3 and 4")
    assert "trapped" in group.board.text and "🔕" not in str(group.board.labels)
    assert await group.tap("💡4", by=world.owl) == "4 ↓ · 1 move"
    assert "Last move: Owl" in group.board.text


async def test_a_step_is_kept_off_a_groups_board_while_others_could_win_points_by_it(group):
    await group.start_game("4 hard", position=TRAP)
    assert (await group.confirm("💡")).endswith("Marked cell: row 3, column 3")
    assert "trapped" not in group.board.text and "💡4" not in str(group.board.labels)


async def test_an_easy_games_first_hint_says_its_cost_and_either_kind_marks_the_board(chat):
    await chat.start_game("easy")
    assert (await chat.tap("💡")).endswith("\nWith a hint, this puzzle sets no records.")
    await chat.use_shortest_hints()
    assert "records" not in await chat.send("/hint") and chat.button("💡9")


async def test_the_offer_ends_once_it_is_taken(chat):
    await chat.start_game("4 easy", position=TRAP)
    await chat.send("15")
    assert "Stuck?" in await chat.send("15 " * 60)
    await chat.tap("💡")
    await chat.tap("🔕")
    assert "Tiles in place" in chat.board.text


async def test_it_is_offered_once_to_a_player_who_makes_no_progress(chat):
    await chat.start_game("4 easy", position=TRAP)
    await chat.send("15")
    for typed, is_offered in (("15 " * 58, False), ("15 15", True), ("15 " * 8, False)):
        assert ("Stuck? 💡" in await chat.send(typed)) == is_offered
    await chat.send(
        "".join(step.path for step in lessons.steps(lessons.COURSE["trap"], chat.position))
    )
    tile = chat.position.tile_for("U")
    assert "Stuck" not in await chat.send(f"{tile} " * 62)


async def test_it_is_not_offered_in_a_contest(chat):
    await chat.send("/daily")
    for _ in range(25):
        await chat.tap("⬇️")
        await chat.tap("⬆️")
    assert chat.game.moves == 50 and chat.game.coach_offered_until is None


@pytest.mark.parametrize("place", ["chat", "group"])
async def test_help_animates_the_method_and_offers_the_trap_to_play(world, chat, group, place):
    room = group if place == "group" else chat
    await room.send("/help")
    await room.tap("How to solve")
    shown = room.last
    for _ in range(2):
        await room.tap("▶️", on=shown)
    assert room.last is shown and shown.file.kind == "animation"
    assert shown.text.startswith("🎓 The trap · 3/4\nNo turning can mend a row that ends in 4 3")
    await room.tap("Try it")
    await room.wait(2)
    assert room.position.cells[:4] == (1, 2, 4, 3) and "trapped" in room.board.text
    assert len(world.rows(Game)) == 1 and room.board.file.kind == "photo"


async def test_the_method_neither_floods_a_group_nor_ends_its_game(world, group):
    await group.start_game()
    await group.send("/help")
    for _ in range(3):
        await group.tap("How to solve")
    assert sum(message.text.startswith("🎓") for message in group.messages) == 1
    await group.tap("Try it")
    assert [game.status for game in world.rows(Game)] == ["playing"]


async def test_the_method_can_be_read_where_no_picture_is_allowed(world, group):
    refusal = faults.refused("Bad Request: not enough rights to send photos to the chat")
    for call in ("sendAnimation", "sendPhoto"):
        world.telegram.inject(refusal, on=call, times=math.inf)
    await group.send("/help")
    for label, title in (("How to solve", "Starting a row"), ("▶️", "A row’s last two")):
        await group.tap(label)
        await group.wait(6)
        assert group.last.text.startswith(f"🎓 {title}") and not group.last.file


@pytest.mark.parametrize("code", languages())
def test_every_step_fits_a_groups_toast(code):
    say, boards = languages()[code], [random_board(6, Random(seed)) for seed in range(8)]
    where = say("Marked cell: row {row}, column {column}", row=6, column=6)
    for board in boards:
        while not board.is_solved:
            step = coach.next_step(board)
            move = coaching.hint(say, Hint(36, "L"), shows_numbers=False)
            assert utf16_length(plain(lines(move, coaching.sentence(say, step), where))) <= 200
            board = board.play(step.path)
