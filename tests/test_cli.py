import asyncio
import os
import pty
import shutil
import socket
import subprocess
import sys
from argparse import Namespace
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import pytest

from bot.cli import players
from bot.puzzle.notation import parse_board
from bot.settings import Settings
from storage.database import Database
from storage.schema import FIRST_VENUE, Bar, Card, Chat, Player, Total
from tests.support.databases import contents
from tests.support.processes import SLIDEBOT, environment
from tests.support.telegram.strict import StrictTelegram

ROOT = Path(__file__).parents[1]
# Root may write anywhere, and these tests are often run by root.
UNWRITABLE = "/proc/slidebot" if sys.platform == "linux" else "/dev/null/slidebot"


def run(*command, folder=ROOT, given=b"", **settings):
    done = subprocess.run(
        command, cwd=folder, env=environment(**settings), input=given, capture_output=True
    )
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def run_at_a_terminal(arguments, typed, folder, database_url):
    """Run slidebot at a terminal at which `typed` is typed, or with no terminal if that is None."""
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed or b"")
    done = subprocess.run(
        [*SLIDEBOT, *arguments],
        cwd=folder,
        env=environment(DATABASE_URL=database_url),
        stdin=subprocess.DEVNULL if typed is None else terminal,
        capture_output=True,
        text=True,
        timeout=60,
    )
    os.close(keyboard)
    os.close(terminal)
    return done


def solves(board, answer):
    board = parse_board(board)
    for tile in map(int, answer.split()):
        (arrow,) = board.path_of(tile)
        board = board.play(arrow)
    return board.is_solved


@pytest.mark.parametrize(
    ("option", "answer"), [("--help", "restore"), ("--version", f"slidebot {version('slidebot')}")]
)
def test_help_and_version_import_nothing_heavy(option, answer):
    status, output, imports = run(sys.executable, "-X", "importtime", "-m", "bot", option)
    assert status == 0 and answer in output
    names = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "argparse" in names
    assert names.isdisjoint({"telegram", "sqlalchemy", "numpy", "PIL", "aiohttp", "asyncio"})


def test_solve_takes_a_board_as_its_argument():
    assert run(*SLIDEBOT, "solve", "1 2 3 / 4 5 6 / 7 _ 8 / 9") == (0, "8 9\n", "")


def test_solve_answers_each_line_of_its_input_in_place():
    boards = ["1 2 3 / 4 8 5 / 7 6 9 / _", "2 1 3 / 4 5 6 / 7 8 9 / _", "1 2 3 / 4 5 6 / 7 8 9 / _"]
    status, output, errors = run(*SLIDEBOT, "solve", given="\r\n".join(boards).encode("utf-8-sig"))
    first, *others = output.splitlines()
    assert (status, others) == (2, ["", ""]) and solves(boards[0], first)
    assert errors.startswith("Board 2: ") and errors.count("\n") == 1


@pytest.mark.parametrize(
    ("encoding", "row_end"), [("utf-16-le", " / "), ("utf-16-be", "\r\n"), ("utf-8", "\r")]
)
def test_solve_reads_a_board_as_editors_save_it(encoding, row_end):
    given = f"\ufeff1 2 3{row_end}4 5 6{row_end}7 _ 8\r".encode(encoding)
    assert run(*SLIDEBOT, "solve", given=given) == (0, "8 9\n", "")


@pytest.mark.parametrize(
    ("encoding", "gap"), [("cp1252", "·"), ("utf-16-le", "_"), ("utf-32", "_")]
)
def test_solve_refuses_another_encoding_with_that_cause(encoding, gap):
    given = f"1 2 3 / 4 5 6 / 7 {gap} 8\n".encode(encoding)
    status, output, errors = run(*SLIDEBOT, "solve", given=given)
    assert (status, output) == (2, "") and errors.startswith("The input is not in UTF-8")


def test_solve_answers_a_board_before_its_input_ends():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*SLIDEBOT, "solve"], cwd=ROOT, text=True, **pipes) as solver:
        for board in ("1 2 3 / 4 5 6 / 7 _ 8", "1 2 3\n4 5 6\n7 _ 8"):
            print(board, file=solver.stdin, flush=True)
            assert solver.stdout.readline() == "8 9\n"


