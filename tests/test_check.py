import asyncio
import re
from dataclasses import replace
from pathlib import Path

import pytest

import images
from bot.base.setup import SetupError
from bot.chat.botapi import probe
from bot.cli.check import report
from bot.settings import Settings
from tests.support import databases, photos
from tests.support.ports import PUBLIC_URL
from tests.support.processes import NAMES


@pytest.fixture
def check(world, tmp_path, monkeypatch, capsys):
    """Returns each line's verdict and finding, by its subject."""
    monkeypatch.chdir(tmp_path)
    for name in NAMES:
        monkeypatch.delenv(name, raising=False)
    Path("bundled").mkdir()
    Path("bundled/one.jpg").write_bytes(photos.square())
    monkeypatch.setattr(images, "__file__", "bundled/__init__.py")

    async def check(**changes):
        usual = {name: getattr(world.settings, name) for name in ("bot_token", "database_url")}
        settings = {**usual, "bot_api_url": world.telegram.url, **changes}
        Path(".env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))  # noqa: ASYNC240
        is_well = await asyncio.to_thread(report)
        output = capsys.readouterr().out
        assert is_well == ("FAIL" not in output) and world.telegram.token not in output
        lines = re.findall(r"(?m)^(\S+) +(\w+) +(.*)$", output)
        return {name: f"{verdict} {finding}" for verdict, name, finding in lines}

    return check


async def test_all_is_well_beside_a_running_bot_which_is_not_disturbed(world, check):
    calls = len(world.telegram.calls)
    found = await check()
    assert list(found) == ["Settings", "Token", "Database", "Pictures", "Webhook", "Inline"]
    assert all(line.startswith("ok") for line in found.values())
    assert world.telegram.bot.username in found["Token"]
    assert {call.method for call in world.telegram.calls[calls:]} == {"getMe", "getWebhookInfo"}


async def test_the_operator_is_told_what_to_send_to_botfather_for_cards(world, check):
    assert re.match("ok On.*/setinlinefeedback.*no picture", (await check())["Inline"])
    world.telegram.inline.is_on = False
    assert re.match("ok Off.*/setinline,.*/setinlinefeedback", (await check())["Inline"])


async def test_the_app_is_checked_if_there_is_one(app, check):
    found = await check(app_url=app.url)
    assert found["App"].startswith("ok") and "Main App" in found["Token"]


async def test_every_failure_is_shown_at_once_with_its_cure(world, check, tmp_path):
    (tmp_path / "bundled" / "cut.jpg").write_bytes(photos.square()[:2000])
    databases.execute(world.settings.database_url, "UPDATE alembic_version SET version_num = '99'")
    found = await check(bot_token="1:wrong")
    assert re.match("FAIL .*copy it again from @BotFather", found["Token"])
    assert re.match("FAIL .*upgrade slidebot", found["Database"])
    assert re.match("FAIL .*cut.jpg.*save it again", found["Pictures"])
    assert found["Webhook"].startswith("- Not tested")


@pytest.mark.sqlite_only
@pytest.mark.parametrize("which", ["database_url", "empty_url"])
async def test_a_database_that_cannot_be_written_to_fails(check, request, which):
    url = request.getfixturevalue(which)
    with databases.read_only():
        assert re.match(
            "FAIL .*readonly.*right to write", (await check(database_url=url))["Database"]
        )
    assert (await check(database_url=url))["Database"].startswith("ok")


@pytest.mark.sqlite_only
async def test_an_sqlite_that_is_too_old_fails(check, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 34, 1))
    assert re.match("FAIL .*older than 3.35", (await check())["Database"])


async def test_a_bad_setting_ends_the_check(check):
    assert await check(port="x") == {"Settings": "FAIL PORT must be a number from 0 to 65535."}


async def test_unreachable_servers_are_named(world, check, tmp_path):
    async with world.telegram.unreachable():
        found = await check(database_url=f"postgres://me:hunter2@/bot?host={tmp_path}")
    assert re.match("FAIL .*check the network", found["Token"])
    assert re.match("FAIL .*Check DATABASE_URL", found["Database"])
    assert "hunter2" not in found["Database"]


async def test_the_webhook_is_judged_by_what_telegram_says_of_it(world, chat, port):
    async def delivery(url=PUBLIC_URL):
        return await probe.delivery(replace(world.settings, webhook_url=url), world.clock)

    assert "Not registered yet" in await delivery()
    await port.open(webhook_url=PUBLIC_URL)
    assert "Registered" in await delivery()
    assert "will remove the webhook" in await delivery(None)
    with pytest.raises(SetupError, match="restart the bot"):
        await delivery(f"{PUBLIC_URL}/other")
    await world.stop()
    await chat.send("/help")
    with pytest.raises(SetupError, match=r"\(Connection failed\).*leads to its PORT"):
        await delivery()


@pytest.mark.parametrize("url", ["http://bot.example.org/", "https://bot.example.org:8080/"])
async def test_an_address_that_telegram_would_refuse_is_caught_first(url):
    with pytest.raises(SetupError, match="must be https://, on port 443"):
        await probe.delivery(Settings(webhook_url=url), clock=None)
