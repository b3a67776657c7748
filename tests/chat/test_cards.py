"""Cards that are sent by inline mode or forwarded, and played in private."""

import asyncio
import io
import re
from argparse import Namespace
from unittest.mock import patch

import pytest
from PIL import Image

from bot.chat.updates import inline_mode
from bot.cli import players
from bot.play.cards import drafts
from storage.schema import Card, Chat, Contest, Game, OutboxMessage, Scoreboard, Share, Total
from storage.tables import Row
from tests.support import crowds, photos, pixels
from tests.support.cards import Elsewhere, link_of, play_card, query_of
from tests.support.ports import request
from tests.support.world import NEAR_THE_END


@pytest.fixture
async def pair(world, chat):
    """Provide a chat between Owl, who has never met the bot, and Fox, who has."""
    await chat.send("/start")
    return Elsewhere.pair(world)


def listed(query):
    return [f"{result['title']}: {result['description']}" for result in query.results]


async def follow(world, user, card):
    """Follow a card's link in private, and return the bot's answer."""
    return await world.private(user).send(f"/start {link_of(card)}")


async def withdraw(chat, label="🗑"):
    await chat.send("/send")
    await chat.tap("Cards I’ve sent")
    await chat.confirm(label)
    await asyncio.sleep(8)


async def send_surprise(world, chat, pair):
    """Have Fox send a photo to the bot and then on to Owl, and return the card."""
    world.telegram.send_photo(world.fox, chat.chat, photos.square(), "easy")
    await chat.watch_shuffle()
    await chat.tap("🎁")
    assert "can’t be recalled" in chat.last.text and not world.rows(Card)
    await chat.tap("Send my photo")
    return await pair.send_card(query_of(chat, "Send to a chat"))


# These tests cover queries.


async def test_a_query_lists_the_daily_the_numbers_and_the_gallery_and_stores_nothing(
    world, app, chat, pair
):
    world.telegram.send_photo(world.fox, chat.chat, photos.square())
    await chat.watch_shuffle()
    before = [world.rows(each) for each in Row.__subclasses__() if each.table.name != "timestamps"]
    for user in (world.fox, world.owl):
        assert listed(await pair.ask(by=user))[:4] == [
            "📅 Daily: 🧩 Daily puzzle, Jun 15",
            "🏁 Race: Numbers · 4×4 · medium",
            "🤝 Together: Bakery · 3×3 · medium",
            "🏁 Race: Bakery · 3×3 · medium",
        ]
        assert "Photo" not in str(listed(await pair.ask("photo", by=user)))
    after = [world.rows(each) for each in Row.__subclasses__() if each.table.name != "timestamps"]
    assert after == before


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("reef 4 together", ["🤝 Together: Reef · 4×4 · medium"]),
        ("Hard, REEF  race", ["🏁 Race: Reef · 3×3 · hard"]),
        ("риф вместе 5х5", ["🤝 Together: Reef · 5×5 · medium"]),
        ("race 6 vol", ["🏁 Race: Volcano · 6×6 · medium"]),
        ("8", ["🏁 Race: Numbers · 3×3 · medium", "🤝 Together: Numbers · 3×3 · medium"]),
        ("today", ["📅 Daily: 🧩 Daily puzzle, Jun 15"]),
    ],
)
async def test_words_narrow_a_query_as_they_do_after_newgame(app, pair, text, expected):
    assert listed(await pair.ask(text)) == expected


async def test_results_can_be_told_apart_by_their_thumbnails_alone(world, app, pair):
    fetch = world.telegram.inline.fetch
    shown = [(await fetch(each["thumbnail_url"])).data for each in (await pair.ask("reef")).results]
    assert len(shown) == 2 and pixels.difference(*shown) > photos.TOLERANCE


