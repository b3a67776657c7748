"""A benchmark of the app's page in Chromium, with a slow phone's processor and network."""

import asyncio
from statistics import median

from playwright.async_api import Browser, CDPSession, Page

from benchmarks.players import deal, start_slidebot
from benchmarks.report import Report
from benchmarks.stage import Stage, staged
from storage.schema import Game
from tests.support.browser import CHROMIUM, open_browser
from tests.support.crowds import add_history

NETWORK = {"offline": False, "latency": 150, "downloadThroughput": 2e5, "uploadThroughput": 1e5}
# A frame is late if it comes a frame and a half after the one before.
LATE_MS = 25
# This script notes when the tiles appear, and when their picture does. Tiles show their numbers and
# can be moved before the picture comes.
WATCH = """
const drawn = (selector) => new Promise((resolve) => {
  const look = () => requestAnimationFrame(
    document.querySelector(selector) ? () => resolve(performance.now()) : look);
  look();
});
window.shownAt = Promise.all(
  ["#play:not([hidden]) .tile", "#play[style*=picture]:not([hidden]) .tile"].map(drawn));"""
# This script moves the gap round four cells by key, and returns the times between frames.
TIME_FRAMES = """([seconds, every]) => new Promise((resolve) => {
  const times = [], keys = ["Right", "Down", "Left", "Up"];
  const press = (key) => dispatchEvent(new KeyboardEvent("keydown", { code: "Arrow" + key }));
  let count = 0;
  const timer = every && setInterval(() => press(count++ ? keys[(count + 2) % 4] : "Down"), every);
  const note = (time) => {
    times.push(time);
    if (time - times[0] < seconds * 1000) return requestAnimationFrame(note);
    clearInterval(timer);
    resolve(times.slice(1).map((each, index) => each - times[index]));
  };
  requestAnimationFrame(note);
})"""
# This script counts the tones that the page plays.
COUNT_TONES = """() => {
  window.tones = 0;
  const { start } = OscillatorNode.prototype;
  OscillatorNode.prototype.start = function (when) { tones++; start.call(this, when); };
}"""
# This script has the page ask for home again, and returns the seconds until its data has come.
TIME_HOME = """async () => {
  const load = (name) => import(document.querySelector("script").src.replace("main", name));
  const modules = await Promise.all(["state", "actions/common", "actions/session"].map(load));
  const [{ state }, { changes }, { refresh }] = modules;
  const [before, began] = [state.screen, performance.now()];
  refresh();
  while (state.screen === before) {
    await new Promise((go) => changes.addEventListener("change", go, { once: true }));
  }
  return (performance.now() - began) / 1000;
}"""
LONG_HISTORY = 10_000


async def run(report: Report) -> None:
    """Report how soon the app is playable and how smoothly it slides, if Chromium is installed."""
    if CHROMIUM is None:
        return
    async with staged(has_app=True) as stage, open_browser() as browser:
        (player,) = deal(stage, [6])
        await start_slidebot(stage, [player])
        url = stage.telegram.launch_url(player.user, f"http://127.0.0.1:{stage.ports[0]}/app/")
        rounds = range(report.scaled(5, 1))
        quick = [await _open_twice(browser, url, is_slow=False) for _ in rounds]
        slow = [await _open_twice(browser, url, is_slow=True) for _ in rounds]
        page, devtools = await _phone(browser)
        await page.goto(url)
        await page.evaluate("shownAt")
        # The shuffle's animation has to end first.
        await asyncio.sleep(4)
        # A browser lets sound begin only after a real key or tap.
        await page.evaluate(COUNT_TONES)
        await page.keyboard.press("x")
        await devtools.send("Emulation.setCPUThrottlingRate", {"rate": 4})
        seconds = report.scaled(20, 1)
        idle, busy = [_on_time(await page.evaluate(TIME_FRAMES, [seconds, ms])) for ms in (0, 100)]
        moves, tones = int(await page.inner_text("#moves")), await page.evaluate("tones")
        await page.close()
        homes = await _open_homes(report, stage, browser)
    report.require(moves >= 9 * seconds, f"phone: only {moves} slides were made")
    report.require(tones >= 0.9 * moves, f"phone: only {tones} of {moves} slides made a sound")
    first, pictured, second, _, *plain = (
        median(each) for runs in (slow, quick) for each in zip(*runs, strict=True)
    )
    report.row(
        "Opening the app: a quarter of the CPU, 1.6 Mbit/s and 150 ms",
        "playable within 1.5 s, and 0.7 s the second time",
        f"{first:.2f} s ({pictured:.2f} s with the picture), and {second:.2f} s the second time",
        f"unthrottled: {plain[0]:.2f} s and {plain[2]:.2f} s",
        first < 1.5 and second < 0.7,
    )
    title = "Ten slides a second on 6×6, with sound and a quarter of the CPU"
    report.row(
        title, "95% on time", f"{busy:.1%} of frames on time", f"at rest: {idle:.1%}", busy >= 0.95
    )
    few, many = homes
    report.row(
        f"Opening home, for a player with {LONG_HISTORY:,} solves",
        "as quick as with 10, to within a fifth",
        f"{many * 1000:.1f} ms",
        f"with 10 solves: {few * 1000:.1f} ms",
        many < few * 1.2,
    )


async def _open_homes(report: Report, stage: Stage, browser: Browser) -> list[float]:
    """Return the median seconds that home takes to load, with a short history and a long one."""
    pages = []
    for player, solves in zip(deal(stage, [3, 3]), (10, LONG_HISTORY), strict=True):
        with stage.database.transaction(writes=True) as tx:
            # Half of the solves are ordinary games, and half are races.
            add_history(tx, tx.get(Game, player.game_id), solves // 2)
        page, _ = await _phone(browser)
        url = f"http://127.0.0.1:{stage.ports[0]}/app/?open=gallery"
        await page.goto(stage.telegram.launch_url(player.user, url))
        await page.wait_for_selector("#home")
        pages.append(page)
    times: list[list[float]] = [[], []]
    for _ in range(report.scaled(60, 10)):
        for page, its in zip(pages, times, strict=True):
            await asyncio.sleep(0.1)
            its.append(await page.evaluate(TIME_HOME))
    return list(map(median, times))


async def _phone(browser: Browser) -> tuple[Page, CDPSession]:
    """Open a phone-sized page with an empty cache, and return it with its DevTools session."""
    device = await browser.new_context(viewport={"width": 360, "height": 640})
    await device.add_init_script(WATCH)
    page = await device.new_page()
    return page, await device.new_cdp_session(page)


async def _open_twice(browser: Browser, url: str, is_slow: bool) -> list[float]:
    """Load the app twice, and return the seconds that it took to appear on each visit.

    A visit has two figures: until the tiles are drawn, and until they have their picture.
    """
    (page, devtools), times = await _phone(browser), []
    if is_slow:
        await devtools.send("Network.enable")
        await devtools.send("Network.emulateNetworkConditions", NETWORK)
        await devtools.send("Emulation.setCPUThrottlingRate", {"rate": 4})
    for _ in range(2):
        await page.goto("about:blank")
        await page.goto(url)
        times += [each / 1000 for each in await page.evaluate("shownAt")]
    await page.context.close()
    return times


def _on_time(gaps: list[float]) -> float:
    """Return the share of a 60 Hz screen's frames that came on time, given their intervals."""
    return sum(gap < LATE_MS for gap in gaps) / (sum(gaps) * 60 / 1000)
