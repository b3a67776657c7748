"""Cards that are sent in the local chat, in real Chromium, to people who have never met the bot."""

import re

import pytest
from playwright.async_api import expect

from bot.puzzle.board import Board
from bot.puzzle.solver import Effort, solve
from tests.support import photos
from tests.support.browser import CHROMIUM, open_phone
from tests.support.screen import Screen
from tests.support.world import ARROW_KEYS

pytestmark = [
    pytest.mark.real_time,
    pytest.mark.slow,
    pytest.mark.skipif(CHROMIUM is None, reason="no Chromium on PATH, so no card was sent in it"),
]


async def solve_in_app(phone, player):
    """Have a player open the newest card, solve it and look at the result, and return the app."""
    await phone.become(player)
    screen = await Screen.in_sheet(phone, "▶️ Play")
    await screen.see("Fox")
    await screen.ready()
    await screen.solve()
    return screen


async def test_a_race_is_sent_played_and_answered_with_one_tap():
    async with open_phone(has_app=True) as phone:
        await phone.start()
        await phone.open("Friend")
        await phone.send_card("race reef easy")
        await expect(phone.cards.first).to_contain_text("A race from Fox")
        screen = await solve_in_app(phone, "Owl")
        await screen.press("Send one back")
        await phone.choose_chat("Fox")
        await expect(phone.cards.last).to_contain_text("A race from Owl")
        await expect(phone.cards.first).to_contain_text(re.compile("🥇 Owl.*Solved by: 1", re.S))
        assert not screen.errors


async def test_the_daily_is_sent_to_a_channel_and_played_from_there():
    async with open_phone(has_app=True) as phone:
        await phone.start()
        await phone.open("Channel")
        await phone.send_card("today")
        await solve_in_app(phone, "Bear")
        await phone.page.get_by_role("button", name="Close").click()
        await expect(phone.cards.last).to_contain_text("🥇 Bear")


async def test_a_photo_is_sent_from_the_app_as_a_surprise():
    async with open_phone(has_app=True) as phone:
        await phone.start()
        screen = await Screen.in_sheet(phone)
        await screen.choose(Level="easy")
        await screen.pick_photo(photos.square())
        await screen.press("Send as a surprise")
        await screen.see("can’t be recalled")
        await screen.press("🎁 Send my photo")
        await phone.choose_chat("Owl")
        await expect(phone.cards.last).to_contain_text("A surprise from Fox")
        await solve_in_app(phone, "Owl")
        await phone.page.get_by_role("button", name="Close").click()
        await phone.become("Fox")
        await phone.open("Private chat")
        await phone.see("Owl solved your card")


async def test_without_the_app_a_race_is_played_on_buttons_in_private():
    async with open_phone() as phone:
        await phone.start()
        await phone.open("Friend")
        await phone.send_card("race reef easy")
        await phone.become("Owl")
        await phone.tap("▶️ Play")
        await phone.see("From Fox")
        await phone.solve_with_arrow_keys()
        await phone.see("Solved")
        await phone.open("Friend")
        await expect(phone.cards.last).to_contain_text("🥇 Owl")


async def test_two_friends_solve_a_together_card_on_its_buttons_alone():
    async with open_phone() as phone:
        await phone.start()
        await phone.open("Friend")
        card = await phone.send_card("together 3 easy")
        labels = (await card.locator(".key").all_inner_texts())[:9]
        board = Board(3, tuple(int(re.sub(r"\D", "", label) or 0) for label in labels))
        for count, arrow in enumerate(solve(board, Effort.QUICK).path):
            await expect(card).to_contain_text(f"{count} move" if count else "Solve it with Fox")
            await phone.become(("Owl", "Fox")[count % 2])
            await phone.tap(ARROW_KEYS[arrow])
        await expect(card).to_contain_text(re.compile("Solved in.*(Owl.*Fox|Fox.*Owl)", re.S))


async def test_a_together_card_fits_a_small_phone_and_opens_live():
    async with open_phone(has_app=True) as phone:
        await phone.start()
        await phone.open("Friend")
        card = await phone.send_card("together reef 4 easy")
        await phone.become("Owl")
        await phone.tap("⬇️")
        await expect(card).to_contain_text("1 move")
        # The line that names the bot may scroll out of sight, so it is not counted.
        body, via = [await card.locator(part).bounding_box() for part in (".body", ".heading")]
        assert body["height"] - via["height"] <= 590
        assert not await phone.cut_off_labels()
        await phone.tap("📱")
        await phone.see("ready")
        screen = await Screen.in_sheet(phone)
        await screen.ready()
        await screen.solve()
        await phone.page.get_by_role("button", name="Close").click()
        await phone.open("Friend")
        await expect(card).to_contain_text("Solved in")