@pytest.mark.slow
@pytest.mark.real_time
@pytest.mark.parametrize(
    ("arguments", "settings", "status", "words"),
    [
        ([], {"BOT_TOKEN": ""}, 2, "send /newbot to @BotFather"),
        ([], {"BOT_TOKEN": "my token"}, 2, "BOT_TOKEN must be the whole token"),
        ([], {"BOT_TOKEN": "123:wrong"}, 2, "Telegram rejected BOT_TOKEN"),
        ([], {"DATA_DIR": UNWRITABLE}, 2, "can't be written to"),
        ([], {"DATA_DIR": "$HOME/games"}, 2, "DATA_DIR holds a variable"),
        ([], {"TIMEZONE": "Mars"}, 2, "TIMEZONE must be"),
        ([], {"PORT": "{taken}"}, 2, "(Address already in use): change HOST or PORT"),
        (["demo"], {"PORT": "{taken}"}, 2, "change HOST or PORT"),
        ([], {"DATABASE_URL": "postgres://me:hunter2@/x?host={folder}"}, 1, "can't be used"),
        ([], {"DATABASE_URL": "sqlite:///notes.txt"}, 1, "The database is damaged"),
        (["backup", "copy"], {}, 1, "nothing to back up"),
        (["restore", "notes.txt"], {}, 1, "not a slidebot backup"),
        (["restore", "missing"], {}, 1, "No such file"),
    ],
)
async def test_a_bad_start_ends_in_one_plain_sentence(tmp_path, arguments, settings, status, words):
    (tmp_path / "notes.txt").write_text("Not a database.\n" * 100)
    async with StrictTelegram(clock=lambda: 0) as telegram:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            facts = {"taken": listener.getsockname()[1], "folder": tmp_path}
            settings = {name: value.format(**facts) for name, value in settings.items()}
            settings = {"BOT_TOKEN": telegram.token, "BOT_API_URL": telegram.url} | settings
            ended, output, errors = await asyncio.to_thread(
                run, *SLIDEBOT, *arguments, folder=tmp_path, **settings
            )
    assert (ended, output) == (status, "")
    (sentence,) = errors.splitlines()
    assert words in sentence and sentence.endswith(".")
    assert "hunter2" not in sentence and telegram.token not in sentence


def test_make_refuses_too_old_a_python_before_it_installs_anything(tmp_path):
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "requirements", tmp_path / "requirements")
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.version_info = (3, 10, 13)")
    status, _, errors = run(
        "make", "run", f"PYTHON={sys.executable}", folder=tmp_path, PYTHONPATH=str(tmp_path)
    )
    sentence, from_make = errors.splitlines()
    assert status != 0 and from_make.startswith("make")
    assert sentence.startswith("slidebot needs Python 3.11 or newer")
    assert not (tmp_path / ".venv").exists()


@pytest.mark.slow
def test_the_operators_commands_name_what_is_wrong(database_url, tmp_path):
    def slidebot(*words, url=database_url):
        status, output, errors = run(*SLIDEBOT, *words, folder=tmp_path, DATABASE_URL=url)
        return status, (output or errors).splitlines()[-1]

    assert slidebot("bar", "42") == (0, "Barred 42, though no player has that id.")
    status, said = slidebot("stats", "--days", "31")
    assert status == 2 and said.endswith("from 1 to 30")
    status, said = slidebot("stats", url=f"sqlite:///{tmp_path / 'other.db'}")
    assert status == 1 and said.startswith("The database is empty")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("typed", "options", "is_struck"),
    [
        (b"\n", [], False),
        (b"\x04", [], False),
        (b"Y\n", [], True),
        (b"", ["--yes"], True),
        (None, [], True),
    ],
    ids=["Enter", "Ctrl+D", "Y", "--yes", "no terminal"],
)
def test_strike_asks_at_a_terminal(database_url, tmp_path, typed, options, is_struck):
    with closing(Database(database_url)) as database, database.transaction(writes=True) as tx:
        chat = tx.add(Chat(telegram_id=-1, is_group=True, detected_language="en"))
        owl = tx.add(Player(telegram_id=42, name="Owl"))
        tx.add(Total(chat_id=chat.id, period="all", player_id=owl.id, points=30, expires_at=None))
    done = run_at_a_terminal(["strike", "42", *options], typed, tmp_path, database_url)
    assert ("42 (Owl) has been awarded 30 points" in done.stderr) is bool(typed)
    assert (done.returncode, len(contents(database_url)["totals"])) == (
        (0, 0) if is_struck else (1, 1)
    )


@pytest.mark.slow
@pytest.mark.parametrize(("typed", "is_barred"), [(b"\n", False), (b"y\n", True)])
def test_bar_asks_before_it_withdraws_cards(database_url, tmp_path, typed, is_barred):
    with closing(Database(database_url)) as database, database.transaction(writes=True) as tx:
        venue = tx.add(Chat(telegram_id=FIRST_VENUE, is_group=True, detected_language="en"))
        owl = tx.add(Player(telegram_id=42, name="Owl"))
        puzzle = {"kind": "race", "size": 3, "level": "classic"}
        tx.add(Card(chat_id=venue.id, link="p_owl", sender_id=owl.id, made_at=1, **puzzle))
    done = run_at_a_terminal(["bar", "42"], typed, tmp_path, database_url)
    assert "42 (Owl) would permanently lose the cards that they have sent." in done.stderr
    with closing(Database(database_url)) as database, database.transaction(writes=False) as tx:
        assert [card.is_withdrawn for card in tx.all(Card)] == [is_barred]
        assert len(tx.all(Bar)) == is_barred


def test_stats_count_no_venue_as_a_chat(database_url, capsys):
    with closing(Database(database_url)) as database, database.transaction(writes=True) as tx:
        for telegram_id in (-1, FIRST_VENUE):
            tx.add(Chat(telegram_id=telegram_id, is_group=True, detected_language="en"))
    players.carry_out(Settings(database_url=database_url), Namespace(command="stats", days=1))
    assert capsys.readouterr().out.split()[-5:] == ["On", "record", "0", "1", "0"]
