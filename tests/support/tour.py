"""Visits every screen of the app, as a player who has played for a few days would see it."""

from datetime import UTC, timedelta
from functools import partial

from playwright.async_api import expect

from bot.play import calendar
from bot.puzzle.board import reverse
from bot.puzzle.shuffles import WARM_UPS
from storage.schema import Card, Game, Player, Scoreboard
from tests.support import crowds, photos
from tests.support.browser import KEYS
from tests.support.processes import eventually

# These are the colours of Telegram's own two themes.
THEMES = {
    "light": {"bg_color": "#ffffff", "text_color": "#000000", "hint_color": "#999999"},
    "dark": {"bg_color": "#17212b", "text_color": "#f5f5f5", "hint_color": "#708499"},
}
NAMES = ("Owl", "Bear", "Hare", "Badger", "Wolf", "Otter", "Great Spotted Woodpecker", "Lynx")


async def tour(site, **device):
    """Yield the name of each screen, and the `Screen` that is showing it.

    Elements are found by their ids, so that the tour works in every language.
    """
    screen = await site.open(site.world.fox, **device)
    sending = partial(_sending, theme=device.get("theme"))
    for part in (_alone, _daily, _together, _pages, sending, _learning):
        async for name in part(site, screen):
            await screen.next_frame()
            yield name, screen


async def _start(screen, picture, size, level):
    await screen["home-size"].select_option(str(size))
    await screen["home-level"].select_option(level)
    await screen["pictures"].locator(f"[value='{picture}']").click()
    await screen.ready()


async def _go_home(screen):
    await screen["to-home"].click()
    await expect(screen["home"]).to_be_visible()


async def _alone(site, screen):
    await expect(screen["home"]).to_be_visible()
    yield "first home"
    await screen["banner-close"].click()
    await _start(screen, "jungle", 3, "easy")
    yield "new board"
    await screen.play("DU" * 3)
    await screen.solve("tap")
    await _go_home(screen)
    await _start(screen, ".numbers", 4, "easy")
    yield "numbers"
    await screen.solve("tap")
    await _go_home(screen)
    await _start(screen, "bakery", 3, "easy")
    await screen.solve("tap")
    yield "win"
    await screen["open-review"].click()
    await expect(screen["review"]).to_be_visible()
    yield "review"
    await screen["done"].click()
    await _go_home(screen)
    await _start(screen, "reef", 4, "classic")
    board, path = await screen.position(), await screen.solution()
    count = next(at for at in range(len(path)) if board.play(path[:at]).cells[:4] == (1, 2, 3, 4))
    await screen.play(path[:count], "tap")
    await screen.has_all_confirmed()
    yield "finished row"
    await screen["hint"].click()
    await screen["answers"].get_by_role("button").first.click()
    await expect(screen["coach-arrow"]).to_be_visible()
    yield "coach"
    await screen["more"].click()
    await expect(screen["dialog"]).to_be_visible()
    yield "menu"


async def _daily(site, screen):
    world = site.world
    today = calendar.day_of(world.clock(), UTC)
    with world.database.transaction(writes=True) as tx:
        days = [today - timedelta(days_ago) for days_ago in (12, 11, 10, 9, 8, 7, 4, 3, 2, 1)]
        crowds.add_dailies(tx, tx.find(Game, status="won"), days)
    await screen["answers"].get_by_role("button").first.click()
    await expect(screen["waiting"].get_by_role("button")).to_have_count(1)
    await screen.frame.evaluate("scrollTo(0, 0)")
    yield "home"
    await screen["daily"].click()
    await expect(screen["countdown"]).to_be_visible()
    yield "lobby"
    await expect(screen["play"]).to_be_visible()
    await screen.ready()
    await screen.solve("tap")
    yield "daily won"


