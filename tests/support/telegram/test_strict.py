"""Tests of the stand-in for Telegram, made through a plain python-telegram-bot `Bot`."""

import asyncio
import io
import os
import socket

import pytest
from aiohttp import web
from PIL import Image
from telegram import Bot, InlineKeyboardButton, InlineKeyboardMarkup, InputMediaPhoto, WebAppInfo
from telegram import error as errors
from telegram.request import HTTPXRequest

from tests.support.telegram import faults
from tests.support.telegram.flood import Window
from tests.support.telegram.strict import StrictTelegram
from tests.support.virtual_time import clock, until_quiet

KEYBOARD = InlineKeyboardMarkup([[InlineKeyboardButton("Go", callback_data="1", style="primary")]])


def png(width=40, height=30):
    buffer = io.BytesIO()
    Image.new("RGB", (width, height)).save(buffer, "PNG")
    return buffer.getvalue()


def keyboard(**action):
    return InlineKeyboardMarkup([[InlineKeyboardButton("Open", **action)]])


@pytest.fixture
async def telegram():
    async with StrictTelegram(clock) as telegram:
        yield telegram
    assert telegram.violations == []


@pytest.fixture
async def bot(telegram):
    # Loading certificates would be most of these tests' time.
    request = HTTPXRequest(read_timeout=20, httpx_kwargs={"verify": False, "trust_env": False})
    urls = {"base_url": f"{telegram.url}/bot", "base_file_url": f"{telegram.url}/file/bot"}
    async with Bot(telegram.token, request=request, get_updates_request=request, **urls) as bot:
        yield bot


@pytest.fixture
def fox(telegram):
    return telegram.add_user("Fox")


@pytest.fixture
def group(telegram, fox):
    group = telegram.add_group("Den", [fox])
    telegram.add_bot(fox, group)
    telegram.updates.pending.clear()
    return group


async def fetch(bot):
    updates = await bot.get_updates()
    await bot.get_updates(offset=updates[-1].update_id + 1)
    return updates


async def test_a_photo_is_sent_pressed_edited_and_downloaded(telegram, bot, fox, group):
    sent = await bot.send_photo(
        group.id, png(), "😀 <b>42</b>", parse_mode="HTML", reply_markup=KEYBOARD
    )
    assert list(sent.parse_caption_entities().values()) == ["42"]
    assert (sent.photo[-1].width, sent.photo[-1].height) == (40, 30)
    press = telegram.tap(fox, group.from_bot[0], "Go")
    [update] = await fetch(bot)
    await update.callback_query.answer("7", show_alert=True)
    assert (press.answer.text, press.answer.is_alert, press.answer.at) == ("7", True, clock())

    edited = await bot.edit_message_media(InputMediaPhoto(png(50)), group.id, sent.id)
    assert (edited.caption, edited.reply_markup) == (None, None)
    file = await bot.get_file(edited.photo[-1].file_id)
    assert await file.download_as_bytearray() == png(50)
    with pytest.raises(errors.BadRequest, match="not modified"):
        await bot.edit_message_media(InputMediaPhoto(file.file_id), group.id, sent.id)


async def test_privacy_mode(telegram, bot, fox, group):
    def arrives(text, **how):
        return telegram.send_text(fox, group, text, **how).update is not None

    assert arrives(f"/go@{bot.username} now")
    assert not any(map(arrives, ["/go", "hello", "/go@other_bot", f"@{bot.username}"]))
    await bot.send_message(group.id, "hello")
    assert arrives("/go")
    assert arrives("hello", reply_to=group.from_bot[0])
    other = telegram.post_as_other_bot(group, "hello")
    assert not arrives("/go")
    assert not arrives(f"/go@{bot.username}", reply_to=other)
    telegram.promote_bot(fox, group)
    assert arrives("hello")


