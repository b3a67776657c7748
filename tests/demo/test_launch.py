import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from bot.demo.messenger import Messenger

LINK = "https://t.me/slide_demo_bot?startapp"


@pytest.fixture
def messenger():
    messenger = Messenger(lambda: 1_700_000_000_999)
    messenger.token = "42:TEST"
    return messenger


@pytest.fixture
def fox(messenger):
    return messenger.add_user("Лис & Co/+")


def fields(query):
    return dict(parse_qsl(query, keep_blank_values=True))


def test_the_hash_matches_one_from_openssl(messenger, fox):
    """With the other fields as sorted `name=value` lines in $FIELDS, the hash comes from:

    KEY=$(printf 42:TEST | openssl dgst -sha256 -hmac WebAppData -r | cut -d' ' -f1)
    printf %s "$FIELDS" | openssl dgst -sha256 -mac HMAC -macopt hexkey:$KEY
    """
    assert fields(messenger.launch_data(fox)) == {
        "auth_date": "1700000000",
        "query_id": "AA5000000002",
        "signature": (
            "4wCC5vhxgHQgdOZMS1QwnX7JwK1yzo54ZSfY_PPY0BuFH1-Q9pUbmYlkqzmHLiOD87FogH0bktvQ84gaOfJ8xg"
        ),
        "user": (
            r'{"id":5000000001,"first_name":"Лис & Co\/+","last_name":"","language_code":"en",'
            r'"photo_url":"https:\/\/t.me\/i\/userpic\/320\/5000000001.svg"}'
        ),
        "hash": "c7ee3ee9a5d896755ff3f1b9e8e12cdd162ccc7c7b9b0d13043f3eb344cede7f",
    }


def test_the_bot_may_write_only_to_a_user_who_has_started_it(messenger, fox):
    def user():
        return json.loads(fields(messenger.launch_data(fox))["user"])

    chat = messenger.private_chat(fox)
    assert "allows_write_to_pm" not in user()
    messenger.send_text(fox, chat, "/start")
    assert user()["allows_write_to_pm"] is True
    messenger.set_bot_status(fox, chat, "kicked")
    assert "allows_write_to_pm" not in user()


def test_a_button_opens_its_own_url(messenger, fox):
    chat, theme = messenger.private_chat(fox), {"bg_color": "#ffffff"}
    url = messenger.launch_url(fox, "https://a.test/?game=7", chat, version="6.0", theme=theme)
    address, _, fragment = url.partition("#")
    assert address == "https://a.test/?game=7"
    launch = fields(fragment)
    data = fields(launch.pop("tgWebAppData"))
    assert data.keys() == {"user", "query_id", "auth_date", "signature", "hash"}
    assert json.loads(data["user"])["first_name"] == fox.first_name
    assert launch == {
        "tgWebAppVersion": "6.0",
        "tgWebAppPlatform": "web",
        "tgWebAppThemeParams": '{"bg_color":"#ffffff"}',
    }


def test_a_link_opens_the_main_app_without_the_chat_id(messenger, fox):
    messenger.main_app_url = "https://a.test/?v=1"
    group = messenger.add_group("Den", [fox])
    url = urlsplit(messenger.launch_url(fox, f"{LINK}=g-7", group))
    assert (url.netloc, url.query) == ("a.test", "v=1&tgWebAppStartParam=g-7")
    data = fields(fields(url.fragment)["tgWebAppData"])
    assert (data["chat_type"], data["start_param"]) == ("supergroup", "g-7")
    assert data["chat_instance"] == group.instance != str(group.id)
    assert "query_id" not in data

    bare = urlsplit(messenger.launch_url(fox, LINK))
    data = fields(fields(bare.fragment)["tgWebAppData"])
    assert (bare.query, data["chat_type"], "start_param" in data) == ("v=1", "sender", False)


@pytest.mark.parametrize(
    ("main_app_url", "url"),
    [
        (None, f"{LINK}=1"),
        ("https://a.test/", "https://t.me/slide_demo_bot?start=1"),
        ("https://a.test/", "https://t.me/other_bot?startapp=1"),
        ("https://a.test/", "data:,hello"),
    ],
)
def test_other_urls_open_no_app(messenger, fox, main_app_url, url):
    messenger.main_app_url = main_app_url
    with pytest.raises(ValueError):
        messenger.launch_url(fox, url)
