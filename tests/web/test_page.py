"""The page in Chromium, through a phone's bridge, against the real process."""

import asyncio
from random import Random

import pytest
from playwright.async_api import expect

from bot.puzzle.board import SIZES, Board, IllegalMove
from bot.puzzle.shuffles import Level, shuffle
from bot.puzzle.solver import solve
from storage.schema import Deal, Game, Slide
from tests.support.screen import centre

pytestmark = [pytest.mark.real_time, pytest.mark.slow, pytest.mark.sqlite_only]

# This counts, for each press, the frames that begin until the tile is drawn somewhere else. It
# starts to look after the page has handled the press, so each look follows that frame's drawing.
COUNT_FRAMES = """() => {
  window.frameCounts = [];
  const tile = document.querySelector('.tile[value="36"]');
  const top = () => tile.getBoundingClientRect().top;
  let before;
  addEventListener("pointerdown", () => (before = top()), true);
  addEventListener("pointerdown", () => {
    const look = (count) => requestAnimationFrame(() =>
      top() === before ? look(count + 1) : frameCounts.push(count));
    look(1);
  });
}"""
# This script counts the page's calls to `requestAnimationFrame` in `window.drawings`. The page
# draws once for each call, so the count is also the number of times that it draws.
COUNT_DRAWINGS = """() => {
  window.drawings = 0;
  const request = requestAnimationFrame;
  requestAnimationFrame = (draw) => (drawings++, request(draw));
}"""
SLIDE_THRICE_AT_ONCE = """() => {
  for (const code of ["ArrowDown", "ArrowUp", "ArrowDown"]) {
    dispatchEvent(new KeyboardEvent("keydown", { code }));
  }
  return drawings;
}"""
# This has the page need many pictures one after another, and returns how many it still holds.
NEED_PICTURES = """async (count) => {
  const load = (name) => import(document.querySelector("script").src.replace("main", name));
  const [{ state }, { needPictures }] = await Promise.all(["state", "actions/pictures"].map(load));
  const { createObjectURL, revokeObjectURL } = URL, held = new Set();
  URL.createObjectURL = (blob) => [...held.add(createObjectURL(blob))].at(-1);
  URL.revokeObjectURL = (url) => (held.delete(url), revokeObjectURL(url));
  const image = await new OffscreenCanvas(1, 1).getContext("2d").canvas.convertToBlob();
  fetch = async () => new Response(image);
  for (let key = 0; key < count; key++) {
    needPictures("gallery", [`${key}`]);
    while (!state.pictures.get(`${key}`)) await new Promise((go) => setTimeout(go));
  }
  return held.size;
}"""
PREDICT = """async (cases) => {
  const rules = await import(document.querySelector("script").src.replace("main", "rules"));
  return cases.map(([cells, path]) => [
    cells.map((_, tile) => tile && rules.pathOf(cells, tile)).slice(1),
    rules.play(cells, path),
    rules.placed(cells),
  ]);
}"""


@pytest.mark.parametrize("by", ["tap", "swipe", "key"])
async def test_every_size_is_won(site, by):
    await site.start()
    screen = await site.play(site.world.fox, width=320, height=568)
    for size in SIZES:
        assert (await screen["board"].bounding_box())["width"] > 300
        moves = await screen.solve(by)
        await screen.see(str(moves), "#won-moves")
        game = site.world.rows(Game)[-1]
        assert (game.status, game.moves, game.board.count("/")) == ("won", moves, size)
        await screen.press("Home")
        await screen.start(min(size + 1, 6))


