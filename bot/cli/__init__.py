"""The slidebot command. Heavy imports wait until a command needs them, so --help is instant."""

import argparse
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from importlib.metadata import version
from pathlib import Path

USAGE_ERROR = 2
INTERRUPTED = 130
MOST_DAYS = 30  # unfinished games are kept no longer


class _WrongEncoding(Exception):
    pass


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    # As a container's first process, we would otherwise not hear it until the bot is up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if options.command == "solve":
            return _solve([" ".join(options.board)] if options.board else _input_boards())
        return _carry_out(options)
    except _WrongEncoding:
        print(
            "The input is not in UTF-8, so it could be misread: save it as UTF-8.", file=sys.stderr
        )
        return USAGE_ERROR
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # as in `slidebot solve | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def _carry_out(options: argparse.Namespace) -> int:
    from bot.cli import commands
    from bot.settings import SetupError
    from storage.database import StorageError

    try:
        return commands.carry_out(options)
    except (SetupError, StorageError) as error:
        print(error, file=sys.stderr)
        return USAGE_ERROR if isinstance(error, SetupError) else 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="slidebot",
        description="Sliding picture puzzles for Telegram. With no command, runs the bot.",
        epilog="Settings come from the environment or .env; .env.example explains each.",
    )
    parser.add_argument("--version", action="version", version=f"slidebot {version('slidebot')}")
    parser.add_argument("--or-demo", action="store_true", help="run the demo if no token is set")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    commands.add_parser("demo", help="play in a local chat in the browser, with no token")
    solve = commands.add_parser("solve", help="print the tiles to move")
    solve.add_argument(
        "board",
        nargs="*",
        help='like "1 2 3 / 4 5 6 / 7 _ 8 / 9"; else boards are read from standard input',
    )
    commands.add_parser("check", help="test the settings, token, database, pictures and webhook")
    backup = commands.add_parser(
        "backup", help="copy the database to a file, even while it is used"
    )
    backup.add_argument("file", type=Path)
    restore = commands.add_parser("restore", help="load a backup into an empty database")
    restore.add_argument("file", type=Path)
    stats = commands.add_parser("stats", help="count players, chats and games by day")
    stats.add_argument(
        "--days", type=_number(MOST_DAYS), default=14, help=f"1 to {MOST_DAYS}; 14 unless given"
    )
    players = commands.add_parser("players", help="find players' ids by name, or list the barred")
    players.add_argument("name", nargs="?", help="any part of a first name")
    for name, does in {
        "bar": "bar someone from the whole bot",
        "unbar": "lift that bar",
        "strike": "delete a player's points in every chat",
    }.items():
        command = commands.add_parser(name, help=does)
        command.add_argument("id", type=_number(2**52), help="their Telegram id")
        if name != "unbar":
            command.add_argument("-y", "--yes", action="store_true", help="don't ask at a terminal")
    return parser


def _number(most: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (text.isdecimal() and len(text) < 20 and 1 <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"must be a whole number from 1 to {most}")
        return int(text)

    return read


def _input_boards() -> Iterable[str]:
    from bot.puzzle.notation import split_boards

    return split_boards(_input_lines())


def _input_lines() -> Iterator[str]:
    """Yield each line as it arrives. The input is UTF-8, or UTF-16 with a byte-order mark."""
    import webencodings

    unfinished = ""
    try:
        for text in webencodings.iter_decode(sys.stdin.buffer, "utf-8", "strict")[0]:
            if "\0" in text:  # UTF-32, and UTF-16 with no mark, decode to this with no error.
                raise _WrongEncoding
            *lines, unfinished = (unfinished + text).split("\n")
            yield from lines
    except UnicodeDecodeError:
        raise _WrongEncoding from None
    yield unfinished


def _solve(texts: Iterable[str]) -> int:
    from bot.puzzle.notation import BadBoard, parse_board, tiles_of
    from bot.puzzle.solver import solve

    status = 0
    for number, text in enumerate(texts, 1):
        try:
            board = parse_board(text)
        except BadBoard as error:
            print(f"Board {number}: {error}", file=sys.stderr)
            print(flush=True)  # so that answers still line up with their boards
            status = USAGE_ERROR
        else:
            print(*tiles_of(board, solve(board).path), flush=True)
    return status
