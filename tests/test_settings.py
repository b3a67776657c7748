import codecs
import re
from dataclasses import fields
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from bot.base.setup import SetupError
from bot.settings import Settings, load

ROOT = Path(__file__).parents[1]
NAMES = [field.name.upper() for field in fields(Settings)]
TEXT = "# Café\nBOT_TOKEN=123:abc-DEF\n\nDATA_DIR=données\nALLOWED_CHATS=-100, 42\n"
MEANT = Settings(
    bot_token="123:abc-DEF", data_dir=Path("données"), allowed_chats=frozenset({-100, 42})
)
WINDOWS = TEXT.replace("\n", "\r\n")


@pytest.fixture
def dotenv(tmp_path):
    return tmp_path / ".env"


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(WINDOWS.encode("utf-8-sig"), id="UTF-8 with BOM"),
        pytest.param(codecs.BOM_UTF16_LE + WINDOWS.encode("utf-16-le"), id="UTF-16 LE"),
        pytest.param(codecs.BOM_UTF16_BE + WINDOWS.encode("utf-16-be"), id="UTF-16 BE"),
        pytest.param(TEXT.partition("\n")[2].strip().encode("utf-8-sig"), id="BOM before a name"),
        pytest.param(re.sub(r"(\w+)=(.*)", r"  \1 = \2 \t", TEXT).encode(), id="spaces"),
        pytest.param(re.sub(r"=(.*)", r'=" \1 "', WINDOWS.replace("\r", "")).encode(), id="quotes"),
        pytest.param(re.sub(r"=(.*)", r"=“\1”", TEXT).encode(), id="curled quotes"),
        pytest.param(re.sub(r"(\w+=.*)", r"export \1 # note", TEXT).encode(), id="shell"),
    ],
)
def test_a_file_is_read_however_it_was_saved(dotenv, data):
    dotenv.write_bytes(data)
    assert load({}, dotenv) == MEANT


def test_the_environment_wins_unless_it_is_empty(dotenv):
    dotenv.write_text("PORT=1\nTIMEZONE=asia/tokyo\nHOST=\nDATA_DIR=a$")
    assert load({"PORT": "2", "TIMEZONE": " "}, dotenv) == Settings(
        port=2, timezone=ZoneInfo("Asia/Tokyo"), data_dir=Path("a$")
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("BOT_TOKEN", "hunter2"),
        ("BOT_TOKEN", "123:hunter2 456"),
        ("BOT_API_URL", "hunter2.example"),
        ("BOT_API_URL", "http://hunter2..example"),
        ("DATA_DIR", "~hunter2/data"),
        ("IMAGES_DIR", "hunter2"),
        ("TIMEZONE", "../hunter2"),
        ("ALLOWED_CHATS", "@hunter2"),
        ("ALLOWED_CHATS", ","),
        ("WEBHOOK_URL", "https://hunter2:port/"),
        ("WEBHOOK_SECRET", "hunter2!"),
        ("HOST", "hunter2..example"),
        ("PORT", "65536"),
    ],
)
def test_a_bad_value_is_named_but_not_quoted(dotenv, name, value):
    with pytest.raises(SetupError, match=f"^{name} must be ") as refusal:
        load({name: value}, dotenv)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "refusal"),
    [
        ("PORT=1\n\n\n123:pasted-alone\n", "Line 4 of"),
        ('BOT_TOKEN="123:unclosed\n', "Line 1 of"),
        ('DATA_DIR="C:\\bots\\new"', "DATA_DIR holds an invisible character"),
    ],
)
def test_a_file_that_might_be_misread_is_refused(dotenv, text, refusal):
    dotenv.write_text(text)
    with pytest.raises(SetupError, match=refusal):
        load({}, dotenv)


def test_the_extension_that_notepad_adds_is_noticed(dotenv):
    dotenv.with_name(".env.txt").write_text("PORT=1")
    with pytest.raises(SetupError, match="Rename"):
        load({}, dotenv)
    assert load({"BOT_TOKEN": "1:a"}, dotenv).token == "1:a"


def test_the_example_changes_nothing_and_each_of_its_suggestions_works(dotenv, monkeypatch):
    assert load({}, ROOT / ".env.example") == Settings()
    monkeypatch.chdir(dotenv.parent)
    Path("pictures").mkdir()
    text = re.sub(r"(?m)^#(?=[A-Z])", "", (ROOT / ".env.example").read_text())
    dotenv.write_text(text)
    assert set(re.findall(r"(?m)^(\w+)=", text)) >= set(NAMES)
    assert load({}, dotenv).port == 8080


