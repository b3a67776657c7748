"""Cards and one's own photos in the app, through its socket and its HTTP routes."""

import asyncio
import io
import math
from urllib.parse import parse_qs, urlsplit

import pytest

from bot.engine import budgets
from bot.pictures.intake import MOST_BYTES
from bot.web import card_pictures
from storage.schema import Card, Game, Upload
from tests.support import photos
from tests.support.cards import Elsewhere, link_of
from tests.support.photos import colours_along, three_friends
from tests.support.telegram import faults


async def upload(app, page, file, position=500):
    """Post a photo as the page does, and return the answer."""
    url, headers = f"{app.url}photos?position={position}", {"Authorization": page.token}
    async with app.http.post(url, data=file, headers=headers) as response:
        return await response.json()


async def send_surprise(world, app):
    fox = await app.open(world.fox, "gallery")
    wanted = {"kind": "upload", "subject": (await upload(app, fox, photos.square()))["upload"]}
    assert "can’t be recalled" in (await fox.ask("share", **wanted))["warning"]
    assert not world.rows(Card)
    reply = await fox.ask("share", **wanted, is_sure=True, may_prepare=True)
    pair = Elsewhere.pair(world)
    return await world.telegram.inline.send_prepared(world.fox, pair.chat, reply["prepared"])


async def test_a_card_comes_with_each_way_to_send_it_that_there_is(world, app):
    page, wanted = await app.open(world.fox, "gallery"), {"kind": "race", "picture": "reef"}
    reply = await page.ask("share", **wanted, may_prepare=True)
    _, result = world.telegram.inline.prepared[reply["prepared"]]
    assert result["id"] == reply["query"] and not world.rows(Card)
    assert parse_qs(urlsplit(reply["url"]).query)["url"][0].endswith(f"?start={reply['query']}")
    world.telegram.inject(faults.DROPPED, on="savePreparedInlineMessage")
    assert (await page.ask("share", **wanted, may_prepare=True)).keys() == {
        "type",
        "id",
        "query",
        "url",
    }
    world.telegram.inline.is_on = False
    await app.start()
    page = await app.open(world.fox, "gallery")
    assert (await page.ask("share", **wanted, may_prepare=True)).keys() == {"type", "id", "url"}


async def test_a_together_cards_link_leads_to_a_button_that_sends_it(world, app, chat):
    page = await app.open(world.fox, "gallery")
    reply = await page.ask("share", kind="together", picture="reef")
    world.telegram.open_link(world.fox, reply["url"])
    await chat.wait()
    assert (
        chat.button("Send to a chat")[1]["switch_inline_query_chosen_chat"]["query"]
        == reply["query"]
    )


async def test_a_cards_deal_waits_for_the_clock_and_a_surprise_hides_its_goal(world, app):
    link = link_of(await send_surprise(world, app))
    owl = await app.open(world.owl, link)
    lobby = owl.latest["lobby"]
    assert lobby["hides_goal"] and lobby["contest"]["card"]["heading"] == "🎁 From Fox"
    assert not world.rows(Game) and not world.rows(Upload)
    await owl.ask("open", target=link, is_ready=True)
    bear = await app.open(world.bear, link, is_ready=True)
    assert owl.game["hides_goal"] and bear.game["cells"] == owl.game["cells"]
    await bear.ask("do", verb="give_up")
    assert (await bear.ask("open", target=owl.game["target"]))["refusal"] == "NoGoal"
    for kind, verb in (
        ("share", {"kind": "game", "subject": owl.game["id"], "is_sure": True}),
        ("do", {"verb": "end_race"}),
    ):
        assert "refusal" in await owl.ask(kind, **verb)


