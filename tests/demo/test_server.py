"""The page's server, with this test as both the browser and the bot."""

import base64

import aiohttp
import pytest

from bot.demo import serve
from tests.support.virtual_time import clock, until_quiet

FOX = {"player": "Fox", "chat": "private"}


@pytest.fixture
async def local():
    async with serve("127.0.0.1", 0, clock) as local:
        yield local


@pytest.fixture
async def http(local):
    async with aiohttp.ClientSession(local.url) as http:
        yield http


@pytest.fixture
def call(local, http):
    async def call(method, **params):
        await until_quiet()
        async with http.post(f"{local.api_url}/bot{local.token}/{method}", json=params) as response:
            return (await response.json())["result"]

    return call


async def receive(socket, kind):
    while kind not in (news := await socket.receive_json(timeout=1)):
        pass
    return news[kind]


async def test_only_its_own_origin_is_served(local, http):
    page = await http.get("/", headers={"Origin": local.api_url})
    assert "<title>Slidebot" in await page.text()
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    strangers = [{"Host": "other.test"}, {"Origin": "http://other.test"}, {"Origin": "null"}]
    for headers in strangers:
        assert (await http.get("/", headers=headers)).status == 403
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        await http.ws_connect("/live", origin="http://localhost:1")
    assert (await http.get("/bot1:wrong/getMe")).status == 401


async def test_a_press_reaches_the_bot_and_its_answer_the_page(http, call):
    async with http.ws_connect("/live") as socket:
        await socket.send_json({**FOX, "do": "speak", "language": "ru"})
        await socket.send_json({**FOX, "do": "write", "text": "/start"})
        [start] = await call("getUpdates")
        assert start["message"]["from"]["language_code"] == "ru"
        sent = await call("sendMessage", chat_id=start["message"]["chat"]["id"], text="Hello")
        await socket.send_json({**FOX, "do": "press", "message": sent["message_id"], "data": "x"})
        [press] = await call("getUpdates", offset=start["update_id"] + 1)
        await call("answerCallbackQuery", callback_query_id=press["callback_query"]["id"], text="!")
        assert await receive(socket, "answer") == {"text": "!", "is_alert": False}
    async with http.ws_connect("/live") as socket:
        messages = (await receive(socket, "view"))["players"][0]["private"]["messages"]
        assert [message["text"] for message in messages] == ["/start", "Hello"]


async def test_an_upload_is_never_served_as_a_page(http, call):
    file = {"name": "a.html", "is_photo": False, "data": base64.b64encode(b"<p>").decode()}
    async with http.ws_connect("/live") as socket:
        await socket.send_json({**FOX, "do": "attach", "text": "", "files": [file]})
        [update] = await call("getUpdates")
    response = await http.get(f"/media/{update['message']['document']['file_id']}")
    assert (response.content_type, await response.read()) == ("application/octet-stream", b"<p>")


async def test_malformed_actions_are_refused(http, call):
    actions = [[], {}, {**FOX, "do": "speak", "language": "xx"}, {**FOX, "do": "write", "text": 1}]
    async with http.ws_connect("/live") as socket:
        for action in actions:
            await socket.send_json(action)
            assert "could not be sent" in (await receive(socket, "answer"))["text"]
    assert await call("getUpdates") == []


@pytest.mark.parametrize("body", ["", "--x\r\n\r\nno name\r\n--x--", "--x\r\nno colon\r\n\r\n"])
async def test_a_malformed_form_is_refused(local, http, body):
    headers = {"Content-Type": "multipart/form-data; boundary=x"}
    response = await http.post(f"/bot{local.token}/getMe", data=body, headers=headers)
    assert (await response.json())["description"] == "Bad Request: unreadable body"


async def test_get_me_reports_the_main_app(local, call):
    assert not (await call("getMe"))["has_main_web_app"]
    local.messenger.main_app_url = "https://a.test/"
    assert (await call("getMe"))["has_main_web_app"]
