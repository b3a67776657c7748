"""The Mini App sheet in real Chromium. The test plays the bot, and serves a tiny app."""

import json
import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from playwright.async_api import async_playwright, expect

from bot.base.clock import system_clock
from bot.demo import serve
from bot.demo.methods import Methods
from bot.demo.model import Content
from tests.support.browser import CHROMIUM, OFFLINE, Phone

APP = """<!doctype html>
<meta name="color-scheme" content="light dark">
<h1>Tiny app</h1>
<script>
  const events = [], keys = [];
  const post = (eventType, eventData = "") =>
    parent.postMessage(JSON.stringify({ eventType, eventData }), "*");
  onmessage = ({ data }) => events.push(JSON.parse(data));
  onkeydown = ({ key }) => keys.push(key);
  post("iframe_ready");
  post("web_app_ready");
</script>
"""
BOT_LINK = "https://t.me/slide_demo_bot"

pytestmark = [
    pytest.mark.real_time,
    pytest.mark.slow,
    pytest.mark.skipif(CHROMIUM is None, reason="no Chromium on PATH, so no sheet was opened"),
]


class Window(Phone):
    def __init__(self, page):
        super().__init__(page)
        self.frame = page.locator("iframe.mini-app")
        self.close_button = page.get_by_role("button", name="Close")
        self.back_button = page.get_by_role("button", name="Back")

    async def launch(self, label="Play"):
        await self.tap(label)
        await expect(self.frame.content_frame.get_by_text("Tiny app")).to_be_visible()
        self.app = await (await self.frame.element_handle()).content_frame()
        await self.app.wait_for_load_state()

    async def launch_data(self):
        fragment = dict(parse_qsl(urlsplit(self.app.url).fragment))
        return dict(parse_qsl(fragment["tgWebAppData"]))

    async def post(self, event_type, **data):
        await self.app.evaluate("([type, data]) => post(type, data)", [event_type, data])

    async def receive(self, event_type):
        """Wait for an event of this type, and clear the app's list."""
        find = "type => events.findLast(event => event.eventType === type)"
        event = await self.app.wait_for_function(find, arg=event_type, polling=50)
        await self.app.evaluate("events.length = 0")
        return (await event.json_value()).get("eventData")


@pytest.fixture
async def app_url():
    async def page(request):
        return web.Response(text=APP, content_type="text/html")

    async with RawTestServer(page) as server:
        yield str(server.make_url("/app/"))


@pytest.fixture
async def local(app_url):
    """Fox's private chat and the group each have a message whose Play button opens the app."""
    async with serve("127.0.0.1", 0, system_clock, app_url) as local:
        messenger = local.messenger
        [group] = (chat for chat in messenger.chats.values() if "group" in chat.type)
        private = messenger.private_chat(group.admins[0])
        arrow = {"text": "⬅️", "callback_data": "left"}
        buttons = {
            private: {"web_app": {"url": f"{app_url}?game=7"}},
            group: {"url": f"{BOT_LINK}?startapp=g7"},
        }
        for chat, action in buttons.items():
            keyboard = [[arrow, {"text": "Play", **action}]]
            messenger.post(messenger.bot, chat, Content("A board", keyboard=keyboard))
        yield local


@pytest.fixture
async def open_window(local):
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        # Windows share a context, and so their storage, as they do in one person's browser.
        context = await browser.new_context(viewport={"width": 360, "height": 740})

        async def open_window():
            page = await context.new_page()
            await page.goto(local.url)
            return Window(page)

        yield open_window
        await browser.close()


@pytest.fixture
async def window(open_window):
    return await open_window()


async def test_a_button_opens_the_app_which_takes_the_keys(local, window, app_url):
    await window.launch()
    assert window.app.url.startswith(f"{app_url}?game=7#")
    assert "query_id" in await window.launch_data()
    assert (await window.frame.bounding_box())["width"] == 360
    await window.page.keyboard.press("ArrowLeft")
    await window.app.wait_for_function("keys.includes('ArrowLeft')")
    await window.close_button.press("ArrowLeft")
    await window.close_button.click()
    await expect(window.frame).to_have_count(0)

    await window.page.keyboard.press("ArrowLeft")
    await window.send("done")
    await expect(window.page.locator(".message.own")).to_be_visible()
    assert len(local.messenger.open_presses) == 1


