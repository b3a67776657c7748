import asyncio
import io
import json
from unittest import mock

import pytest

from bot import play
from bot.base.setup import SetupError
from bot.chat.updates.sources import MOST_BYTES
from storage.schema import Chat, Game, Slide
from tests.support import databases
from tests.support.cards import Elsewhere, play_card
from tests.support.ports import PUBLIC_URL
from tests.support.telegram import faults
from tests.support.world import NEAR_THE_END


def undelivered(world, chat, text):
    """The body of an update that only the test will post."""
    update = chat.write(text).update
    world.telegram.updates.pending.remove(update)
    return json.dumps(update.to_json())


async def test_the_bot_registers_it_and_a_game_is_played_through_it(world, chat, port):
    await port.open(webhook_url=PUBLIC_URL, webhook_secret="chosen")
    assert (world.telegram.webhook.url, world.telegram.webhook.secret) == (PUBLIC_URL, "chosen")
    await chat.start_game(position=NEAR_THE_END)
    await chat.tap(8)
    await chat.tap(9)
    assert "Solved in 2 moves" in chat.board.text
    assert [delivery.status for delivery in world.telegram.webhook.deliveries] == [200] * 4


async def test_with_no_secret_set_one_is_still_needed_and_outlives_a_restart(world, chat, port):
    await port.open(webhook_url=PUBLIC_URL)
    secret, body = world.telegram.webhook.secret, undelivered(world, chat, "/newgame")
    for wrong in ("", secret[:-1], secret + "0", secret.upper(), "ключ", world.settings.token):
        assert await port.post(body, secret=wrong) == (403, "Wrong secret")
    assert not world.rows(Chat)
    await port.open()
    assert await port.post(body, secret=secret) == (200, "")
    assert len(world.rows(Game)) == 1


async def test_what_is_too_large_or_malformed_is_dropped_and_not_asked_for_again(world, chat, port):
    await port.open(webhook_url=PUBLIC_URL)
    body = undelivered(world, chat, "/newgame").encode()

    async def with_no_stated_length():
        yield body.ljust(MOST_BYTES + 1)

    for large in (io.BytesIO(body.ljust(MOST_BYTES + 1)), with_no_stated_length()):
        assert await port.post(large) == (202, "Dropped: too large")
    for bad in (b"", body[:-1], b"\xff", b"[]", b'{"update_id": "1"}', b"[" * 100_000):
        assert await port.post(bad) == (202, "Dropped: not an update")
    assert not world.rows(Chat)
    assert await port.post(body.ljust(MOST_BYTES - 1)) == (200, "")


async def test_200_means_stored_and_a_repeat_changes_nothing(world, chat, port):
    await port.open(webhook_url=PUBLIC_URL)
    body = undelivered(world, chat, "/newgame")
    with databases.unreachable():
        assert await port.post(body) == (503, "Not stored")
    assert not world.rows(Game)
    for _ in range(2):
        assert await port.post(body) == (200, "")
        assert len(world.rows(Game)) == 1


async def test_a_command_waits_out_a_database_outage_and_a_press_is_told(world, chat, port):
    await port.open(webhook_url=PUBLIC_URL)
    await chat.start_game()
    with databases.unreachable():
        assert "didn’t count" in await chat.tap("⬇️")
        # The toast is in the 200 itself, so it can't show for a press that will come again.
        press = chat.press("⬇️")
        world.telegram.updates.pending.remove(press.update)
        status, body = await port.post(json.dumps(press.update.to_json()))
        assert status == 200 and "didn’t count" in json.loads(body)["text"] and not press.answer
        chat.write("D")
        await asyncio.sleep(60)
    await asyncio.sleep(70)
    assert chat.game.moves == 1
    assert chat.pictured == chat.position


async def test_switching_to_it_and_back_drops_and_doubles_nothing(world, chat, port):
    await chat.start_game()
    for url in (PUBLIC_URL, None, PUBLIC_URL, None):
        handled = chat.write("D")
        await chat.wait()
        await world.stop()
        world.telegram.deliver_again(handled)  # as if its acknowledgement was lost
        chat.write("U")
        await port.open(webhook_url=url)
        await asyncio.sleep(10)
    assert [slide.path for slide in world.rows(Slide)] == list("DU" * 4)


async def test_an_address_that_telegram_refuses_ends_the_bot_with_its_reason(world):
    reason = "bad webhook: An HTTPS URL must be provided for webhook"
    world.telegram.inject(faults.refused(reason), on="setWebhook")
    await world.restart(webhook_url="http://bot.example.org", port=0)
    task, world.task = world.task, None
    with pytest.raises(SetupError, match=r"(?i)an HTTPS URL must"):
        await task


async def test_a_fault_of_dns_is_waited_out_and_fails_the_health_check(world, chat, port):
    reason = "bad webhook: Failed to resolve host: Temporary failure in name resolution"
    world.telegram.inject(faults.refused(reason), on="setWebhook", times=3)
    await port.open(webhook_url=PUBLIC_URL)
    assert await port.get("/healthz") == (503, "Telegram can't resolve the host of WEBHOOK_URL")
    await asyncio.sleep(10)
    assert await port.get("/healthz") == (200, "ok")
    assert "How to play" in await chat.send("/help")


async def test_an_update_that_always_breaks_a_constraint_is_dropped(world, chat, port, caplog):
    def add_the_chat_again(act, *_):
        act.tx.add(Chat(telegram_id=act.chat.telegram_id, is_group=False, detected_language="en"))

    await port.open(webhook_url=PUBLIC_URL)
    with mock.patch.object(play, "start_game", add_the_chat_again):
        chat.write("/newgame")
        await asyncio.sleep(10)
    assert [delivery.status for delivery in world.telegram.webhook.deliveries] == [200]
    assert "Handling an update failed" in caplog.text
    caplog.clear()


async def test_a_card_is_asked_for_sent_and_kept_up_to_date_through_it(world, port):
    await port.open(webhook_url=PUBLIC_URL)
    card = await Elsewhere.pair(world).send_card("race reef easy")
    await play_card(world, world.owl, card)
    assert "🥇 Owl" in card.text