async def test_a_word_that_means_nothing_is_named_above_the_results(pair):
    query = await pair.ask("4 <b>zebra")
    assert query.answer["button"]["text"] == "I don’t know “<b>zebra”." and query.results
    assert "isn’t a size" in (await pair.ask("9x9")).answer["button"]["text"]
    for text in ("#1", "#" + "9" * 30, "#²", "p_" + "A" * 40, "x" * 256):
        assert (await pair.ask(text)).answer["button"]["text"]


async def test_a_long_list_comes_a_page_at_a_time(pair, monkeypatch):
    whole = listed(await pair.ask())
    monkeypatch.setattr("bot.chat.features.cards.queries.PAGE", 10)
    first = await pair.ask()
    second = await pair.ask(offset=first.answer["next_offset"])
    assert listed(first) + listed(second) == whole and not second.answer["next_offset"]


async def test_queries_have_a_budget_for_each_person(world, pair):
    ask = world.telegram.inline.ask
    queries = [ask(world.fox, pair.chat, "today") for _ in range(inline_mode.MOST_QUERIES + 5)]
    assert (await pair.ask(by=world.owl)).results
    await pair.wait()
    assert sum(query.answer is not None for query in queries) == inline_mode.MOST_QUERIES


# These tests cover races.


async def test_a_stranger_plays_a_race_and_the_card_and_its_sender_follow(world, app, chat, pair):
    card = await pair.send_card("reef easy")
    picture, sent = card.file, card.text
    assert sent == "🏁 A race from Fox\nReef · 3×3 · easy\nFewest moves wins\nOpen until Jun 22"
    assert all("url" in key for row in card.content.keyboard for key in row)
    assert await follow(world, world.owl, card) == (
        "🏁 From Fox · 0 moves\nSlide 9 down into the pocket\nTap a blue button to slide its tile."
    )
    owl = await play_card(world, world.owl, card, extra_moves=2)
    assert "You’re the first to solve it!" in owl.board.text
    assert re.fullmatch(re.escape(sent) + r"\n\n🥇 Owl · \d+ moves · .*\nSolved by: 1", card.text)
    assert chat.last.text.startswith("🎉 Owl solved your card\n🏁 Reef · 3×3")
    await world.skip_days(6)
    bear = await play_card(world, world.bear, card)
    assert bear.deal == owl.deal and re.search(r"🏆 Bear: .*\nOwl: ", bear.board.text)
    assert re.search(r"🥇 Bear.*\n🥈 Owl.*\nSolved by: 2", card.text) and card.file is picture
    assert len(chat.ringing) == 1
    link = link_of(card)
    await world.skip_days(1)
    assert "Finished" in card.text and card.labels == [["🧩 Make your own"]]
    assert "has ended" in await world.private(world.hare).send(f"/start {link}")
    assert not world.rows(Total) and not world.rows(Share)


async def test_one_tap_sends_a_new_race_back(world, pair):
    owl = await play_card(world, world.owl, await pair.send_card("reef easy"))
    back = await pair.send_card(query_of(owl, "Send one back"), by=world.owl)
    assert back.text.startswith("🏁 A race from Owl") and "3×3 · easy" in back.text
    assert "Reef" not in back.text


@pytest.mark.parametrize(
    ("typed", "aim"), [("7 7 8 9", "To beat: 4 moves"), ("8 9", "Match 2 moves, the fewest")]
)
async def test_a_win_is_sent_with_its_deal_and_its_result(world, chat, pair, typed, aim):
    await chat.start_game(position=NEAR_THE_END)
    await chat.send(typed)
    won, asked = chat.game, query_of(chat, "Send to a friend")
    assert not (await pair.ask(asked, by=world.owl)).results
    card = await pair.send_card(asked)
    await follow(world, world.owl, card)
    assert aim in card.text and str(world.private(world.owl).position) == NEAR_THE_END
    owl = await play_card(world, world.owl, card, extra_moves=0)
    assert f"Fox: {won.moves} moves" in owl.board.text and "🏆 Owl: 2 moves" in owl.board.text
    assert "That card is yours" in await follow(world, world.fox, card) and chat.game == won