def test_the_operators_page_has_every_setting():
    page = (ROOT / "docs" / "operating.md").read_text()
    assert [name for name in NAMES if f"| `{name}` |" not in page] == []


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line", ["DATA_DIR=данные", "# Заметка\nPORT=1"])
def test_a_file_in_another_encoding_is_refused_with_that_cause(dotenv, line, encoding):
    dotenv.write_text(line, encoding)
    with pytest.raises(SetupError, match=r"is not in UTF-8.*save it as UTF-8"):
        load({}, dotenv)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("DATA_DIR=${HOME}/games", "holds a variable"),
        ("DATA_DIR=$HOME/games", "holds a variable"),
        ("DATA_DIR=$(pwd)/games", "holds a variable"),
        ("DATA_DIR=%APPDATA%", "holds a variable"),
        (r"DATA_DIR=C:\games", "names a Windows drive"),
        ("DATABASE_URL=sqlite:///$HOME/a.db", "holds a variable"),
        ("DATABASE_URL=postgresql://me:${PASSWORD}@db.example/bot", "holds a variable"),
        ("IMAGES_DIR=${HOME}/pictures", "holds a variable"),
        ("WEBHOOK_URL=https://bot.example.org/${SECRET}", "holds a variable"),
    ],
)
def test_a_value_that_would_be_misread_is_refused_with_its_cause(dotenv, line, cause):
    dotenv.write_text(line)
    with pytest.raises(SetupError, match=f"^{line.partition('=')[0]} {cause}.* in full"):
        load({}, dotenv)


def test_the_refusal_of_a_misread_folder_says_where_its_games_are(dotenv, monkeypatch):
    monkeypatch.chdir(dotenv.parent)
    (games := dotenv.parent / "${HOME}" / "games").mkdir(parents=True)
    with pytest.raises(SetupError, match=re.escape(f"games from {games} to the new path.")):
        load({"DATA_DIR": "${HOME}/games"}, dotenv)


def test_both_ways_to_name_an_sqlite_file_may_begin_with_a_tilde(dotenv):
    settings = load({"DATA_DIR": "~/games", "DATABASE_URL": "sqlite:///~/a.db"}, dotenv)
    assert settings.data_dir == Path.home() / "games"
    assert settings.database_url == f"sqlite:///{Path.home() / 'a.db'}"


def test_a_password_may_hold_the_signs_of_a_variable(dotenv):
    url = "postgresql://me:pa$s%40w%40rd@db.example/bot"
    assert load({"DATABASE_URL": url}, dotenv).database_url == url


def test_a_misspelt_setting_is_refused_and_another_programs_is_not(dotenv):
    dotenv.write_text("ALLOWED_CHAT=42\nPOSTGRES_PASSWORD=a\nDOMAIN=b")
    with pytest.raises(SetupError, match=r"has ALLOWED_CHAT,.*correct it to ALLOWED_CHATS"):
        load({}, dotenv)
    assert load({"ALLOWED_CHATS": "7"}, dotenv).allowed_chats == {7}


@pytest.mark.parametrize(
    ("typed", "zone"),
    [
        ("Moscow", "Europe/Moscow"),
        ("new york", "America/New_York"),
        ("São Paulo", "America/Sao_Paulo"),
        ("Київ", "Europe/Kyiv"),
        ("UTC+3", "UTC+03:00"),
        ("GMT -03:30", "UTC-03:30"),
        ("-5", "UTC-05:00"),
        # These are names in the time zone database, and keep the meaning that it gives them.
        ("EST", "EST"),
        ("Etc/GMT+3", "Etc/GMT+3"),
    ],
)
def test_a_time_zone_is_written_as_players_write_it(dotenv, typed, zone):
    assert str(load({"TIMEZONE": typed}, dotenv).timezone) == zone


def test_a_time_zone_that_is_unclear_or_impossible_is_refused(dotenv):
    with pytest.raises(SetupError, match=r"several zones: write .*Australia/Perth or "):
        load({"TIMEZONE": "Australia"}, dotenv)
    with pytest.raises(SetupError, match="TIMEZONE must be"):
        load({"TIMEZONE": "UTC+15"}, dotenv)
