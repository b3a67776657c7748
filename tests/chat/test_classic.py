"""The classic puzzle, pasted positions, and boards with no numbers."""

import re

import pytest

from bot.puzzle.board import Board
from bot.puzzle.notation import parse_board
from storage.schema import Game, Record, Total
from tests.support import photos

# The twelfth of Korf's 100 boards, whose fewest moves are published as 45.
KORF_12 = "1 3 5 6 / _ 13 14 9 / 11 4 8 12 / 10 7 15 2"


@pytest.mark.parametrize(
    ("words", "size"),
    [
        ("15", 4),
        ("8 easy", 3),
        ("24", 5),
        ("35", 6),
        ("numbers", 4),
        ("Пятнашки 5", 5),
        ("数字华容道", 4),
    ],
)
async def test_its_names_deal_numbered_tiles_with_one_gap_and_no_pocket(chat, words, size):
    await chat.start_game(words)
    assert sorted(chat.position.cells) == [*range(size**2)] and chat.position.is_solvable
    assert Board.solved(size, has_pocket=False).play(chat.deal.path) == chat.position
    assert "pocket" not in chat.board.text and str(size**2) not in str(chat.board.labels)
    assert await chat.tap("⬆️") == "No tile can slide ↑ into the gap."


async def test_it_has_hints_par_points_and_records_of_its_own(world, chat):
    await chat.use_shortest_hints()
    await chat.start_game("easy")
    await chat.solve()
    await chat.start_game("8")
    moves = await chat.solve()
    assert f"Par {moves}: the fewest possible!" in chat.board.text
    await chat.tap("Next")
    await chat.watch_shuffle()
    assert f"{len(chat.solution)} moves to go" in await chat.confirm("💡")
    assert not chat.position.has_pocket
    stats = await chat.send("/stats")
    assert "3×3 easy · 1 solve" in stats and "8-puzzle medium · 1 solve" in stats


@pytest.mark.slow
async def test_it_is_in_the_gallery_and_can_be_raced(world, group):
    await group.send("/pictures")
    await group.tap("15-puzzle")
    assert len(group.position.cells) == 16
    await group.send("/race 8 easy")
    owl = await group.follow_link(by=world.owl)
    await owl.solve()
    await group.send("/stop race")
    assert "🥇 Owl" in group.last.text
    await group.tap("Rematch")
    assert len((await group.follow_link(by=world.owl)).position.cells) == 9


async def test_an_operators_picture_of_such_a_name_wins(world, chat, tmp_path):
    (folder := tmp_path / "own").mkdir()
    for name in ("15", "numbers"):
        (folder / f"{name}.jpg").write_bytes(photos.square())
    await world.restart(images_dir=folder)
    for name in ("15", "numbers"):
        await chat.start_game(name)
        assert chat.deal.picture_name == name and chat.position.has_pocket


@pytest.mark.slow
async def test_one_of_korfs_boards_has_its_published_length(chat):
    await chat.use_shortest_hints()
    await chat.start_game(f"15 {KORF_12}")
    assert "45 moves to go" in await chat.tap("💡")
    first, second, *_ = (await chat.send(chat.game.plan)).splitlines()
    assert first.startswith("🎉 Solved in 45 moves") and second.startswith("⭐⭐⭐ Par 45")


@pytest.mark.parametrize(
    "words",
    [
        "1 2 3 / 4 5 6 / 7 _ 8",
        "reef [[1, 2, 3], [4, 5, 6], [7, 0, 8]]",
        "123/456/7x8 please",
        "\n1 2 3\n4 5 6\n7 _ 8\n9",
    ],
)
async def test_a_pasted_position_is_read_as_the_solver_reads_it_and_earns_nothing(
    world, chat, words
):
    await chat.start_game(words)
    assert chat.pictured == parse_board("1 2 3 / 4 5 6 / 7 _ 8")
    assert "A pasted position sets no records" in await chat.send("8 9")
    assert not world.rows(Total) and not world.rows(Record)


async def test_a_bad_position_is_refused_with_its_cause(world, chat):
    for position, cause in {
        "2 1 3 / 4 5 6 / 7 8 _": "can’t be solved",
        "1 2 3 / 4 5 6 / 7 7 _": "Tile 7 appears 2 times",
        "1 2 3 / 4 5 6 / 7 8 9 / _": "solved already",
        "numbers 1 2 3 / 4 5 6 / 7 8 _": "solved already",
        "1 2 3 / 4 5 6 / 7 _ 8 hrad": "“hrad”",
    }.items():
        assert cause in await chat.send(f"/newgame {position}")
    assert not world.rows(Game)


async def test_with_numbers_off_only_the_classic_puzzle_has_any_on_its_buttons(chat):
    await chat.send("/settings")
    await chat.tap("Numbers on tiles")
    await chat.start_game()
    assert chat.board.labels[0] == ["▫️", "▫️", "↓"] and not re.search(r"\d", str(chat.board.labels))
    assert "3 moves" in await chat.tap("↓", on=chat.board)
    await chat.start_game("8")
    assert chat.button(1)


async def test_a_contestant_cannot_have_the_bot_solve_their_board(chat):
    await chat.send("/daily")
    assert "Finish your race or daily" in await chat.send(f"/newgame {chat.position.play('D')}")