async def test_every_kind_of_update_is_understood(telegram, bot, fox, group):
    private, channel = telegram.private_chat(fox), telegram.add_group("News", [], "channel")
    first = telegram.open_link(fox, f"https://t.me/{bot.username}?start=abc")
    telegram.send_album(fox, private, [png(), png()], "4 hard")
    telegram.send_file(fox, private, png(), "a.png", reply_to=first)
    telegram.send_sticker(fox, private, png())
    telegram.forward(fox, private, first)
    telegram.edit(first, "/help")
    telegram.press(fox, first, "forged", inaccessible=True)
    telegram.send_text(fox, group, f"/go@{bot.username}", as_chat=group)
    telegram.post_in_channel(channel, "/go")
    telegram.post_in_channel(channel, "/go", linked_group=group)
    telegram.deny(group, "photos", by=fox)
    telegram.promote_bot(fox, group)
    telegram.leave(fox, group)
    telegram.block(fox)
    got = await fetch(bot)
    assert len(got) == 15
    assert got[0].message.text == "/start abc"
    assert got[1].message.media_group_id == got[2].message.media_group_id
    assert got[3].message.document.mime_type == "image/png"
    assert not got[7].callback_query.message.is_accessible
    assert got[8].message.from_user.id == 1087968824
    assert not got[11].my_chat_member.new_chat_member.can_send_photos


async def test_a_group_is_flooded_by_429_and_by_holding(telegram, bot, group, monkeypatch):
    monkeypatch.setenv("PTB_TIMEDELTA", "1")
    for _ in range(20):
        await bot.send_message(group.id, "a")
    with pytest.raises(errors.RetryAfter, match="0:01:00"):
        await bot.send_message(group.id, "a")
    await asyncio.sleep(53)
    await bot.send_message(group.id, "a")
    assert [(call.status, call.held) for call in telegram.throttled] == [(429, 0), (200, 7)]
    assert telegram.violations.pop() == "sendMessage: did not wait out a 429"


async def test_private_chats_and_equal_uploads_are_paced(telegram, bot, fox, group):
    telegram.send_text(fox, telegram.private_chat(fox), "/start")
    for _ in range(7):
        await bot.send_message(fox.id, "a")
    for _ in range(4):
        await bot.send_photo(group.id, png() + bytes(100_000))
    assert [call.held for call in telegram.writes()] == [0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0.2]


async def test_a_timed_out_edit_lands_unless_overtaken(telegram, bot, group):
    sent = await bot.send_photo(group.id, png())
    telegram.inject(faults.held(7), times=2)

    async def edit(width):
        await bot.edit_message_media(InputMediaPhoto(png(width)), group.id, sent.id, read_timeout=5)

    for width in (50, 60):
        with pytest.raises(errors.TimedOut):
            await edit(width)
        await until_quiet()
    await asyncio.sleep(10)
    assert "canceled by new edit" in telegram.writes()[1].error
    assert group.from_bot[0].file.data == png(60)


@pytest.mark.parametrize(
    ("fault", "landed"),
    [
        (faults.BAD_GATEWAY, 0),
        (faults.DROPPED, 0),
        (faults.LANDS_THEN_DROPPED, 1),
        (faults.LANDS_THEN_SILENT, 1),
    ],
)
async def test_a_fault_strikes_once(telegram, bot, group, fault, landed):
    telegram.inject(fault)
    with pytest.raises(errors.NetworkError):
        await bot.send_message(group.id, "a")
    await bot.send_message(group.id, "b")
    assert len(group.from_bot) == landed + 1


async def test_a_poll_ends_with_a_rival_an_outage_or_the_token(telegram, bot):
    async def poll():
        task = asyncio.create_task(bot.get_updates(timeout=50))
        await until_quiet()
        return task

    first, second = await poll(), await poll()
    assert isinstance(first.exception(), errors.Conflict)
    async with telegram.unreachable():
        refused = await poll()
        assert isinstance(second.exception(), errors.NetworkError)
        assert "ConnectError" in str(refused.exception())
    last = await poll()
    telegram.revoke_token()
    with pytest.raises(errors.InvalidToken):
        await last


