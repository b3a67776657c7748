"""Tests of signing in to the app, with launch data and with the token that is given for it."""

import asyncio

import pytest

from bot.base.clock import DAY
from bot.web.launch import Launches, User
from bot.web.protocol import Rejected
from storage.schema import Chat, Player

# The hash was made with `openssl dgst -sha256`, by Telegram's recipe, for the token below. The data
# has an empty value, a signature, an escaped slash, and numbers too large for JavaScript.
TOKEN, SIGNED_AT = "42:slidebot", 1_790_000_000_000
LAUNCH = (
    "user=%7B%22id%22%3A4503599627370495%2C%22first_name%22%3A%22%D0%9B%D0%B8%D1%81%20%2B%20%5C%2F"
    "%20%26%20%3D%22%2C%22language_code%22%3A%22ru%22%7D&chat_instance=-9007199254740993"
    "&start_param=&auth_date=1790000000&signature=abc_-9"
    "&hash=eb633b2db54f1e942a0ca055f69b2c9c07da373343afc991998872e10a9aa5a5"
)


def launches(days=0, token=TOKEN):
    """Return a checker of launch data whose clock reads `days` after the data was signed."""
    return Launches(token, lambda: SIGNED_AT + round(days * DAY))


def test_launch_data_is_good_for_two_days_and_its_token_on_any_worker():
    token = launches(days=1.99).exchange(LAUNCH)
    assert launches(days=15).user_of(token) == User(2**52 - 1, "Лис + / & =", "ru")
    with pytest.raises(Rejected, match="Expired"):
        launches(days=2.01).exchange(LAUNCH)
    with pytest.raises(Rejected, match="Expired"):
        launches(days=16).user_of(token)


@pytest.mark.parametrize(
    ("part", "altered"),
    [
        ("4503599627370495", "1"),
        ("1790000000", "1790000001"),
        ("&start_param=", ""),
        ("&signature=abc_-9", ""),
        ("&signature", "&extra=1&signature"),
        ("%5C%2F", "%2F"),
        ("hash=eb", "hash=%D1%91"),
        ("&hash=", "&mash="),
        (LAUNCH, ""),
    ],
)
def test_any_change_to_launch_data_is_refused(part, altered):
    with pytest.raises(Rejected, match="Unsigned"):
        launches().exchange(LAUNCH.replace(part, altered))


def test_another_bots_launch_data_and_tokens_are_refused():
    other = launches(token="43:slidebot")
    with pytest.raises(Rejected, match="Unsigned"):
        other.exchange(LAUNCH)
    with pytest.raises(Rejected, match="Unsigned"):
        other.user_of(launches().exchange(LAUNCH))


async def test_a_refusal_says_why_stores_nothing_and_logs_no_secret(world, app, caplog):
    launch = world.telegram.launch_data(world.fox)
    token = (await app.sign_in(launch=launch)).token
    refused = [
        await app.sign_in(launch=launch.replace("Fox", "Owl")),
        await app.sign_in(token=token[:-2]),
        await app.sign_in(token="ё"),
        await app.sign_in(),
        await app.sign_in(token=token, version="older"),
    ]
    await world.skip_days(3)
    refused.append(await app.sign_in(launch=launch))
    await asyncio.sleep(2)
    assert [page.goodbye for page in refused] == [*["Unsigned"] * 4, "Outdated", "Expired"]
    assert "Open the app from the bot’s chat" in refused[0].latest["goodbye"]["text"]
    assert (await app.sign_in(token=token)).token == token
    assert not world.rows(Player) and not world.rows(Chat)
    assert token not in caplog.text and launch[-20:] not in caplog.text
