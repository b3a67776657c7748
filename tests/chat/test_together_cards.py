"""Together cards, which are played on their own buttons in a chat that the bot is not in."""

import asyncio
import re

import pytest

from bot.demo.model import bad_request
from bot.pictures.gallery import Gallery
from bot.puzzle.board import Board
from storage.schema import Card, Chat, Game, Share, Total
from tests.support import pixels
from tests.support.cards import Elsewhere, query_of
from tests.support.telegram.faults import Fault
from tests.support.world import ARROW_KEYS


@pytest.fixture
async def pair(world, chat):
    await chat.send("/start")
    return Elsewhere.pair(world)


def on_buttons(card, size):
    """Read the numbered puzzle's board from a card's buttons."""
    labels = [label for row in card.labels[:size] for label in row]
    return Board(size, tuple(int(re.sub(r"\D", "", label) or 0) for label in labels))


async def test_two_friends_solve_the_numbered_puzzle_on_a_cards_buttons_alone(world, pair):
    card = await pair.send_card("reef 3 easy together")
    assert card.file is None and card.text.startswith("🤝 Solve it with Fox\nTap a blue")
    start = on_buttons(card, 3)
    await pair.tap("➡️", by=world.owl)
    assert pair.position == on_buttons(card, 3) == start.play("R")
    for number, arrow in enumerate(pair.solution):
        await pair.tap(ARROW_KEYS[arrow], by=(world.fox, world.owl)[number % 2])
    assert re.match(
        r"🎉 Solved in .*\n.*Par.*\n(Fox|Owl): \d+ · (Fox|Owl): \d+\n🧩 Make", card.text
    )
    assert not world.rows(Total) and not world.rows(Share) and len(pair.messages) == 1
    pair.press("Next", by=world.owl)
    assert await pair.tap("Next") == "A game is already going here."
    assert "0 moves" in card.text and pair.position == on_buttons(card, 3) and card.file is None
    assert {call.method for call in world.telegram.writes(pair.chat)} == {"editMessageText"}


async def test_a_large_board_with_no_picture_has_a_button_for_every_tile(pair):
    card = await pair.send_card("6 together")
    await pair.tap("➡️")
    assert on_buttons(card, 6) == pair.position and "🔢" not in str(card.labels)


async def test_with_the_app_the_card_shows_each_position_and_opens_live(world, app, pair):
    card = await pair.send_card("reef easy together")
    first = card.file.data
    await pair.tap("⬇️", by=world.owl)
    assert pair.pictured == pair.position
    assert str(pixels.read_board(first, pair.square, 3)) == pair.deal.board
    assert (await app.open(world.bear, pair.game)).opened["refusal"] == "MemberUnknown"
    press = pair.press("📱", by=world.owl)
    await pair.wait()
    await world.skip_days(1)
    page = await app.open(world.owl, press.answer.url.partition("=app_")[2])
    await page.slide(pair.solution[0])
    await pair.wait()
    assert pair.game.moves == 2 and pair.pictured == pair.position
    square = pair.square
    await page.slide(*pair.solution)
    await pair.wait()
    assert card.file.data == square and card.labels == [["▶️ Next"]]
    await page.ask("next")
    await pair.wait()
    assert pair.game.id == page.game["id"] and pair.pictured == pair.position
    assert not (await app.open(world.owl, "me_0_0")).latest["progress"]["groups"]
    assert not [call for call in world.telegram.calls if call.method.startswith("getChat")]


async def test_friends_who_tap_at_once_get_the_usual_queue(world, pair):
    card = await pair.send_card("together")
    first, second = pair.press("➡️"), pair.press("⬇️", by=world.owl)
    await pair.wait()
    assert "1 move" in first.answer.text and second.answer.text == "It’s Fox’s go. You’re next."
    assert "👉 Fox is up · 1 waiting" in card.text
    await asyncio.sleep(60)
    assert "Last move: Fox" in card.text and len(pair.messages) == 1


@pytest.mark.parametrize("has_feedback", [True, False])
async def test_one_result_sent_twice_is_two_games(world, pair, has_feedback):
    world.telegram.inline.has_feedback = has_feedback
    channel, (result,) = Elsewhere.channel(world), (await pair.ask("together")).results
    for room, taps in ((pair, 1), (channel, 2), (pair, 3)):
        await room.send_result(result)
        for _ in range(taps):
            await room.tap("➡️")
    assert [game.moves for game in world.rows(Game)] == [1, 2, 3]
    assert [re.search(r"\d move", card.text)[0] for card in pair.messages] == ["1 move", "3 move"]