async def test_a_row_a_dragged_gap_and_the_keyboard_all_slide(site):
    await site.start()
    screen = await site.play(site.world.fox, size=4)
    box = await screen["board"].bounding_box()

    def point(index):
        return centre(box, Board.solved(4), index)

    await screen.page.touchscreen.tap(*point(4))
    await screen.set_up(Controls="Draw")
    await screen.drag([point(4), point(2), point(6), point(10)])
    for key in ("a", "z", "Control+z", "w"):
        await screen.page.keyboard.press(key)
    await site.has_stored("DDDD" + "RRUU" + "LRDU")
    assert [slide.is_undo for slide in site.world.rows(Slide)].count(True) == 2
    tile = (await screen.position()).cells[8]
    await screen.tile(tile).press("Enter")
    await expect(screen["spoken"]).to_have_text(f"Moved {tile} · Gap: row 3, column 1")
    await expect(screen.tile(tile)).to_have_accessible_name(f"{tile}, row 3, column 2")
    await expect(screen.tile(tile)).to_be_focused()


async def test_the_classic_puzzle_is_won_reviewed_and_shared(site):
    await site.start()
    screen = await site.open(site.world.fox)
    await screen.start(picture="Numbers")
    start = await screen.position()
    await screen.play("DU", "tap")
    assert len(start.cells) == 9 and await screen.solve("swipe") == len(solve(start).path)
    await screen.press("Review")
    await screen.shows(start)
    await screen.press("Next shortcut")
    await screen.see("Shorter by 2 from here: slide")
    await expect(screen.frame.locator(".is-hinted")).to_have_count(1)
    await screen["par-path"].click()
    await screen["slider"].fill("3")
    await screen.press("Step back")
    await screen.shows(start.play(solve(start).path[:2]))
    await screen.press("Play")
    await screen.shows(start.goal)
    await screen.tell("back_button_pressed")
    await expect(screen["share"]).to_have_text("Send to a friend")


async def test_the_shuffle_plays_out_unless_tapped_or_motion_is_reduced(site):
    await site.start()
    for user, motion in ((site.world.fox, "no-preference"), (site.world.owl, "reduce")):
        screen = await site.open(user, reduced_motion=motion)
        await screen.choose(Level="hard")
        await screen.pick("Harbour")
        await expect(screen["board"]).to_be_visible()
        assert (await screen.position()).is_solved == (motion != "reduce")
        await screen["whole"].dispatch_event("pointerdown", {"button": int(motion == "reduce")})
        assert str(await screen.position()) == site.world.rows(Deal)[-1].board
    assert not site.logged


async def test_it_follows_the_clients_theme_safe_areas_and_back_button(site):
    await site.start()
    screen = await site.play(site.world.fox, theme={"bg_color": "#102030"})
    body = screen.frame.locator("body")
    await expect(body).to_have_css("background-color", "rgb(16, 32, 48)")
    await screen.tell("theme_changed", theme_params={"bg_color": "#fafafa"})
    await screen.tell("safe_area_changed", top=20)
    await screen.tell("content_safe_area_changed", top=30)
    await expect(body).to_have_css("background-color", "rgb(250, 250, 250)")
    await expect(body).to_have_css("padding-top", "50px")
    await screen.play("D")
    assert await screen.told("web_app_setup_swipe_behavior") == [{"allow_vertical_swipe": False}]
    assert len(await screen.told("web_app_trigger_haptic_feedback")) == 1
    await screen.menu("Home")
    await expect(screen["home"]).to_be_visible()
    assert (await screen.told("web_app_setup_back_button"))[-1] == {"is_visible": True}
    await screen.tell("back_button_pressed")
    await screen.see("1", "#moves")


@pytest.mark.parametrize(("language", "solved"), [("ru", "Собрано"), ("zh-hans", "完成")])
async def test_the_oldest_client_plays_by_taps_in_landscape_in_its_language(site, language, solved):
    await site.start()
    site.world.fox.language_code = language
    screen = await site.open(site.world.fox, version="6.0", width=568, height=280)
    await screen["pictures"].get_by_role("button").first.tap()
    await screen.ready()
    await screen.solve("tap")
    await screen.see(solved)
    await expect(screen["again"]).to_be_in_viewport(ratio=1)
    told = {kind.removeprefix("web_app_") for kind, _ in await screen.page.evaluate("events")}
    assert told == {"ready", "expand", "request_theme", "request_viewport"}


