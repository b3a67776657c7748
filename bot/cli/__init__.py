"""Parses the `slidebot` command line, runs the chosen command and returns its exit status.

`slidebot solve` is implemented here. Heavy imports wait until a command needs them, so that --help
is instant.
"""

import argparse
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from importlib.metadata import version
from pathlib import Path

USAGE_ERROR = 2
INTERRUPTED = 130
# Statistics go back at most this many days, because unfinished games are deleted after that.
MOST_DAYS = 30


class _WrongEncoding(Exception):
    """The error for standard input that is neither UTF-8 nor UTF-16 with a byte-order mark."""


def main(arguments: list[str] | None = None) -> int:
    """Run the `slidebot` command, and return its exit status."""
    options = _parser().parse_args(arguments)
    # A container's first process ignores SIGTERM unless it has a handler, and the bot sets its own
    # handler only once it is running.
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
    except BrokenPipeError:
        # The reader has gone, as in `slidebot solve | head`. Discard any further output, or Python
        # would report the same error as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def _carry_out(options: argparse.Namespace) -> int:
    """Run any `slidebot` command but `solve`, and return its exit status.

    A problem with the setup or the database is printed as a sentence, with no traceback.
    """
    from bot.base.setup import SetupError
    from bot.cli import commands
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
    solve = commands.add_parser("solve", help="solve a board, and print the tiles to move")
    solve.add_argument(
        "board",
        nargs="*",
        help='a board, like "1 2 3 / 4 5 6 / 7 _ 8 / 9";'
        " with none, boards are read from standard input",
    )
    commands.add_parser("check", help="test the settings, token, database, pictures and webhook")
    backup = commands.add_parser(
        "backup", help="copy the database to a file, even while the bot is running"
    )
    backup.add_argument("file", type=Path)
    restore = commands.add_parser("restore", help="load a backup into an empty database")
    restore.add_argument("file", type=Path)
    stats = commands.add_parser("stats", help="count players, chats and games by day")
    stats.add_argument(
        "--days",
        type=_number(MOST_DAYS),
        default=14,
        help=f"how many days to show, from 1 to {MOST_DAYS} (default: 14)",
    )
    players = commands.add_parser(
        "players", help="find players' ids by name, or list who is barred"
    )
    players.add_argument(
        "name", nargs="?", help="any part of a first name; with none, list who is barred"
    )
    commands_on_a_player = {
        "bar": "bar someone from the whole bot",
        "unbar": "lift someone's bar from the whole bot",
        "strike": "delete a player's points in every chat",
    }
    for name, summary in commands_on_a_player.items():
        command = commands.add_parser(name, help=summary)
        command.add_argument("id", type=_number(2**52), help="the person's Telegram user id")
        if name != "unbar":
            command.add_argument(
                "-y", "--yes", action="store_true", help="don't ask for confirmation"
            )
    return parser


def _number(most: int) -> Callable[[str], int]:
    """Return an argparse type function that accepts only a whole number from 1 to `most`."""

    def read(text: str) -> int:
        if not (text.isdecimal() and len(text) < 20 and 1 <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"must be a whole number from 1 to {most}")
        return int(text)

    return read


def _input_boards() -> Iterable[str]:
    """Split standard input into one text for each board, without waiting for the input to end."""
    from bot.puzzle.notation import split_boards

    return split_boards(_input_lines())


def _input_lines() -> Iterator[str]:
    """Yield each line of standard input as it arrives.

    The input must be UTF-8, or UTF-16 with a byte-order mark. Any other raises `_WrongEncoding`.
    """
    import webencodings

    unfinished = ""
    try:
        for text in webencodings.iter_decode(sys.stdin.buffer, "utf-8", "strict")[0]:
            # UTF-32, and UTF-16 with no byte-order mark, decode with no error but leave NULs.
            if "\0" in text:
                raise _WrongEncoding
            *lines, unfinished = (unfinished + text).split("\n")
            yield from lines
    except UnicodeDecodeError:
        raise _WrongEncoding from None
    yield unfinished


def _solve(texts: Iterable[str]) -> int:
    """Solve each board, print the tiles to move on one line, and return the exit status."""
    from bot.puzzle.notation import BadBoard, parse_board, tiles_of
    from bot.puzzle.solver import solve

    status = 0
    for number, text in enumerate(texts, 1):
        try:
            board = parse_board(text)
        except BadBoard as error:
            print(f"Board {number}: {error}", file=sys.stderr)
            # An empty line keeps the later answers lined up with their boards.
            print(flush=True)
            status = USAGE_ERROR
        else:
            print(*tiles_of(board, solve(board).path), flush=True)
    return status
