"""The whole game in real Chromium, in real time."""

from itertools import product
from random import Random

import pytest
from playwright.async_api import expect

from bot.demo.cast import LANGUAGES
from bot.puzzle import lessons
from bot.puzzle.board import SIZES
from bot.puzzle.lessons import COURSE
from bot.puzzle.shuffles import random_board
from bot.texts import coaching
from bot.texts.language import language, languages
from tests.support import photos
from tests.support.browser import CHROMIUM, PHONE_FONTS, ROBOTO, open_phone
from tests.support.screen import Screen
from tests.support.world import TRAP

SMALL_PHONE = 590

pytestmark = [
    pytest.mark.real_time,
    pytest.mark.skipif(CHROMIUM is None, reason="no Chromium on PATH, so nothing was played in it"),
]


@pytest.mark.slow
async def test_a_newcomer_wins_and_every_size_fits_a_small_phone():
    async with open_phone() as phone:
        await phone.start()
        await phone.tap("Play an easy one")
        await expect(phone.board.locator("img.animation")).to_be_visible()
        await phone.solve_with_arrow_keys()
        await phone.see("Solved in")
        for size, player in zip(SIZES, ("Fox", "Owl", "Bear", "Hare"), strict=True):
            await phone.become(player)
            if player != "Fox":
                await phone.start()
            await phone.send(f"/newgame {size}")
            await phone.see(f"{size}×{size} · 0 moves")
            await phone.tap(size**2)
            await phone.see("1 move")
            await expect(phone.board.locator("img.photo")).to_be_visible()
            assert await phone.height(".body") <= SMALL_PHONE
        await phone.tap("🔢")
        await expect(phone.board.locator(".key-row")).to_have_count(8)
        assert await phone.cut_off_labels() == []


@pytest.fixture
def phone_font(monkeypatch):
    """Have Chromium use a phone's font, since a desktop's is much wider."""
    if not ROBOTO.is_dir():
        pytest.skip("there is no Roboto: install Debian's fonts-roboto-unhinted")
    monkeypatch.setenv("FONTCONFIG_FILE", str(PHONE_FONTS))


@pytest.mark.slow
async def test_the_greeting_and_the_help_fit_a_small_phone_in_every_language(phone_font):
    async with open_phone(has_app=True) as phone:
        await phone.start()
        heights = {}
        for code in LANGUAGES:
            await phone.become("Fox", code)
            for command, label in {
                "/start": "📱 Play in the app",
                "/help": "🎓 How to solve",
            }.items():
                await phone.send(command)
                await phone.see(language(code)(label))
                heights[code, command] = (await phone.last.locator(".body").bounding_box())[
                    "height"
                ]
        assert not {what: height for what, height in heights.items() if height > SMALL_PHONE}
        assert await phone.cut_off_labels() == []


@pytest.mark.slow
async def test_each_of_the_coachs_sentences_fits_a_small_phone(phone_font):
    async with open_phone(has_app=True) as phone:
        await phone.start()
        await phone.send(f"/newgame reef {TRAP}")
        await expect(phone.board.locator("img.photo")).to_be_visible()
        await phone.tap("💡")
        await expect(phone.board).to_contain_text("🔕")
        assert await phone.cut_off_labels() == []
        boards = [random_board(4, Random(seed)) for seed in range(12)]
        steps = [step for each in boards for step in lessons.steps(COURSE["whole_4"], each)]
        spoken, too_long = languages().values(), []
        for text in {f"💡 {coaching.sentence(say, step)}" for say, step in product(spoken, steps)}:
            caption = phone.board.locator(".caption")
            await caption.evaluate("(caption, text) => caption.textContent = text", text)
            too_long += [text] * (await phone.height(".body") > SMALL_PHONE)
        assert not too_long


@pytest.mark.slow
async def test_three_players_race_on_a_photo():
    async with open_phone() as phone:
        await phone.add_bot()
        photo = {"name": "cat.jpg", "mimeType": "image/jpeg", "buffer": photos.square()}
        await phone.page.locator(".file-picker").set_input_files(photo)
        await phone.page.get_by_role("dialog").get_by_role("button", name="Send").click()
        await phone.page.locator(".message.with-picture .reply").click(force=True)
        await phone.send("/race easy")
        await phone.see("Fastest wins · ends in 10 minutes")
        for place, player in enumerate(("Owl", "Bear", "Hare"), 1):
            await phone.become(player)
            await phone.tap("Play on my own board")
            await phone.see("0 moves")
            await phone.solve_with_arrow_keys()
            await phone.see(f" of {place}")
            await phone.open("Group")
        await phone.become("Fox")
        await phone.see("Everyone who has joined is done.")
        await phone.tap("End the race")
        await phone.see("The race is over")
        for words in ("Photo", "🥇", "Owl", "Bear", "Hare"):
            await phone.see(words)


@pytest.mark.slow
async def test_two_windows_share_a_board_in_the_app():
    async with open_phone(has_app=True) as fox:
        await fox.add_bot()
        await fox.send("/newgame easy")
        await fox.see("0 moves")
        owl = await fox.beside("Owl")
        screens = [await Screen.in_sheet(phone) for phone in (fox, owl)]
        await screens[0].see("Owl", "#people")
        await screens[1].ready()
        await screens[1].solve("tap")
        await screens[0].see("Owl", "#notes")
        await expect(fox.board).to_contain_text("Solved")


@pytest.mark.slow
async def test_every_size_is_won_in_the_sheet_by_tap_swipe_and_key():
    async with open_phone(has_app=True) as phone:
        await phone.start()
        await phone.send("/newgame easy")
        await phone.see("0 moves")
        screen = await Screen.in_sheet(phone)
        for size, by in [*product(SIZES, ("tap", "swipe", "key"))]:
            if await screen["result"].is_visible():
                await screen.press("Home")
                await screen.start(size)
            await screen.ready()
            assert (await screen.position()).size == size
            await screen.solve(by)
        assert not screen.errors
