import io

import pytest
from PIL import Image

from bot.demo.files import dimensions, image_type
from bot.demo.messenger import Messenger


@pytest.mark.parametrize("kind", ["PNG", "GIF", "JPEG", "WEBP"])
def test_dimensions_come_from_the_header(kind):
    buffer = io.BytesIO()
    Image.new("RGB", (300, 20)).save(buffer, kind)
    assert dimensions(buffer.getvalue()) == (300, 20)
    assert dimensions(buffer.getvalue()[:9]) is None
    assert image_type(buffer.getvalue()) == f"image/{kind.lower()}"


def test_media_stays_within_budget_and_what_is_shown_goes_last():
    messenger = Messenger(lambda: 0, media_budget=1000)
    fox = messenger.add_user("Fox")
    chat = messenger.private_chat(fox)
    shown = messenger.send_photo(fox, chat, bytes(100)).file
    frames = [messenger.files.add("photo", bytes(100)) for _ in range(50)]
    assert shown.data
    assert frames[-1].data
    sent = [messenger.send_photo(fox, chat, bytes(100)).file for _ in range(150)]
    assert sum(len(file.data) for file in [shown, *frames, *sent]) == 1000
    assert len(chat.messages) == Messenger.history


def test_the_menu_follows_scope_before_language():
    messenger = Messenger(lambda: 0)
    fox, owl = messenger.add_user("Fox", "zh-hans"), messenger.add_user("Owl", "zh-hans")
    group = messenger.add_group("Den", [fox])
    messenger.commands = {
        ("default", ""): ["any"],
        ("default", "zh"): ["chinese"],
        ("all_chat_administrators", ""): ["admin"],
    }
    assert (messenger.menu(fox, group), messenger.menu(owl, group)) == (["admin"], ["chinese"])