async def test_cards_are_listed_and_withdrawn_in_the_app(world, app):
    card = await send_surprise(world, app)
    link, fox = link_of(card), await app.open(world.fox, "gallery")
    owl = await app.open(world.owl, link, is_ready=True)
    photo, ((card_id, name),) = owl.game["picture"], (await fox.ask("cards"))["cards"]
    assert name == "🎁 Photo · 3×3 · Jun 15"
    assert (await owl.ask("cards", withdraw=card_id))["refusal"] == "DeadLink"
    assert (await fox.ask("cards", withdraw=card_id))["cards"] == []
    await asyncio.sleep(8)
    assert "withdrawn" in card.text and owl.game["picture"] != photo
    assert (await app.open(world.bear, link)).opened["refusal"] == "CardWithdrawn"


@pytest.mark.parametrize(("position", "channel"), [(0, 0), (500, 1), (1000, 2)])
async def test_an_upload_is_cut_where_its_player_chose(world, app, chat, position, channel):
    page = await app.open(world.fox, "gallery")
    sent = await upload(app, page, three_friends(), position)
    assert (await (await app.open(world.owl)).ask("start", **sent))["refusal"] == "PhotoGone"
    await page.ask("start", **sent)
    await chat.send("/board")
    assert colours_along(chat.square) == [channel] * 3 and chat.deal.poster == world.fox.id
    assert not world.rows(Upload)


async def test_an_upload_asks_before_it_ends_a_game_and_is_kept_meanwhile(world, app):
    page = await app.open(world.fox, "gallery")
    await page.ask("start")
    await page.slide("D")
    sent = await upload(app, page, photos.square())
    asked = await page.ask("start", **sent)
    assert asked["refusal"] == "GameHasMoves"
    await page.ask("start", **sent, replacing=asked["game"])
    assert page.game["title"] == "Photo"


async def test_an_upload_meets_the_chats_decoder_limits_and_privacy_rules(
    world, app, chat, monkeypatch
):
    monkeypatch.setitem(budgets.LIMITS, "files", (3, 60_000))
    await app.start()
    page = await app.open(world.fox, "gallery")
    assert "isn’t a picture" in (await upload(app, page, b"%PDF-1.7"))["text"]
    assert "over 20 MB" in (await upload(app, page, io.BytesIO(bytes(MOST_BYTES + 1))))["text"]
    assert "can’t read" in (await upload(app, page, photos.square(), position=1001))["text"]
    for _ in range(2):
        await upload(app, page, photos.PHOTOS["metadata"]().data)
    assert "a lot of photos" in (await upload(app, page, photos.square()))["text"]
    (kept,) = world.rows(Upload)
    assert photos.SECRET not in kept.square
    await chat.send("/forgetme")
    await chat.tap("Delete")
    assert not world.rows(Upload)
    page.token = "forged"
    assert "can’t tell who" in (await upload(app, page, photos.square()))["text"]


async def test_a_cards_picture_is_drawn_only_so_often(world, app, monkeypatch):
    monkeypatch.setattr(card_pictures, "MOST_A_MINUTE", 3)
    await app.start()
    card = await send_surprise(world, app)
    (result,) = (await Elsewhere.pair(world).ask(link_of(card))).results
    address = result["photo_url"].replace(world.settings.app_url, app.url)
    assert [(await app.http.get(address)).status for _ in range(3)] == [200, 200, 429]


async def test_with_inline_mode_off_a_together_cards_link_says_what_to_do(world, app, chat):
    world.telegram.inline.is_on = False
    await app.start()
    page = await app.open(world.fox, "gallery")
    world.telegram.open_link(world.fox, (await page.ask("share", kind="together"))["url"])
    await chat.wait()
    assert "only in a group" in chat.last.text


async def test_a_card_is_refused_until_the_bot_has_reached_telegram(world, app):
    outage = world.telegram.inject(faults.BAD_GATEWAY, on="getMe", times=math.inf)
    await app.start()
    page = await app.open(world.fox, "gallery")
    assert "Try again in a moment" in str(await page.ask("share", kind="race", picture="reef"))
    outage.stop()
    await asyncio.sleep(21)
    assert "url" in await page.ask("share", kind="race", picture="reef")
