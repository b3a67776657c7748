import asyncio
from itertools import pairwise

import pytest

from bot.chat.routes import COMMANDS
from storage.schema import Game
from tests.support.world import NEAR_THE_END


@pytest.mark.parametrize(
    ("words", "picture", "size", "level"),
    [
        ("4x4 Hard", None, 4, "hard"),
        ("Harbour.jpg 5", "harbour", 5, "classic"),
        ("EASY 4×4 reef", "reef", 4, "easy"),
        ("６", None, 6, "classic"),
        ("4 x 4, “hard”!", None, 4, "hard"),
        ("4х4 Сложно гавань", "harbour", 4, "hard"),
        ("5x5困难", None, 5, "hard"),
        ("太空简单", "space", 3, "easy"),
        ("4️⃣ Harbor", "harbour", 4, "classic"),
        ("the baloons, 5 by 5, please", "balloons", 5, "classic"),
    ],
)
async def test_a_wish_is_read_as_people_type_it(chat, words, picture, size, level):
    await chat.send(f"/newgame {words}")
    assert (chat.deal.size, chat.deal.level) == (size, level)
    assert picture in (None, chat.deal.picture_name)


async def test_a_bad_wish_is_named_and_leaves_the_game_alone(chat):
    await chat.start_game()
    await chat.tap("⬇️")
    game = chat.game
    for words, answer in {
        "4 <b>hrad": "I don’t know “<b>hrad”",
        "../images/reef.jpg": "I don’t know “../images/reef.jpg”",
        "7": "“7” isn’t a size",
        "4x5": "“4x5” isn’t a size",
        "easy 4 hard": "“easy” or “hard”?",
        "turns": "Taking turns needs a group",
    }.items():
        assert answer in await chat.send(f"/newgame {words}")
        assert chat.last.labels
    assert chat.game == game
    choices = await chat.send("/newgame foo")
    assert all(word in choices for word in ("3, 4, 5, 6", "easy, medium, hard", "Harbour"))


async def test_a_new_game_takes_the_old_board_away_and_another_picture(world, chat):
    names = []
    for _ in range(6):
        await chat.send("/newgame easy")
        names.append(chat.deal.picture_name)
    assert all(one != other for one, other in pairwise(names))
    assert len(chat.messages) == len(world.rows(Game, status="playing")) == 1


async def test_board_moves_the_board_down(group):
    await group.start_game()
    await group.tap("⬇️")
    old = group.board
    await group.send("/board")
    assert group.boards == [group.last] != [old]
    assert group.pictured == group.position


async def test_stop_ends_the_game_and_offers_another(chat):
    assert await chat.send("/stop") == await chat.send("/board") == "No game is going here."
    await chat.start_game()
    assert await chat.send("/stop") == "Game ended."
    assert not chat.boards
    await chat.tap("New game")
    assert chat.game.status == "playing"


async def test_the_back_button_of_an_old_help_turns_its_message_to_the_rules(chat):
    await chat.send("/start")
    chat.last.content.keyboard[0][0]["callback_data"] = "help:rules"
    await chat.tap("easy one")
    assert [message.text[:13] for message in chat.messages] == ["❓ How to play"]


@pytest.mark.first_start
async def test_the_menus_list_the_commands(world, chat, group):
    private, shared = (
        {entry["command"] for entry in world.telegram.menu(world.owl, room.chat)}
        for room in (chat, group)
    )
    for_admins = {"addpicture", "removepicture", "takedown", "bar", "unbar", "strike"}
    assert private == set(COMMANDS) - {"start", "new", "hint", "undo", "restart"} - for_admins
    admins = {entry["command"] for entry in world.telegram.menu(world.fox, group.chat)}
    assert admins - shared == for_admins
    assert {"newgame", "race", "board"} <= shared


async def test_a_group_is_greeted_once_and_shown_commands_that_arrive(world):
    telegram = world.telegram
    den = telegram.add_group("Den", admins=[world.fox])
    telegram.open_link(world.fox, f"https://t.me/{telegram.bot.username}?startgroup=hello", den)
    await asyncio.sleep(10)
    telegram.promote_bot(world.fox, den)
    await asyncio.sleep(10)
    (hello,) = den.from_bot
    assert f"/newgame@{telegram.bot.username}" in hello.text
    assert hello.labels == [
        ["▶️ Play together"],
        ["🏁 Race", "📅 Daily"],
        ["⏰ Post the daily every day"],
    ]


async def test_chatter_gets_a_pointer_in_private_and_silence_in_a_group(world, chat, group):
    assert "Start a game" in await chat.send("hello there")
    await chat.start_game()
    assert "Tap the buttons" in await chat.send("/nonsense")
    world.telegram.privacy_mode = False
    for text in ("hello there", "9 8 5", "/nonsense"):
        await group.send(text)
    assert len(group.messages) == 1


@pytest.mark.parametrize("command", ["/stop", "/newgame"])
@pytest.mark.slow
async def test_a_game_in_progress_is_ended_only_by_its_starter_an_admin_or_idleness(
    world, group, command
):
    async def ends_it(player):
        game = group.game
        await group.send(command, by=player)
        return world.rows(Game, id=game.id)[0].status == "stopped"

    await group.start_game("easy", by=world.owl)
    await asyncio.sleep(500)
    await group.tap("⬇️", by=world.bear)
    await asyncio.sleep(500)
    assert not await ends_it(world.bear)
    assert group.last.labels == [["👇 Show the board"]]
    await asyncio.sleep(100)
    assert await ends_it(world.bear)
    for player in (world.owl, world.fox):
        await group.start_game("easy", by=world.fox)
        await group.send("/stop")
        await group.start_game("easy", by=world.owl)
        assert await ends_it(player)


async def test_a_slide_is_undone_only_by_its_maker_the_starter_or_an_admin(world, group):
    await group.start_game(by=world.owl)
    for player in (world.bear, world.owl, world.fox):
        await group.tap("⬇️", by=world.bear)
        assert "Last move: Bear" in group.board.text
        assert "Only whoever made that slide" in await group.tap("↩️", by=world.hare)
        assert await group.tap("↩️", by=player) == "↩️ 9 ↑ · 0 moves"


async def test_a_won_game_needs_no_permission_to_follow(world, group):
    await group.start_game(position=NEAR_THE_END)
    await group.solve()
    await group.tap("Next", by=world.hare)
    assert group.game.status == "playing"


async def test_an_old_invitation_posts_nothing_in_a_group_with_a_game(world, group):
    await group.start_game()
    calls = len(world.telegram.writes())
    assert f"/board@{world.telegram.bot.username}" in await group.tap("Play together")
    assert len(world.telegram.writes()) == calls
