"""Seeded fuzzing through the real bot. `world` fails a test on any bug logged or rule broken."""

import asyncio
import json
from random import Random

import pytest

from bot.chat.routes import BUTTONS, COMMANDS
from bot.puzzle.notation import read_board
from storage.schema import Deal, Game, Scoreboard, Slide
from tests.support.mutations import mutate_bytes, mutate_fields, mutate_json
from tests.support.ports import PUBLIC_URL

WORDS = ["3", "4x4", "７", "hard", "Easy", "turns", "harbour.jpg", "5m", "25h", "race", "困难", ","]

pytestmark = pytest.mark.parametrize("rounds", [15, pytest.param(200, marks=pytest.mark.slow)])


def check_games(world):
    """Each game's slides lead from its deal to its board."""
    for game in world.rows(Game):
        (deal,) = world.rows(Deal, id=game.deal_id)
        path = "".join(slide.path for slide in world.rows(Slide, game_id=game.id))
        assert read_board(deal.board).play(path) == read_board(game.board)


async def test_every_command_is_answered_whatever_its_words(world, chat, rounds):
    rng = Random(rounds)
    for _ in range(rounds):
        command = rng.choice([*COMMANDS, *["newgame", "race"] * 6, "nonsense", "NewGame"])
        words = mutate_fields(rng, rng.sample(WORDS, rng.randrange(4)), WORDS)
        writes = len(world.telegram.writes())
        chat.write(text := f"/{command} " + rng.choice([" ", " ", "", "\n"]).join(words))
        await chat.wait(3)
        assert len(world.telegram.writes()) > writes, text
    check_games(world)


async def test_every_press_is_answered_whatever_its_data(world, chat, rounds):
    rng, buttons = Random(rounds), []
    for command in ("/start", "/help", "/settings", "/top", "/race", "/daily", "/newgame"):
        await chat.send(command)
    for message in chat.messages:
        keys = (key for row in message.content.keyboard for key in row if "callback_data" in key)
        buttons += [(message, key["callback_data"].split(":")) for key in keys]
    vocabulary = sorted({*BUTTONS, *(field for _, fields in buttons for field in fields)})
    toasts = set()
    for _ in range(rounds * 4):
        message, fields = rng.choice(buttons)
        data = ":".join(mutate_fields(rng, fields, vocabulary))[:64]
        press = world.telegram.press(world.fox, message, data)
        await asyncio.sleep(0.2)
        assert press.answer and "couldn’t save" not in press.answer.text, data
        toasts.add(press.answer.text)
    assert len(toasts) > 2
    check_games(world)


async def test_only_the_true_link_joins_a_race(world, group, rounds):
    rng, owl = Random(rounds), world.private(world.owl)
    await group.send("/race 24h")
    (scoreboard,) = world.rows(Scoreboard)
    for _ in range(rounds):
        parameter = "".join(mutate_fields(rng, scoreboard.token, "0123456789abcdefABCDEF_-"))
        if "".join(filter(str.isprintable, parameter)).strip() != scoreboard.token:
            writes = len(world.telegram.writes(owl.chat))
            await owl.send(f"/start {parameter}")
            assert len(world.telegram.writes(owl.chat)) > writes, parameter
    assert not world.rows(Game)
    await owl.send(f"/start {scoreboard.token}")
    assert owl.boards


async def test_no_webhook_body_is_asked_for_again_or_stops_the_bot(
    world, chat, port, caplog, rounds
):
    rng = Random(rounds)
    await port.open(webhook_url=PUBLIC_URL)
    group = await world.group("group")
    await chat.send("/newgame")
    await chat.tap("⬇️")
    await chat.send("U")
    world.telegram.upgrade(world.fox, group.chat)
    await group.wait()
    updates = [delivery.update.to_json() for delivery in world.telegram.webhook.deliveries]
    for number in range(rounds * 4):
        update = rng.choice(updates) | {"update_id": number}
        body = json.dumps(mutate_json(rng, update)).encode()
        body = mutate_bytes(rng, body) if rng.random() < 0.1 else body
        status, _ = await port.post(body)
        assert status in (200, 202), body
    await asyncio.sleep(30)
    # An update that Telegram could never send may be logged and dropped, and nothing else may fail.
    bugs = {line.partition(" failed")[0] for line in caplog.messages if ".py:" in line}
    assert bugs <= {"Reading an update", "Handling an update"}
    caplog.clear()
    world.telegram.violations.clear()  # it was made to answer presses and chats that never were
    assert "How to play" in await world.private(world.owl).send("/help")
    check_games(world)