async def _together(site, screen):
    world, group = site.world, await site.world.group()
    for user in (world.fox, world.owl):
        group.write("/help", by=user)
    group.write("/newgame castle 5 turns")
    await world.telegram.until(lambda: group.boards)
    await _go_home(screen)
    await screen["waiting"].get_by_role("button").first.click()
    await expect(screen["group"]).to_be_visible()
    await screen.ready()
    yield "shared board"
    group.write("/race volcano 4 1h")
    (scoreboard,) = await eventually(lambda: world.rows(Scoreboard))
    with world.database.transaction(writes=True) as tx:
        crowds.fill_contest(tx, scoreboard, won=70, playing=2)
        _make_lifelike(tx, scoreboard)
    await screen["banner-open"].click()
    await expect(screen["rivals"]).to_be_visible()
    await screen.ready()
    await screen.play("DR", "tap")
    await screen.has_all_confirmed()
    yield "race"
    await screen["more"].click()
    await screen["answers"].get_by_role("button").first.click()
    await expect(screen["home"]).to_be_visible()
    await screen.tell("home_screen_checked", status="missed")
    yield "home after the daily"
    await screen["waiting"].get_by_role("button").first.click()
    await screen.ready()
    await screen.solve("tap")
    yield "race won"


def _make_lifelike(tx, scoreboard):
    """Give a made-up crowd names of their own, and times that agree with their places."""
    for index, game in enumerate(tx.all(Game, contest_id=scoreboard.contest_id)):
        tx.change(tx.get(Player, game.starter_id), name=NAMES[index % len(NAMES)])
        time = (game.score or 0) // 10**9 * 1000 + 20_000
        tx.change(game, started_at=game.touched_at - time, moves=40 + index * 7 % 90)


async def _pages(site, screen):
    await _go_home(screen)
    await screen["to-progress"].click()
    await expect(screen["progress"]).to_be_visible()
    yield "progress"
    await screen["bests-title"].evaluate("title => title.scrollIntoView()")
    yield "past solves"
    await screen["groups"].get_by_role("button").click()
    await screen["tabs"].get_by_role("button").nth(3).click()
    await expect(screen["tabs"].get_by_role("button").nth(3)).to_have_attribute(
        "aria-pressed", "true"
    )
    yield "leaders"
    await screen.tell("back_button_pressed")
    await screen["progress"].locator(".back").click()
    await screen["to-settings"].click()
    await screen["setting-reminder"].select_option("540")
    await expect(screen["reminder-note"]).to_be_visible()
    yield "settings"


async def _sending(site, screen, theme):
    await screen["settings"].locator(".back").click()
    await screen["with-friend"].click()
    await expect(screen["dialog"]).to_be_visible()
    yield "kinds of card"
    await screen["answers"].get_by_role("button").first.click()
    await expect(screen["sending"]).to_be_visible()
    yield "picture for a card"
    await screen["stop-sending"].click()
    await screen.pick_photo(photos.three_friends())
    await expect(screen["photo-frame"]).to_be_visible()
    yield "photo"
    await screen["photo-send"].click()
    await expect(screen["dialog"]).to_be_visible()
    yield "photo's warning"
    await screen["answers"].get_by_role("button").first.click()
    (card,) = await eventually(lambda: site.world.rows(Card))
    link = f"https://t.me/{site.world.telegram.bot.username}?startapp={card.link}"
    await screen.page.goto(site.world.telegram.launch_url(site.world.fox, link, theme=theme))
    await expect(screen["countdown"]).to_be_visible()
    yield "surprise's lobby"
    await expect(screen["play"]).to_be_visible()
    await screen.ready()
    yield "surprise"
    await screen.solve("tap")
    yield "surprise won"
    await _go_home(screen)


async def _learning(site, screen):
    await screen["learn"].click()
    await screen["lessons"].get_by_role("button").first.click()
    await expect(screen["coach-arrow"]).to_be_visible()
    yield "first lesson"
    await screen["rounds"].locator("[value='alone']").click()
    for arrow in reverse(WARM_UPS[1]):
        await screen.page.keyboard.press(KEYS[arrow])
    await expect(screen["lesson-on"]).to_be_visible()
    yield "lesson done"
    await screen["lesson"].locator(".back").click()
    await expect(screen["course"]).to_be_visible()
    yield "course"
    await screen["lessons"].locator("[value='learn_trap']").click()
    await expect(screen["coach-arrow"]).to_be_visible()
    yield "the trap"
    for key in ("ArrowRight", "ArrowDown"):
        for _ in range(3):
            await screen.page.keyboard.press(key)
    await expect(screen["lesson-news"]).to_be_visible()
    yield "a wrong move"