async def test_two_cards_in_one_chat_share_its_allowance(world, pair):
    channel = Elsewhere.channel(world)
    cards = [await channel.send_card("together") for _ in range(2)]
    for key in ("➡️", "⬅️") * 40:
        for card in cards:
            channel.press(key, on=card)
        await asyncio.sleep(1)
    await channel.wait(2)
    assert all("80 moves" in card.text for card in cards) and not world.telegram.throttled


async def test_a_forwarded_card_loses_its_buttons_and_keeps_a_link_to_start_another(world, pair):
    card = await pair.send_card("together")
    await pair.tap("➡️")
    forwarded = world.telegram.forward(world.owl, Elsewhere.pair(world).chat, card)
    (link,) = [each["url"] for each in forwarded.content.entities if "url" in each]
    world.telegram.open_link(world.bear, link)
    await (bear := world.private(world.bear)).wait()
    assert not forwarded.labels and "Send a puzzle to anyone" in bear.last.text


async def test_only_the_sender_restarts_and_the_game_stays_on_the_card(world, pair):
    card = await pair.send_card("together")
    await pair.tap("➡️", by=world.owl)
    await pair.tap("⋯", by=world.owl)
    assert "Its starter" in await pair.tap("Restart", by=world.owl)
    await pair.tap("Restart")
    await pair.tap("Start over")
    await world.restart()
    await pair.tap("➡️", by=world.owl)
    assert "1 move" in card.text and len(world.rows(Game)) == 2


@pytest.mark.parametrize(
    "data", ["set:language:ru", "run:race", "play:usual", "game:{game}:goal", "card:p_x:gap"]
)
async def test_a_press_that_no_card_has_changes_nothing(world, pair, data):
    card = await pair.send_card("together")
    await pair.tap("➡️")
    before = world.rows(Game), world.rows(Card), card.text
    press = world.telegram.press(world.owl, card, data.format(game=pair.game.id))
    await pair.wait()
    assert re.search("no longer works|doesn’t lead", press.answer.text)
    assert (world.rows(Game), world.rows(Card), card.text) == before
    assert not [each for each in world.rows(Chat) if each.chosen_language]


async def test_the_buttons_go_on_if_telegram_cannot_fetch_the_picture(world, app, pair):
    card = await pair.send_card("reef together")
    picture, refusal = (
        card.file,
        Fault(error=bad_request("failed to get HTTP URL content"), lands=False),
    )
    world.telegram.inject(refusal, on="editMessageMedia")
    await pair.tap("⬇️")
    await pair.wait()
    assert "1 move" in card.text and card.file is picture
    await pair.tap("➡️")
    assert pair.pictured == pair.position


async def test_a_card_that_nobody_presses_for_a_week_is_dead(world, pair):
    begun, _ = await pair.send_card("together"), await pair.send_card("together")
    await pair.tap("➡️", on=begun)
    await world.skip_days(7)
    assert "doesn’t lead" in await pair.tap("➡️")
    assert "2 moves" in await pair.tap("➡️", on=begun)


@pytest.mark.parametrize("text", ["together", "race reef"])
async def test_a_forged_press_cannot_claim_the_message_of_another_card(world, pair, text):
    card = await pair.send_card(text)
    before = card.text
    (own,) = (await pair.ask("6 together", by=world.owl)).results
    press = world.telegram.press(world.owl, card, f"card:{own['id']}:gap")
    await pair.wait(2)
    assert press.answer.text and card.text == before and not world.rows(Game)


async def test_a_first_press_that_is_no_move_names_no_mover(pair):
    card = await pair.send_card("3 together")
    await pair.tap("⋯")
    assert "0 moves" in card.text and "Last move" not in card.text


async def test_a_card_whose_picture_has_left_the_gallery_says_so(app, chat, pair, monkeypatch):
    await chat.send("/send reef together")
    monkeypatch.setattr(Gallery, "names", lambda _: ["winter"])
    query = await pair.ask(query_of(chat, "Send to a chat"))
    assert not query.results and "picture" in query.answer["button"]["text"]


async def test_a_card_is_kept_for_a_month_after_its_last_move(world, pair):
    await pair.send_card("together")
    for key, days in (("➡️", 20), ("⬅️", 29)):
        await pair.tap(key)
        await world.skip_days(days)
    assert world.rows(Card)
    await world.skip_days(2)
    assert not world.rows(Card)