async def test_updates_repeat_restart_and_expire(telegram, bot, fox):
    message = telegram.send_text(fox, telegram.private_chat(fox), "a")
    [first] = await fetch(bot)
    offset = first.update_id + 1
    telegram.deliver_again(message)
    assert await bot.get_updates(offset) == (first,)
    assert await bot.get_updates(offset) == ()
    telegram.restart_update_ids(at=7)
    press = telegram.press(fox, message, "x")
    assert [update.update_id for update in await bot.get_updates(offset)] == [7]
    await asyncio.sleep(151)
    assert await bot.get_updates(offset) == ()
    with pytest.raises(errors.BadRequest, match="too old"):
        await bot.answer_callback_query(press.id)


async def test_topics_rights_and_upgrades(telegram, bot, fox):
    forum, old = telegram.add_group("A", [fox], "forum"), telegram.add_group("B", [fox], "group")
    telegram.add_bot(fox, forum)
    telegram.add_bot(fox, old)
    topic = telegram.open_topic(fox, forum, "Games")
    assert (await bot.send_message(forum.id, "a", message_thread_id=topic)).is_topic_message
    telegram.close_topic(fox, forum, topic)
    with pytest.raises(errors.BadRequest, match="Topic_closed"):
        await bot.send_message(forum.id, "a", message_thread_id=topic)
    telegram.deny(forum, "animations")
    with pytest.raises(errors.BadRequest, match="rights to send animations"):
        await bot.send_animation(forum.id, b"GIF89a", filename="a.gif")
    new = telegram.upgrade(fox, old)
    with pytest.raises(errors.ChatMigrated, match=str(new.id)):
        await bot.send_message(old.id, "a")
    assert [admin.user.id for admin in await bot.get_chat_administrators(new.id)] == [fox.id]
    reply = await bot.send_message(new.id, "a", reply_to_message_id=1)
    assert (reply.message_thread_id, bool(reply.is_topic_message)) == (1, False)
    telegram.remove_bot(fox, new)
    with pytest.raises(errors.Forbidden, match="kicked from the supergroup"):
        await bot.send_message(new.id, "a")


async def test_mistakes_are_refused_and_listed(telegram, bot, group):
    group.limit = Window(100, 60)
    wide = InlineKeyboardMarkup([[InlineKeyboardButton("a", callback_data="я" * 33)]])
    mistakes = {
        "too long": {"text": "a" * 4097},
        "can't parse": {"text": ">_<", "parse_mode": "HTML"},
        "BUTTON_DATA_INVALID": {"text": "a", "reply_markup": wide},
    }
    if os.environ.get("BOT_API_SPEC"):
        mistakes["colour is unknown"] = {"text": "a", "api_kwargs": {"colour": "red"}}
    for complaint, arguments in mistakes.items():
        with pytest.raises(errors.BadRequest):
            await bot.send_message(group.id, **arguments)
        assert complaint in telegram.violations.pop()


async def test_members_leave_and_are_kicked(telegram, bot, fox, group):
    owl, bear, hare, mole = map(telegram.add_user, ("Owl", "Bear", "Hare", "Mole"))
    group.admins += [owl, mole]
    telegram.leave(hare, group)
    telegram.kick(fox, mole, group)
    notice = (await fetch(bot))[-1].message
    assert (notice.from_user.id, notice.left_chat_member.id) == (fox.id, mole.id)

    async def statuses(chat):
        users = (fox, owl, bear, hare, mole, telegram.bot)
        return [(await bot.get_chat_member(chat.id, user.id)).status for user in users]

    expected = ["creator", "administrator", "member", "left", "kicked", "member"]
    assert await statuses(group) == expected
    assert await statuses(telegram.upgrade(fox, group)) == expected


async def test_a_refusal_to_name_a_member_is_no_violation(telegram, bot, fox, group):
    telegram.inject(faults.refused("CHAT_ADMIN_REQUIRED"), on="getChatMember")
    with pytest.raises(errors.BadRequest, match="Chat_admin_required"):
        await bot.get_chat_member(group.id, fox.id)
    with pytest.raises(errors.BadRequest, match="Participant_id_invalid"):
        await bot.get_chat_member(group.id, 1)