async def test_the_bridge_reports_theme_viewport_and_visibility(window):
    await window.launch()
    height = (await window.receive("viewport_changed"))["height"]
    await window.post("web_app_request_theme")
    light = (await window.receive("theme_changed"))["theme_params"]
    launch = dict(parse_qsl(urlsplit(window.app.url).fragment))
    assert json.loads(launch["tgWebAppThemeParams"]) == light
    await window.page.emulate_media(color_scheme="dark")
    dark = (await window.receive("theme_changed"))["theme_params"]
    assert (light["bg_color"], dark["bg_color"]) == ("#ffffff", "#1a232e")

    assert height == await window.app.evaluate("innerHeight")
    await window.page.set_viewport_size({"width": 360, "height": 640})
    assert (await window.receive("viewport_changed"))["height"] == height - 100
    for area in ("safe_area", "content_safe_area"):
        await window.post(f"web_app_request_{area}")
        assert (await window.receive(f"{area}_changed"))["top"] == 0
    # A headless browser never hides a page, so the event is made here.
    await window.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    assert await window.receive("visibility_changed") == {"is_visible": True}


async def test_the_app_controls_the_header_and_closes_itself(window):
    await window.launch()
    header = window.page.locator(".sheet-header")
    await expect(header).to_have_text("Slidebot")
    await window.post("web_app_set_header_color", color="#102030")
    await expect(header).to_have_css("background-color", "rgb(16, 32, 48)")
    await window.post("web_app_set_header_color", color_key="secondary_bg_color")
    await expect(header).to_have_css("background-color", "rgb(239, 243, 247)")

    await window.post("web_app_setup_back_button", is_visible=True)
    await window.back_button.click()
    await window.receive("back_button_pressed")
    await expect(window.frame).to_be_focused()
    await expect(window.close_button).to_have_count(0)
    await window.post("web_app_setup_back_button", is_visible=False)
    await expect(window.close_button).to_be_visible()
    await window.app.evaluate("setTimeout(post, 0, 'web_app_close')")
    await expect(window.frame).to_have_count(0)
    await window.launch()
    await window.close_button.press("Escape")
    await expect(window.frame).to_have_count(0)


async def test_the_bridge_ignores_other_senders_and_malformed_events(window, app_url):
    errors = []
    window.page.on("pageerror", lambda error: errors.append(error))
    await window.launch()
    close = {"eventType": "web_app_close"}
    await window.page.evaluate("text => postMessage(text, '*')", json.dumps(close))
    for message in (close, "{", "null", '{"eventType": "web_app_unknown"}'):
        await window.app.evaluate("message => parent.postMessage(message, '*')", message)
    await window.post("web_app_request_theme")
    await window.receive("theme_changed")

    await window.app.goto(app_url.replace("127.0.0.1", "localhost"))
    await window.page.evaluate("() => { onmessage = ({ data }) => (document.title = data); }")
    await window.post("web_app_close")
    await expect(window.page).to_have_title(re.compile("web_app_close"))
    assert (await window.frame.count(), errors) == (1, [])


async def test_two_windows_are_two_people_until_one_switches(open_window):
    windows = {"Owl": await open_window(), "Bear": await open_window()}
    for name, window in windows.items():
        await window.become(name)
        await window.open("Group")
    for name, window in windows.items():
        await window.page.reload()
        await window.launch()
        data = await window.launch_data()
        assert json.loads(data["user"])["first_name"] == name
        assert (data["chat_type"], data["start_param"]) == ("supergroup", "g7")
    owl, bear = windows.values()
    await owl.become("Hare")
    await expect(owl.frame).to_have_count(0)
    await expect(bear.frame).to_be_visible()


async def test_an_open_app_is_raised_and_keeps_its_address_and_its_back_button(window):
    await window.launch()
    address = window.app.url
    await window.post("web_app_setup_back_button", is_visible=True)
    await window.page.get_by_role("button", name="Reload the app").click()
    await window.receive("reload_iframe")
    await window.app.goto("about:blank")
    await window.app.goto(address)
    await expect(window.back_button).to_be_visible()
    await window.open("Group")
    await expect(window.frame).to_be_hidden()
    assert await window.receive("visibility_changed") == {"is_visible": False}
    await window.launch()
    assert await window.receive("visibility_changed") == {"is_visible": True}
    assert window.app.url == address
    await window.page.get_by_role("button", name="Minimise the app").click()
    await window.page.get_by_role("button", name="Return to the app").click()
    await expect(window.frame).to_be_visible()


async def test_without_a_main_app_links_lead_to_the_private_chat(local, window):
    messenger = local.messenger
    messenger.main_app_url = None
    await window.page.reload()
    await window.open("Group")
    await window.tap("Play")
    await expect(window.page.get_by_role("tab", selected=True)).to_have_accessible_name(
        "Private chat"
    )
    await expect(window.frame).to_have_count(0)

    await window.open("Group")
    await window.tap("⬅️")
    assert await messenger.changed.until(lambda: messenger.open_presses, 20)
    [press_id] = messenger.open_presses
    answer = {"callback_query_id": press_id, "url": "t.me/slide_demo_bot?start=g7"}
    await Methods(messenger).call("answerCallbackQuery", answer)
    messenger.changed.fire()
    await expect(window.page.locator(".own .text")).to_have_text("/start g7")
    await window.launch()
