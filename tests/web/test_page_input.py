"""Real touches, pens and keys in Chromium make only the slides that were meant."""

import pytest
from playwright.async_api import expect

from bot.puzzle.board import Board
from tests.support.screen import centre

pytestmark = [pytest.mark.real_time, pytest.mark.slow, pytest.mark.sqlite_only]

BOARD = Board(4, (1, 2, 3, 4, 5, 0, 6, 7, 9, 10, 11, 8, 13, 14, 15, 12))
PASTED = "numbers 1 2 3 4 / 5 _ 6 7 / 9 10 11 8 / 13 14 15 12"


@pytest.fixture
async def screen(site):
    """Open the app on `BOARD`."""
    await site.start()
    screen = await site.play_from_chat(PASTED)
    await screen.shows(BOARD)
    return screen


async def at(screen, tile, right=0.0, down=0.0):
    """Return the point that is some cell widths from a tile's centre on `BOARD`."""
    box = await screen["board"].bounding_box()
    x, y = centre(box, BOARD, tile)
    return x + right * box["width"] / 4, y + down * box["width"] / 4


async def test_only_a_swipe_towards_the_gap_counts_and_it_is_one_slide(site, screen):
    for tile, end in ((6, 7), (10, 14), (6, 11), (11, 10), (1, 4), (0, 7)):
        await screen.swipe(await at(screen, tile), await at(screen, end))
        assert await screen.position() == BOARD
    await expect(screen["moves"]).to_have_text("0")
    await screen.swipe(await at(screen, 6, 0.35, 0.35), await at(screen, 6, -0.95, 1.1))
    assert await screen.position() == BOARD.play("L")
    await site.has_stored("L")


async def test_a_press_shows_at_once_and_counts_unless_it_is_cancelled(site, screen):
    await screen.touch("Start", (0, *await at(screen, 7)))
    assert await screen.position() == BOARD.play("LL")
    await screen.touch("Cancel")
    assert await screen.position() == BOARD
    await screen.touch("Start", (0, *await at(screen, 5)))
    await screen.touch("End")
    await site.has_stored("R")
    assert await screen.position() == BOARD.play("R")


async def test_overlapping_thumbs_a_key_and_a_pen_count_in_order(site, screen):
    left, right = (0, *await at(screen, 5)), (1, *await at(screen, 7))
    await screen.touch("Start", left)
    await screen.touch("Start", left, right)
    await screen.touch("End", right)
    await screen.touch("End")
    await screen.touch("Start", (0, *await at(screen, 4)))
    await screen.page.keyboard.press("ArrowRight")
    await screen.touch("End")
    devtools = await screen.page.context.new_cdp_session(screen.page)
    x, y = await at(screen, 1)
    pen = {"x": x, "y": y, "button": "left", "clickCount": 1, "pointerType": "pen"}
    for kind in ("mousePressed", "mouseReleased"):
        await devtools.send("Input.dispatchMouseEvent", {"type": kind, **pen})
    path = "R" + "LLL" + "D" + "R" + "RR"
    await site.has_stored(path)
    assert await screen.position() == BOARD.play(path)


async def test_dragging_the_gap_is_a_choice_that_the_device_keeps(site, screen):
    await screen.set_up(Controls="Draw")
    await screen.page.reload()
    await screen.ready()
    await screen.swipe(await at(screen, 6), await at(screen, 7))
    await screen.swipe(await at(screen, 0), await at(screen, 14))
    await site.has_stored("UU")
    await screen.press("More")
    await screen.see("Put a finger on the gap", "#question")
    await screen.press("Cancel")
    await screen.set_up(Controls="Tap")
    await screen.swipe(await at(screen, 14), await at(screen, 13))
    assert await screen.position() == BOARD.play("UU")


async def test_a_hovering_mouse_takes_the_gap_along_until_it_clicks(site, screen):
    await screen.set_up(Controls="Mouse hover")
    mouse = screen.page.mouse
    for tile in (13, 9, 5):
        await mouse.move(*await at(screen, tile))
    assert await screen.position() == BOARD
    for tile in (0, 7, 8):
        await mouse.move(*await at(screen, tile))
    await mouse.click(*await at(screen, 8))
    await mouse.move(*await at(screen, 11))
    await site.has_stored("LLU")
    assert await screen.position() == BOARD.play("LLU")


async def test_the_arrow_keys_can_move_the_gap_instead_of_a_tile(site, screen):
    await screen.set_up(**{"Arrow keys move": "the gap"})
    for key in ("ArrowRight", "s", "z"):
        await screen.page.keyboard.press(key)
    await site.has_stored("LUD")


async def test_keys_go_by_their_labels_and_a_held_key_slides_once(site, screen):
    keyboard = screen.page.keyboard
    for _ in range(3):
        await keyboard.down("Numpad4")
    french_z = {"key": "z", "code": "KeyW"}
    await screen["board"].dispatch_event("keydown", french_z)
    await screen.tile(5).focus()
    for _ in range(2):
        await keyboard.down("Enter")
    await site.has_stored("LRR")
    assert await screen.position() == BOARD.play("R")