async def test_the_dailys_card_has_the_result_and_streak_and_neither_deal_nor_picture(
    world, app, chat, pair
):
    await chat.send("/daily")
    moves = await chat.solve()
    card = await pair.send_card(query_of(chat, "Send to a friend"))
    assert re.fullmatch(
        rf"📅 The daily, from Fox\n.*Jun 15\n{moves} moves · .*⭐\n🔥 1 day.*", card.text
    )
    assert card.file.data == (await pair.send_card("today", by=world.bear)).file.data
    owl = await play_card(world, world.owl, card, extra_moves=2)
    assert owl.deal == chat.deal and "Place 2 of 2 on the card" in owl.board.text
    assert re.search(r"🥇 Fox.*\n🥈 Owl.*\nSolved by: 2", card.text)
    await world.skip_days(3)
    venues = {each.id for each in world.rows(Chat) if each.is_venue}
    assert "Finished" in card.text and not [t for t in world.rows(Total) if t.chat_id in venues]


async def test_a_daily_pays_its_player_and_names_them_on_their_own_card_alone(world, pair):
    card, other = await pair.send_card("today"), await Elsewhere.channel(world).send_card("today")
    owl = await play_card(world, world.owl, card)
    assert "🥇 Owl" in card.text and "Owl" not in other.text
    assert re.search(r"Owl.*20", await owl.send("/top"))


async def test_the_cards_that_a_player_has_sent_crowd_no_group_out_of_the_dailys_result(
    chat, group, pair
):
    for _ in range(4):
        await pair.send_card("today")
    await group.send("/daily")
    await chat.send("/daily")
    await chat.solve()
    places = [line for line in chat.board.text.splitlines() if re.match("Place|Also", line)]
    assert places == [
        "Place 1 of 1 in “Den”",
        "Place 1 of 1 on the card",
        "Place 1 of 1 among everyone so far",
    ]


async def test_a_result_that_had_hints_says_so(world, chat, pair):
    await chat.start_game(position=NEAR_THE_END)
    await chat.confirm("💡")
    await chat.solve()
    assert "2 moves 💡" in (await pair.send_card(query_of(chat, "Send to a friend"))).text


async def test_one_result_sent_to_two_chats_and_forwarded_is_one_race(world, pair):
    channel, (result,) = Elsewhere.channel(world), (await pair.ask("race reef easy")).results
    first, second = await pair.send_result(result), await channel.send_result(result)
    forwarded = world.telegram.forward(world.owl, Elsewhere.pair(world).chat, first)
    sent = forwarded.text
    await play_card(world, world.owl, first)
    await play_card(world, world.bear, forwarded)
    assert len(world.rows(Contest)) == 1 and forwarded.text == sent
    assert first.text == second.text and "Solved by: 2" in second.text


async def test_play_works_though_telegram_never_says_that_a_card_was_sent(world, chat, pair):
    world.telegram.inline.has_feedback = False
    card = await pair.send_card("reef easy")
    sent = card.text
    await world.restart()
    assert not world.rows(Card)
    await play_card(world, world.owl, card)
    assert card.text == sent and "Owl solved your card" in chat.last.text


@pytest.mark.parametrize("has_feedback", [True, False])
async def test_someone_who_has_never_met_the_bot_can_send_a_card(world, pair, has_feedback):
    world.telegram.inline.has_feedback = has_feedback
    card = await pair.send_card("reef easy", by=world.owl)
    assert card.text.startswith("🏁 A race from Owl")
    assert ("From Owl" in await follow(world, world.bear, card)) == has_feedback
    await play_card(world, world.bear, card)
    assert not world.private(world.owl).posts


async def test_names_on_a_card_stay_text(world, pair):
    world.fox.first_name, world.owl.first_name = "<b>F&x", "<a>Owl"
    card = await pair.send_card("reef easy")
    await play_card(world, world.owl, card)
    assert card.text.startswith("🏁 A race from <b>F&x") and "🥇 <a>Owl" in card.text


