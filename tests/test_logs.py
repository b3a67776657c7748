import logging

import pytest
from telegram.error import NetworkError

from bot.base import logs

TOKEN = "123456789:" + "Ab-_" * 9


@pytest.fixture
def log(caplog):
    caplog.handler.setFormatter(logs._OneLine())
    return logging.getLogger("bot")


def test_an_event_is_one_line_with_no_token(log, caplog):
    log.warning("GET /bot%s/\nand\r\n/file/bot%s/", TOKEN, TOKEN.replace(":", "%3A"))
    logs.report("Sending", NetworkError(f"no way to\n{TOKEN}"))
    assert [line.split(" ", 2)[2] for line in caplog.text.splitlines()] == [
        "WARNING GET /bot<token>/ and /file/bot<token>/",
        "WARNING Sending failed: NetworkError: no way to <token>",
    ]


def test_a_bug_is_logged_by_its_place_and_not_its_words(log, caplog):
    try:
        int("what Fox wrote")
    except ValueError:
        log.exception("Oh dear")
    (line,) = caplog.text.splitlines()
    assert "Oh dear: ValueError at test_logs.py:" in line and "Fox" not in line
