"""A whole game in WebKit, which is what Telegram shows the app in on an iPhone."""

import asyncio

import pytest

from bot.play.games.state import QUICKEST_SLIDE
from bot.puzzle.notation import read_board, tiles_of
from bot.puzzle.solver import Effort, solve
from storage.schema import Chat, Deal, Game
from tests.support.processes import eventually
from tests.support.screen import centre
from tests.support.webkit import MISSING, open_webkit

pytestmark = [
    pytest.mark.real_time,
    pytest.mark.slow,
    pytest.mark.sqlite_only,
    pytest.mark.skipif(
        bool(MISSING),
        reason=f"no {' or '.join(MISSING)} on PATH, so nothing was played in WebKit"
        " (on Debian, install webkit2gtk-driver, xvfb and xauth)",
    ),
]

NOTE_ERRORS = """void ["error", "unhandledrejection", "securitypolicyviolation"].forEach((type) => {
  window.errors = [];
  addEventListener(type, (event) => errors.push(`${type}: ${event.message ?? event.reason}`));
})"""
# The board has a style of its own only while the shuffle is being shown.
IS_READY = """document.querySelector("#play").style.getPropertyValue("--picture")
  && !document.querySelector("#board").getAttribute("style")"""
SHOWS_RESULT = """document.getAnimations().every((each) => each.playState === "finished")
  && document.querySelector("#stars").checkVisibility({ opacityProperty: true })"""


async def test_a_game_is_chosen_and_won_by_taps_and_the_other_screens_open(
    site_without_browser, tmp_path
):
    site, world = site_without_browser, site_without_browser.world
    await site.start()
    async with open_webkit(tmp_path) as webkit:
        await webkit.open(world.telegram.launch_url(world.fox, site.url))
        await webkit.evaluate(NOTE_ERRORS)
        await webkit.choose("#home-size", "4")
        await webkit.choose("#home-level", "easy")
        await webkit.tap("#pictures [value='harbour']")
        await webkit.until(IS_READY)
        (deal,) = world.rows(Deal)
        assert (deal.picture_name, deal.size, deal.level) == ("harbour", 4, "easy")

        board, box = read_board(deal.board), await webkit.box("#board")
        path = solve(board, Effort.QUICK).path
        for count, arrow in enumerate(path, 1):
            # Wait, or the bot would judge the win too fast to be real, and give it no time.
            await asyncio.sleep(2 * QUICKEST_SLIDE / 1000)
            await webkit.tap_at(*centre(box, board, tiles_of(board, arrow)[0]))
            await webkit.until(f"document.querySelector('#moves').textContent == {count}")
            board = board.play(arrow)

        await webkit.box("#stars .stars")
        await webkit.until(SHOWS_RESULT)
        await site.has_stored(path)
        (game,) = world.rows(Game)
        assert (game.status, game.moves, game.board) == ("won", len(path), str(board.goal))
        await webkit.tap("#again")
        await webkit.until("document.querySelector('#title').textContent === 'Jungle'")
        for button in ("#more", "#answers button", "#to-progress", "#wins button", "#to-home"):
            await webkit.tap(button)
        await webkit.tap("#to-settings")
        await webkit.tap("#setting-numbers")
        await eventually(lambda: not world.rows(Chat)[0].shows_numbers)
        assert await webkit.evaluate("errors") == []
