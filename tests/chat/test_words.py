"""No word is ignored: it is understood, or it is named."""

from typing import get_args

import pytest

from bot.chat.features.words import Field, Words
from bot.chat.routes import COMMANDS
from storage.schema import Contest, Deal, Game
from tests.support import photos


def test_the_fields_that_a_command_can_take_are_the_keys_of_its_words():
    assert set(get_args(Field)) == set(Words.__annotations__)


async def test_every_command_names_a_word_that_it_cannot_place(world, chat):
    await chat.start_game()
    game = chat.game
    for name, command in COMMANDS.items():
        if "name" in command.takes:  # any words are one
            continue
        before = chat.last.id
        await chat.send(f"/{name} whatnot, please")
        await chat.wait(2)
        texts = [message.text for message in chat.messages if message.id > before]
        assert sum("I don’t know “whatnot”" in text for text in texts) == 1, name
        assert len(texts) == 1 + command.only_shows, name
    assert world.rows(Game) == [game] and not world.rows(Contest)
    for words in ("hard " * 41, "的" * 200, "." * 200, "ﷺ" * 20):
        assert "too long" in await chat.send(f"/newgame {words}")


@pytest.mark.parametrize("words", ["the race", "race.", "гонка", "Гонку!", "竞速"])
@pytest.mark.slow
async def test_stopping_the_race_leaves_the_game(world, group, words):
    await group.start_game()
    await group.send("/race")
    await group.send(f"/stop {words}")
    assert world.rows(Contest)[0].is_closed and world.rows(Game)[0].status == "playing"


async def test_stopping_the_game_leaves_the_race(world, group):
    await group.send("/race")
    assert await group.send("/stop the game") == "No game is going here."
    assert not world.rows(Contest)[0].is_closed


async def test_top_takes_a_period(chat):
    for words, shown in {"today": "Today", "за всё время": "All time", "本周": "Week"}.items():
        assert f"Leaders · {shown}" in await chat.send(f"/top {words}")


async def test_a_races_length_is_read_as_people_type_it(world, chat):
    lengths = {"2 hrs": 120, "1h 30m": 90, "1h30m 4": 90, "1个小时": 60, "1,5 часа": 90}
    for words, minutes in (lengths | {"4,5m": 5, "на полчаса": 30, "for an hour": 60}).items():
        await chat.send(f"/race {words}")
        await chat.send("/stop race")
        assert world.rows(Contest)[-1].minutes == minutes, words
    assert "write 30m" in await chat.send("/race 30")
    assert "“10m” or “20m”?" in await chat.send("/race 10m 20m")


@pytest.mark.parametrize(
    ("caption", "size", "level", "named"),
    [
        ("4 на 4", 4, "classic", None),
        ("4 by 4", 4, "classic", None),
        ("4x4 hard please", 4, "hard", None),
        ("4х4сложно", 4, "hard", None),
        ("/newgame winter 5", 5, "classic", None),
        ("winter", 3, "classic", None),
        ("my turn", 3, "classic", None),
        ("5 years ago", 3, "classic", None),
        ("what a view, " * 30, 3, "classic", None),
        ("4 hrad", 4, "classic", "hrad"),
        ("make it 5x5 if you can", 5, "classic", "make"),
        ("8x8", 3, "classic", "8x8"),
    ],
    ids=lambda value: str(value)[:20],
)
@pytest.mark.slow
async def test_a_caption_is_options_or_a_remark(chat, caption, size, level, named):
    chat.telegram.send_photo(chat.user, chat.chat, photos.square(), caption)
    await chat.wait(3)
    assert (chat.deal.picture_name, chat.deal.size, chat.deal.level) == (None, size, level)
    remarks = [message.text for message in chat.messages if not message.file]
    assert [f"“{named}”" in remark for remark in remarks] == [True] * bool(named)


async def test_labels_and_directions_are_moves(chat):
    await chat.start_game(position="2 3 1 / 4 5 6 / 7 8 9 / _")
    for text, moves in [("9↓", 1), ("Up", 2), ("9↓ 8→", 4), ("влево 上", 6), ("9 down, 8 5!", 9)]:
        await chat.send(text)
        assert chat.game.moves == moves, text
    assert "5 can only slide ↑" in await chat.send("5↓")
    assert "Tap the buttons" in await chat.send("download")


async def test_the_classic_puzzle_goes_by_its_name_in_stats_and_takes_no_photo(world, chat):
    for words, size in {"8-puzzle": 3, "24 puzzle": 5, "35 数字": 6, "пятнашки 8": 3}.items():
        await chat.send(f"/newgame {words}")
        assert world.rows(Deal)[-1].size == size, words
    await chat.watch_shuffle()
    world.telegram.send_photo(chat.user, chat.chat, photos.square(), "/newgame 15")
    await chat.wait(3)
    assert "has no photo" in chat.last.text and len(world.rows(Deal)) == 4


async def test_the_longest_name_of_a_picture_can_be_typed(world, group):
    name, photo = "猫" * 24, world.telegram.send_photo(world.owl, group.chat, photos.square())
    await group.send(f"/addpicture {name}", reply_to=photo)
    await group.start_game(f"{name} 4")
    assert (group.deal.picture_name, group.deal.size) == (name, 4)


async def test_different_questions_that_wait_together_each_get_their_answer(world, group):
    for command in ("/help", "/stats", "/privacy", "/pictures"):
        group.write(command)
    for user, period, word in ((world.owl, "month", "foo"), (world.bear, "today", "bar")):
        group.write(f"/top {period}", by=user)
        group.write(f"/race {word}", by=user)
    await group.wait(10)
    said = "".join(message.text for message in group.messages)
    assert all(part in said for part in ("· Month", "· Today", "“foo”", "“bar”"))