async def test_a_card_stays_in_its_senders_language(world, pair):
    world.fox.language_code = "ru"
    card = await pair.send_card("reef easy")
    await play_card(world, world.owl, card)
    assert "Собрали: 1" in card.text


@pytest.mark.slow
async def test_a_card_that_thousands_play_is_edited_within_a_groups_allowance(world, pair):
    channel = Elsewhere.channel(world)
    cards = [await channel.send_card("reef easy") for _ in range(2)]
    with world.database.transaction(writes=True) as tx:
        crowds.fill_contest(tx, tx.all(Scoreboard)[0], won=5000)
    users = [world.telegram.add_user(f"P{number}") for number in range(30)]
    await asyncio.gather(
        *(asyncio.create_task(_play_later(world, user, cards, n)) for n, user in enumerate(users))
    )
    assert "Solved by: 5015" in cards[0].text and "Solved by: 15" in cards[1].text
    assert len(world.telegram.writes(channel.chat)) > 15 and not world.telegram.throttled


async def _play_later(world, user, cards, number):
    await asyncio.sleep(2 * number)
    await play_card(world, user, cards[number % 2])


# These tests cover surprises.


async def test_a_surprise_shows_its_photo_only_at_the_win(world, app, chat, pair):
    card = await send_surprise(world, chat, pair)
    assert card.text.startswith("🎁 A surprise from Fox\n3×3 · easy\nSolve it to see the photo.")
    owl = world.private(world.owl)
    await owl.send("/settings")
    await owl.tap("Numbers")
    await follow(world, world.owl, card)
    assert owl.deal.board != chat.deal.board and owl.button(9) and "🖼" not in str(owl.board.labels)
    forged = world.telegram.press(world.owl, owl.board, f"game:{owl.game.id}:goal")
    await owl.wait()
    assert "It’s a surprise" in forged.answer.text
    shown, own = (Image.open(io.BytesIO(room.board.file.data)).convert("L") for room in (owl, chat))
    goal = (500, 30, 640, 170)
    assert shown.crop(goal).entropy() < 2 < 4 < own.crop(goal).entropy()
    await owl.solve()
    assert pixels.difference(owl.board.file.data, photos.square()) < photos.TOLERANCE
    assert "Send one back" in str(owl.board.labels)
    await play_card(world, world.fox, card)
    assert "Owl: " in chat.board.text and "Send" not in str(chat.board.labels)


async def test_withdrawing_a_surprise_takes_its_photo_from_everywhere(world, app, chat, pair):
    card = await send_surprise(world, chat, pair)
    (result,) = (await pair.ask(link_of(card))).results
    address, blurred = result["photo_url"].replace(world.settings.app_url, app.url), card.file.data
    owl = await play_card(world, world.owl, card)
    assert (await app.http.get(address)).status == 200
    assert (await request("GET", address.replace(".jpg", "A.jpg")))[0] == 404
    await withdraw(chat)
    assert card.text == "This card has been withdrawn." and card.file.data != blurred
    assert (await request("GET", address))[0] == 404
    assert pixels.difference(owl.board.file.data, photos.square()) > photos.TOLERANCE
    assert chat.deal.picture_name is None


async def test_a_takedown_of_the_photo_withdraws_its_surprise(world, app, chat, pair):
    card = await send_surprise(world, chat, pair)
    link, owl = link_of(card), world.private(world.owl)
    await follow(world, world.owl, card)
    await chat.send("/takedown")
    await chat.agree()
    await pair.wait(2)
    assert "withdrawn" in card.text and "withdrawn" in await chat.send(f"/start {link}")
    await owl.solve()
    await asyncio.sleep(8)
    assert world.rows(Card)[0].is_withdrawn and not [m for m in chat.messages if "solved" in m.text]


