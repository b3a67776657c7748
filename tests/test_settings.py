import codecs
import re
from dataclasses import fields
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from bot.settings import Settings, SetupError, doubts, load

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
        pytest.param(WINDOWS.encode("cp1252"), id="ANSI"),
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
    dotenv.write_text("PORT=1\nTIMEZONE=asia/tokyo\nHOST=\nDATA_DIR=${HOME}")
    assert load({"PORT": "2", "TIMEZONE": " "}, dotenv) == Settings(
        port=2, timezone=ZoneInfo("Asia/Tokyo"), data_dir=Path("${HOME}")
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


@pytest.mark.parametrize(
    ("line", "encoding", "folder", "cure"),
    [
        ("DATA_DIR=${HOME}/bot", "utf-8", "${HOME}/bot", "Write the path in full"),
        ("DATA_DIR=%APPDATA%", "utf-8", "%APPDATA%", "Write the path in full"),
        ("DATA_DIR=данные", "cp1251", "äàííûå", "Save it as UTF-8"),
        ("DATABASE_URL=sqlite:///$HOME/a.db", "utf-8", "$HOME/a.db", "Write the path in full"),
    ],
)
def test_a_doubtful_folder_is_used_as_ever_but_named(dotenv, line, encoding, folder, cure):
    dotenv.write_text(line, encoding)
    (doubt,) = doubts(load({}, dotenv), dotenv)
    assert doubt.startswith(f"{line.partition('=')[0]} leads to {Path(folder).absolute()}:")
    assert cure in doubt
    dotenv.write_text("DATA_DIR=данные", "utf-8")
    assert not doubts(load({}, dotenv), dotenv)