async def test_a_tile_moves_in_the_first_frame_with_no_network_and_a_slow_processor(site):
    await site.start()
    screen = await site.play(site.world.fox, size=6)
    box = await screen["board"].bounding_box()
    await screen.page.evaluate(COUNT_FRAMES)
    devtools = await screen.page.context.new_cdp_session(screen.page)
    await devtools.send("Emulation.setCPUThrottlingRate", {"rate": 4})
    with site.network.stalled():
        for presses in range(1, 11):
            # The finger stays down until the tile has moved, so the release can't be what moves it.
            await screen.touch("Start", (0, *centre(box, await screen.position(), 36)))
            await screen.page.wait_for_function("n => frameCounts.length === n", arg=presses)
            await screen.touch("End")
            await screen.page.wait_for_function("() => !document.getAnimations().length")
        await asyncio.sleep(0.2)
        counts = await screen.page.evaluate("frameCounts")
    assert counts == [1] * 10


async def test_the_page_draws_once_for_many_changes_and_never_while_idle(site):
    await site.start()
    screen = await site.play(site.world.fox)
    await asyncio.sleep(1)
    await screen.page.evaluate(COUNT_DRAWINGS)
    await asyncio.sleep(1)
    assert await screen.page.evaluate("drawings") == 0
    assert await screen.page.evaluate(SLIDE_THRICE_AT_ONCE) == 1
    await screen.see("3", "#moves")
    await screen.see("0:02", "#time")


async def test_pictures_that_are_long_out_of_use_are_released(site):
    await site.start()
    screen = await site.play(site.world.fox)
    assert 10 < await screen.page.evaluate(NEED_PICTURES, 60) < 30
    picture = await screen["play"].evaluate("play => play.style.getPropertyValue('--picture')")
    decode = "src => Object.assign(new Image(), { src }).decode()"
    await screen.page.evaluate(decode, picture.split('"')[1])


async def test_a_hint_the_menu_and_a_solution_are_shown(site):
    await site.start()
    screen = await site.play(site.world.fox)
    await screen.set_up(Hints="shortest path")
    await screen.press("Hint")
    await screen.see("sets no records", "#question")
    await screen.press("Show a hint")
    await expect(screen.tile(9)).to_contain_class("is-hinted")
    await screen.press("More")
    await expect(screen["dialog"]).to_be_visible()
    await screen.play("D")
    await screen.page.keyboard.press("Escape")
    await expect(screen["dialog"]).to_be_hidden()
    await screen.next_frame()
    await screen.play("D")
    await site.has_stored("D")
    await expect(screen.frame.locator(".is-hinted")).to_have_count(0)
    await screen.press("More")
    await screen.press("Give up and see the solution")
    await screen.see("The solution", "#outcome")
    await screen.shows(Board.solved(3))
    await expect(screen["again"]).to_be_focused()


async def test_the_page_predicts_what_the_python_board_does(site):
    rng, cases, expected = Random(1), [], []
    for has_pocket in [True, False] * 400:
        board = shuffle(rng.choice(SIZES), Level.HARD, rng).board
        if not has_pocket:
            board = board.without_pocket()
        for arrow in rng.choices("LUDR", k=rng.randrange(30)):
            board = _after(board, arrow) or board
        path = rng.choice("LUDR") * rng.randint(1, 3)
        after = _after(board, path)
        cases.append([board.cells, path])
        paths = [board.path_of(tile) for tile in range(1, len(board.cells))]
        expected.append([paths, after and list(after.cells), board.placed])
    await site.start()
    screen = await site.open(site.world.fox)
    assert await screen.page.evaluate(PREDICT, cases) == expected


def _after(board, path):
    """Return the board after a path, or None if the path can't be played."""
    try:
        return board.play(path)
    except IllegalMove:
        return None