async def test_a_surprise_that_was_given_up_has_no_solution_to_show(world, chat, pair):
    card, owl = await send_surprise(world, chat, pair), world.private(world.owl)
    await world.skip_days(2)
    await follow(world, world.owl, card)
    game = owl.game
    for label in ("⬇️", "⋯", "Give up", "Give up and"):
        await owl.tap(label)
    await world.skip_days(5.1)
    forged = world.telegram.press(world.owl, owl.last, f"game:{game.id}:solution")
    await owl.wait()
    assert "Solution" not in str(owl.last.labels) and "It’s a surprise" in forged.answer.text


async def test_a_surprise_that_has_run_out_is_not_called_withdrawn(world, app, chat, pair):
    card = await send_surprise(world, chat, pair)
    link = link_of(card)
    await world.skip_days(8)
    assert "Finished" in card.text and "withdrawn" not in await chat.send(f"/start {link}")


async def test_a_card_sent_in_the_bots_own_chat_is_not_taken_for_a_photo(world, app, chat, pair):
    (result,) = (await pair.ask("race reef")).results
    card = await world.telegram.inline.send(world.fox, chat.chat, result)
    world.telegram.forward(world.fox, chat.chat, card, via_bot=card.extra["via_bot"])
    await chat.wait(8)
    assert not world.rows(Game) and len(chat.messages) == 1


# These tests cover withdrawals and limits.


async def forget(chat):
    await chat.send("/forgetme")
    await chat.tap("Delete")
    await asyncio.sleep(15)


async def bar(chat):
    options = Namespace(command="bar", id=chat.user.id, yes=True)
    with patch.object(players, "system_clock", chat.world.clock):
        await asyncio.to_thread(players.carry_out, chat.world.settings, options)
    await asyncio.sleep(20)


@pytest.mark.parametrize("end", [lambda chat: withdraw(chat, "Withdraw all"), forget, bar])
async def test_a_withdrawal_forgetme_and_a_bar_each_end_every_card(world, app, chat, pair, end):
    surprise = await send_surprise(world, chat, pair)
    race, daily, board = [await pair.send_card(text) for text in ("race reef", "today", "together")]
    await follow(world, world.owl, race)
    await pair.tap("➡️", by=world.owl, on=board)
    key = board.button("⬅️")
    world.telegram.inline.has_feedback = False
    unknown, unpressed = await pair.send_card("race reef"), await pair.send_card("together")
    links = [link_of(card) for card in (surprise, race, daily, unknown)]
    await end(chat)
    await pair.wait(2)
    assert {card.text for card in (surprise, race, daily, board)} == {
        "This card has been withdrawn."
    }
    for link in links:
        assert "withdrawn" in await world.private(world.bear).send(f"/start {link}")
    assert "withdrawn" in await pair.tap("➡️", by=world.owl, on=unpressed)
    late = world.telegram.tap(world.owl, board, key)
    await pair.wait()
    assert late.answer.text == "That game is over." and "withdrawn" in board.text
    assert "won’t rank" in world.private(world.owl).board.text


async def test_one_card_is_withdrawn_by_its_sender_alone_and_stays_dead(world, chat, pair):
    kept, card = await pair.send_card("race winter"), await pair.send_card("race reef")
    link, owl = link_of(card), world.private(world.owl)
    await owl.send("/send")
    await owl.tap("Cards I’ve sent")
    for _ in range(2):
        forged = world.telegram.press(world.owl, owl.last, f"withdraw:{world.rows(Card)[1].id}")
        await owl.wait()
    assert "doesn’t lead" in forged.answer.text
    await withdraw(chat, "Reef")
    assert (
        "withdrawn" in card.text and "Winter" in kept.text and "Reef" not in str(chat.last.labels)
    )
    for days in (6, 40):
        await world.skip_days(days)
        assert re.search("withdrawn|doesn’t lead", await owl.send(f"/start {link}"))
    assert not world.rows(Game)


async def test_a_link_that_is_altered_or_a_week_old_makes_no_game(world, pair):
    world.telegram.inline.has_feedback = False
    link, owl = link_of(await pair.send_card("race reef")), world.private(world.owl)
    for at in range(2, len(link), 5):
        altered = link[:at] + ("A" if link[at] != "A" else "B") + link[at + 1 :]
        assert "doesn’t lead" in await owl.send(f"/start {altered}")
    await world.skip_days(7)
    assert "doesn’t lead" in await owl.send(f"/start {link}") and not world.rows(Card)


