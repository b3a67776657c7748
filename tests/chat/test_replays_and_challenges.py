import asyncio
import re

from bot.puzzle.notation import parse_board, read_board
from bot.puzzle.typed import parse_moves
from storage.schema import Game, Record, StoredPicture, Total
from tests.support import photos
from tests.support.boards import slow_solver
from tests.support.cards import as_challenge
from tests.support.world import NEAR_THE_END


def copied(message):
    """The start, and the path of the moves, as the bot itself would read them."""
    start, moves = re.findall(r"(?m)^(?:Start|Moves): (.*)$", message.text)
    return parse_board(start), "".join(parse_moves(moves, parse_board(start)))


def challenge_to(room):
    """Return the link that version 1.1.0 would have handed out for a room's won game."""
    token = as_challenge(room.world.database, room.game).token
    return f"https://t.me/{room.telegram.bot.username}?start=vs_{token}"


async def accept(world, user, link):
    world.telegram.open_link(user, link)
    await (room := world.private(user)).wait(3)
    return room


async def test_a_replay_and_the_way_to_par_come_with_text_to_copy(chat):
    await chat.start_game(position=NEAR_THE_END)
    await chat.send("7 7 8 9")
    await chat.tap("Replay")
    assert copied(chat.last) == (read_board(NEAR_THE_END), "RLLU")
    await chat.tap("Solution")
    assert chat.last.text.startswith("🎓 The best solution · 2 moves")
    assert copied(chat.last)[1] == "LU" and chat.last.file.kind == "animation"


async def test_an_unproven_solution_is_not_called_the_best_and_may_take_a_while(chat):
    await chat.start_game("5 hard")
    with slow_solver(20):
        await chat.send(chat.solution)
        assert "Still thinking" in await chat.tap("Solution")
        await asyncio.sleep(20)
    await chat.tap("Solution")
    start, path = copied(chat.last)
    assert chat.last.text.startswith("🎓 The shortest solution I found")
    assert start.play(path).is_solved


async def test_a_contest_gives_nothing_away_until_it_can_no_longer_rank(world, group):
    await group.send("/race easy")
    owl, bear = [await group.follow_link(by=user) for user in (world.owl, world.bear)]
    await owl.solve()
    board = owl.board
    assert not re.search("Solution|Send", str(board.labels))
    forged = world.telegram.press(world.owl, board, f"game:{owl.game.id}:solution")
    early = challenge_to(owl)
    assert "doesn’t lead" in (await accept(world, world.hare, early)).last.text
    await owl.tap("Replay")
    assert "The solution stays hidden" in forged.answer.text and "\n" not in owl.last.text
    await bear.send("/stop")
    await bear.tap("lose my place")
    assert bear.last.labels == [["▶️ Play an easy one"], ["🔄 Practise"]]
    await group.send("/stop race")
    await bear.tap("Solution")
    assert copied(bear.last) and owl.button("Send to a friend", on=board)


async def test_a_friend_plays_the_same_board_once_and_both_see_the_comparison(world, chat):
    await chat.start_game(position=NEAR_THE_END)
    await chat.send("7 7 8 9")
    link = challenge_to(chat)
    await world.private(world.owl).start_game()
    owl = await accept(world, world.owl, link)
    assert "Beat 4" in owl.board.text
    assert owl.deal == chat.deal and str(owl.pictured) == NEAR_THE_END
    await owl.send("/stop")
    await accept(world, world.owl, link)
    for label in (7, "⋯", "Restart", "Start over"):
        await owl.tap(label)
    await owl.send("8 9")
    await accept(world, world.owl, link)
    for message in (owl.board, chat.board, chat.last):
        assert "🏆 Fox: 4 moves\nOwl: 2 moves · 🔄 not the first try" in message.text
    await (await accept(world, world.bear, link)).send("7 7 7 7 8 9")
    assert "Fox: 4 moves\nBear: 6 moves\nOwl" in chat.last.text and len(chat.messages) == 2
    assert len(world.rows(Game, deal_id=chat.deal.id)) == 4
    assert len(world.rows(Total, period="all")) == 1
    assert [record.solves for record in world.rows(Record) if record.best_moves] == [1]
    await world.skip_days(30)
    assert "doesn’t lead" in (await accept(world, world.hare, link)).last.text


async def test_a_challenges_photo_goes_no_further_and_is_deleted_with_its_poster(world, chat):
    world.telegram.send_photo(world.fox, chat.chat, photos.square(), "easy")
    await chat.watch_shuffle()
    await chat.solve()
    link = challenge_to(chat)
    owl = await accept(world, world.owl, link)
    await owl.solve()
    assert owl.deal.picture_name is None and "Send" not in str(owl.board.labels)
    photo = owl.deal.picture_hash
    await owl.tap("Play again")
    assert owl.deal.picture_name
    await chat.send("/forgetme")
    await chat.tap("Delete")
    assert not world.rows(StoredPicture, hash=photo)
    assert "doesn’t lead" in (await accept(world, world.bear, link)).last.text