@pytest.mark.parametrize("scheme", ["https://", ""])
async def test_a_press_is_answered_only_with_a_start_link(telegram, bot, fox, group, scheme):
    await bot.send_message(group.id, "a", reply_markup=KEYBOARD)
    press, link = telegram.tap(fox, group.from_bot[0], "Go"), f"{scheme}t.me/{bot.username}"
    others = ["https://a.test/", "https://t.me/other_bot?start=1"]
    for url in [*others, link, f"{link}?startapp=1", f"{link}?start=a.b"]:
        with pytest.raises(errors.BadRequest):
            await bot.answer_callback_query(press.id, url=url)
        assert "URL_INVALID" in telegram.violations.pop()
    await bot.answer_callback_query(press.id, url=f"{link}?start=g-7")
    assert telegram.open_link(fox, press.answer.url).text == "/start g-7"


async def test_an_app_button_needs_a_private_chat_and_https(telegram, bot, fox, group):
    telegram.send_text(fox, telegram.private_chat(fox), "/start")
    for url in ("http://a.test/", "http://localhost.a.test/"):
        with pytest.raises(errors.BadRequest):
            await bot.send_message(fox.id, "a", reply_markup=keyboard(web_app=WebAppInfo(url)))
        assert "Only HTTPS" in telegram.violations.pop()
    for url in ("http://127.0.0.1:8080/app/", "https://a.test/?game=7"):
        app = keyboard(web_app=WebAppInfo(url))
        await bot.send_message(fox.id, "a", reply_markup=app)
    sent = await bot.send_message(group.id, "a")
    for write in (sent.reply_text, sent.edit_text):
        with pytest.raises(errors.BadRequest):
            await write("b", reply_markup=app)
        assert "BUTTON_TYPE_INVALID" in telegram.violations.pop()


async def test_a_startapp_parameter_is_checked(telegram, bot, group):
    link = f"https://t.me/{bot.username}?startapp"
    for good in ("", "=g-7_A", "=g7&mode=compact"):
        await bot.send_message(group.id, "a", reply_markup=keyboard(url=link + good))
    for bad in ("=g:7", "=я", "=" + "a" * 65):
        with pytest.raises(errors.BadRequest):
            await bot.send_message(group.id, "a", reply_markup=keyboard(url=link + bad))
        assert "startapp parameter" in telegram.violations.pop()


async def test_a_forward_keeps_only_a_keyboard_of_links(telegram, bot, fox, group):
    private = telegram.private_chat(fox)
    telegram.send_text(fox, private, "/start")
    url = "https://a.test/"
    for markup in (keyboard(url=url), keyboard(web_app=WebAppInfo(url)), KEYBOARD):
        await bot.send_message(fox.id, "a", reply_markup=markup)
    forwards = [telegram.forward(fox, group, message) for message in private.from_bot]
    assert [message.labels for message in forwards] == [[["Open"]], [], []]


async def test_a_webhook_is_retried_in_order_over_several_urls(telegram, bot, fox):
    seen, statuses = [], iter([500, 500, 200, 200])

    async def receive(request):
        assert request.headers["X-Telegram-Bot-Api-Secret-Token"] == "secret"
        seen.append((request.path, (await request.json())["message"]["text"], clock() - start))
        return web.Response(status=next(statuses))

    runner = web.ServerRunner(web.Server(receive))
    await runner.setup()
    await web.SockSite(runner, socket.create_server(("127.0.0.1", 0))).start()
    telegram.webhook.urls = [f"http://127.0.0.1:{runner.addresses[0][1]}/{n}" for n in "xy"]
    await bot.set_webhook(telegram.webhook.urls[0], secret_token="secret")
    start = clock()
    for text in "ab":
        telegram.send_text(fox, telegram.private_chat(fox), text)
    await asyncio.sleep(5)
    assert seen == [("/x", "a", 0), ("/y", "a", 0), ("/x", "a", 2000), ("/y", "b", 2000)]
    assert (await bot.get_webhook_info()).pending_update_count == 0
    with pytest.raises(errors.Conflict):
        await bot.get_updates()
    await runner.cleanup()