async def test_a_sender_has_a_limit_of_cards_and_a_card_of_copies(world, pair, monkeypatch):
    monkeypatch.setattr(drafts, "MOST_CARDS", 2)
    monkeypatch.setattr(inline_mode, "MOST_COPIES", 2)
    first, second, third = (await pair.ask("race")).results[:3]
    cards = [await pair.send_result(result) for result in (first, first, first, second, third)]
    assert len(world.rows(OutboxMessage, kind="sent_card")) == 3
    assert "open cards" in (await pair.ask()).answer["button"]["text"]
    assert "open cards" in await follow(world, world.owl, cards[-1])


async def test_a_private_bot_lets_only_its_own_people_send_or_play(world, group, pair):
    await group.send("/help", by=world.bear)
    race, board = await pair.send_card("race reef"), await pair.send_card("together")
    await world.restart(allowed_chats=frozenset([group.chat.id]))
    world.telegram.leave(world.owl, group.chat)
    query = await pair.ask(by=world.owl)
    assert not query.results and query.answer["button"]["text"] == "This bot is private."
    assert "private" in await follow(world, world.owl, race)
    assert await pair.tap("➡️", by=world.owl, on=board) == "This bot is private."
    assert not world.rows(Game) and (await pair.ask(by=world.bear)).results
    assert "1 move" in await pair.tap("➡️", by=world.bear, on=board)
    assert "From Fox" in await follow(world, world.bear, race)


async def test_old_cards_and_their_venues_are_pruned(world, pair):
    await play_card(world, world.owl, await pair.send_card("race reef easy"))
    await pair.tap("➡️", on=await pair.send_card("together"))
    await world.skip_days(36)
    assert len(world.rows(Card)) == 2
    await world.skip_days(2)
    assert not world.rows(Card) and not [each for each in world.rows(Chat) if each.is_venue]
    assert [game.status for game in world.rows(Game)] == ["won"]


# These tests cover cards when inline mode is off, the app is switched or a copy is deleted.


async def test_with_inline_mode_off_each_kind_is_a_card_to_forward(world, chat, pair):
    world.telegram.inline.is_on = False
    await world.restart()
    await chat.send("/help")
    await chat.tap("Send a puzzle")
    await chat.tap("Race")
    assert chat.last.text == "👆 Forward this card to anyone."
    await chat.send("/send reef easy")
    own = chat.button("▶️ Play")[0]
    forwarded = world.telegram.forward(world.fox, pair.chat, own)
    owl = await play_card(world, world.owl, forwarded)
    assert own.file.kind == "photo" and "🥇 Owl" in own.text
    await owl.tap("Send one back")
    assert owl.button("▶️ Play")[0].text.startswith("🏁 A race from Owl")
    assert "only in a group" in await chat.send("/send together")


@pytest.mark.parametrize("had_app", [True, False])
@pytest.mark.slow
async def test_a_card_is_kept_up_to_date_after_the_app_is_turned_on_or_off(
    world, app, pair, had_app
):
    if not had_app:
        await world.restart(app_url=None)
    card = await pair.send_card("race reef easy")
    await (world.restart(app_url=None) if had_app else app.start())
    await play_card(world, world.owl, card)
    assert "🥇 Owl" in card.text and bool(card.file) == had_app
    # One refused edit is expected. The bot can learn whether the card was sent as a photo or as
    # text only by trying to edit it.
    assert len(world.telegram.violations) == 1
    world.telegram.violations.clear()


async def test_a_deleted_copy_is_not_edited_again(world, pair):
    card = await pair.send_card("race reef easy")
    world.telegram.delete(card)
    await play_card(world, world.owl, card)
    assert not world.rows(OutboxMessage, kind="sent_card")
