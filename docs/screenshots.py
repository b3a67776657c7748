"""The script behind `make screenshots`, which plays the real bot and saves the docs' pictures."""

import asyncio
import io
import os
import sys
from math import ceil
from pathlib import Path

from PIL import Image

from bot.app import open_gallery
from bot.settings import Settings
from tests.support.browser import PHONE_FONTS, ROBOTO, Phone, open_phone
from tests.support.screen import Screen

FOLDER = Path(__file__).parent / "pictures"
MARGIN = 24


async def shot(phone: Phone, after: float = 1.5) -> Image.Image:
    """Wait `after` seconds, and return a screenshot of the phone."""
    await asyncio.sleep(after)
    return Image.open(io.BytesIO(await phone.page.screenshot()))


def save(name: str, pictures: list[Image.Image], across: int) -> None:
    """Lay out pictures in rows of `across`, and save them as one JPEG in the docs."""
    width, height = (side + MARGIN for side in pictures[0].size)
    rows = ceil(len(pictures) / across)
    sheet = Image.new("RGB", (width * across - MARGIN, height * rows - MARGIN), "white")
    for index, picture in enumerate(pictures):
        sheet.paste(picture, (index % across * width, index // across * height))
    sheet.save(FOLDER / f"{name}.jpg", quality=82, optimize=True)


async def alone(phone: Phone) -> list[Image.Image]:
    """Play in a private chat, and return screenshots of a game, its win and a larger board."""
    await phone.start()
    await phone.send("/newgame harbour")
    await phone.see("0 moves")
    await phone.tap("⬇️")
    await phone.tap("➡️")
    playing = await shot(phone, 5)
    await phone.solve_with_arrow_keys()
    won = await shot(phone, 5)
    await phone.send("/newgame balloons 5")
    await phone.see("0 moves")
    for arrow in ("⬇️", "⬇️", "⬇️", "➡️", "➡️"):
        await phone.tap(arrow)
    return [playing, won, await shot(phone, 5)]


async def together(phone: Phone) -> list[Image.Image]:
    """Play with others, and return screenshots of a game in turns, a race and the daily."""
    await phone.add_bot()
    await phone.send("/race jungle easy")
    await phone.see("Fastest wins")
    for player, thought in (("Owl", 6), ("Bear", 9)):
        await phone.become(player)
        await phone.tap("Play on my own board")
        await asyncio.sleep(thought)
        await phone.solve_with_arrow_keys()
        await phone.see("Solved")
        await phone.open("Group")
    race = await shot(phone, 4)
    await phone.send("/newgame reef turns")
    await phone.see("0 moves")
    await phone.tap("⬇️")
    await phone.become("Hare")
    await phone.tap("🙋")
    turns = await shot(phone, 8)
    await phone.open("Private chat")
    await phone.start()
    await phone.send("/daily")
    await asyncio.sleep(8)
    await phone.solve_with_arrow_keys()
    return [turns, race, await shot(phone, 5)]


async def both(phone: Phone) -> list[Image.Image]:
    """Play one game, and return screenshots of it in the chat, in the app and once it is won."""
    await phone.start()
    await phone.send("/newgame castle")
    await phone.see("0 moves")
    await phone.tap("⬇️")
    await phone.tap("➡️")
    in_chat = await shot(phone, 5)
    screen = await Screen.in_sheet(phone)
    await screen.ready()
    await screen.press("Not now")
    in_app = await shot(phone)
    await screen.solve("tap")
    return [in_chat, in_app, await shot(phone)]


async def in_the_app(fox: Phone) -> list[Image.Image]:
    """Play in the app, and return screenshots of home, a shared board, a race and a win."""
    await fox.add_bot()
    phones = [fox, await fox.beside("Owl"), await fox.beside("Bear")]

    async def open_all(command: str, caption: str) -> list[Screen]:
        """Send a command, wait for its `caption`, and open the app on every phone."""
        await fox.send(command)
        await fox.see(caption)
        screens = [await Screen.in_sheet(phone) for phone in phones]
        for screen in screens:
            await screen.ready()
        return screens

    screens = await open_all("/newgame reef 4 turns", "0 moves")
    for screen in screens[1:]:
        await screen.press("Join")
    await screens[0].play("DR", "tap")
    shared = await shot(phones[1], 0.3)
    for phone in phones:
        await phone.page.get_by_role("button", name="Close").click()
    screens = await open_all("/race jungle", "Fastest wins")
    await screens[1].play((await screens[1].solution())[:-5], "tap")
    await screens[2].solve("tap")
    race, won = await shot(phones[1]), await shot(phones[2])
    await screens[2].press("Home")
    return [await shot(phones[2], 3), shared, race, won]


async def learning(phone: Phone) -> list[Image.Image]:
    """Return screenshots of the coach in the app, the list of lessons and one lesson."""
    await phone.start()
    await phone.send("/newgame reef 1 2 3 4 / 5 6 11 7 / 9 8 _ 12 / 13 10 14 15 / 16")
    await phone.see("0 moves")
    screen = await Screen.in_sheet(phone)
    await screen.ready()
    await screen.press("Not now")
    await screen.press("Hint")
    coached = await shot(phone)
    await screen.menu("Home")
    await screen["learn"].click()
    course = await shot(phone)
    await screen["lessons"].get_by_role("button", name="The trap").click()
    return [coached, course, await shot(phone)]


async def cards(phone: Phone) -> list[Image.Image]:
    """Return screenshots of the list of cards, a Together card, and a race that has been solved."""
    await phone.start()
    await phone.open("Friend")
    await phone.page.get_by_role("textbox", name="Message").fill("@bot ")
    listed = await shot(phone, 4)
    await phone.send_card("together reef")
    await phone.become("Owl")
    await phone.tap("⬇️")
    shared = await shot(phone, 5)
    await phone.become("Fox")
    await phone.open("Channel")
    await phone.send_card("race balloons")
    for player in ("Owl", "Bear"):
        await phone.become(player)
        screen = await Screen.in_sheet(phone, "▶️ Play")
        await screen.ready()
        await asyncio.sleep(15)
        await screen.play("DU" if player == "Bear" else "")
        await screen.solve("tap")
        await phone.page.get_by_role("button", name="Close").click()
    return [listed, shared, await shot(phone, 5)]


async def main() -> None:
    """Play each scene and save its screenshots, and then save a sheet of the gallery."""
    with_app = {"both": both, "app": in_the_app, "learn": learning, "cards": cards}
    for name, scene in with_app.items():
        async with open_phone(height=700, scale=1.5, has_app=True) as phone:
            pictures = await scene(phone)
            save(name, pictures, across=len(pictures))
    async with open_phone(height=700, scale=1.5) as phone:
        save("alone", await alone(phone), across=3)
        save("together", await together(phone), across=3)
    gallery = open_gallery(Settings())
    squares = [Image.open(io.BytesIO(gallery.load(name) or b"")) for name in gallery.names()]
    save("gallery", [square.resize((384, 384), Image.Resampling.LANCZOS) for square in squares], 4)


if __name__ == "__main__":
    if not ROBOTO.is_dir():
        sys.exit(f"There is no Roboto in {ROBOTO}. Install Debian's fonts-roboto-unhinted.")
    os.environ["FONTCONFIG_FILE"] = str(PHONE_FONTS)
    asyncio.run(main())
