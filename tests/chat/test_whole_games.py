from itertools import cycle

import pytest

from bot.puzzle.board import SIZES
from tests.support.pixels import difference
from tests.support.world import ARROW_KEYS, NEAR_THE_END


@pytest.mark.parametrize("size", SIZES)
async def test_a_private_game_is_played_by_its_pictures(chat, size):
    await chat.start_game(f"{size} easy")
    seen, path = chat.pictured, chat.solution
    for arrow in path:
        assert chat.pictured == seen
        await chat.tap(seen.tile_for(arrow))
        seen = seen.play(arrow)
    assert f"Solved in {len(path)} moves" in chat.board.text
    assert difference(chat.board.file.data, chat.square) < 2
    assert len(chat.messages) == 1
    assert not chat.telegram.throttled


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.slow
async def test_three_players_share_a_game(world, group, size):
    await group.start_game(f"{size} easy")
    seen, path = group.pictured, group.solution
    players = [world.fox, world.owl, world.bear]
    for arrow, player in zip(path, cycle(players)):
        assert group.pictured == seen
        await group.tap(ARROW_KEYS[arrow], by=player)
        seen = seen.play(arrow)
    for first, player in enumerate(players):
        assert f"{player.first_name}: {len(path[first::3])}" in group.board.text
    assert not group.telegram.throttled


async def test_the_shuffle_plays_and_the_same_message_becomes_the_board(chat):
    await chat.send("/newgame")
    message = chat.board
    assert message.file.kind == "animation"
    assert message.file.size < 1_000_000
    await chat.watch_shuffle()
    assert chat.messages == [message]
    assert message.file.data.startswith(b"\x89PNG")
    assert (chat.deal.size, chat.deal.level) == (3, "classic")
    assert chat.pictured == chat.position


async def test_a_tap_during_the_shuffle_counts_and_ends_it(chat):
    chat.write("/newgame")
    await chat.wait()
    assert await chat.tap("⬇️") == "9 ↓ · 1 move"
    assert chat.pictured.cells[-1] == 9


async def test_the_win_is_timed_from_the_first_move_and_is_final(chat):
    await chat.start_game(position=NEAR_THE_END)
    await chat.wait(100)
    old = chat.board.button("⬇️")
    await chat.tap(8)
    await chat.tap(9)
    assert chat.board.text.startswith("🎉 Solved in 2 moves · 1.1s\n")
    calls = len(chat.telegram.writes())
    late = chat.telegram.tap(chat.user, chat.board, old)
    await chat.wait(2)
    assert late.answer.text == "That game is over."
    assert (chat.game.moves, len(chat.telegram.writes())) == (2, calls)


async def test_next_keeps_the_size_and_level_but_not_the_picture(chat):
    await chat.start_game("4 easy")
    first, won = chat.deal, chat.board
    await chat.solve()
    await chat.tap("Next")
    assert (chat.deal.size, chat.deal.level) == (4, "easy")
    assert chat.deal.picture_name != first.picture_name
    assert await chat.tap("Next", on=won) == "A game is already going here: /board shows it."
    assert len(chat.messages) == 2


async def test_a_game_and_its_undo_history_survive_a_restart(world, chat):
    await chat.start_game()
    start = chat.position
    await chat.tap("⬇️")
    await chat.tap("➡️")
    await world.restart(down_for=60)
    await chat.tap("↩️")
    await chat.tap("↩️")
    assert chat.pictured == start
    assert chat.game.moves == 0
