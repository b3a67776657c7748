"""The operator's settings, and how they are read and checked.

Each setting comes from the environment, or else from the file .env. An empty value counts as unset.
"""

import io
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from difflib import get_close_matches
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

import webencodings
from dotenv.parser import parse_stream

from bot.base.setup import SetupError, is_loopback
from bot.play import calendar
from bot.texts import zones
from bot.texts.spellings import fold

# This matches what a shell would expand: $HOME, ${HOME}, $(pwd) and %APPDATA%.
_VARIABLE = re.compile(r"\$[{(A-Za-z]|%\w+%")
# An address may hold a $ or a % of its own, so in an address only ${NAME} counts as a variable.
_BRACED_VARIABLE = re.compile(r"\$\{\w+.*\}")
_HAS_VARIABLE = "holds a variable, which the bot does not expand"
_DATABASE_PLACES = ("DATA_DIR", "DATABASE_URL")
_WINDOWS_DRIVE = re.compile(r"[A-Za-z]:[\\/]")
_SQLITE = "sqlite:///"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The bot's configuration, as the operator gave it in the environment or in .env.

    Each field is named after its variable, so `bot_token` holds BOT_TOKEN.
    """

    bot_token: str | None = field(default=None, repr=False)
    bot_api_url: str = "https://api.telegram.org"
    https_proxy: str | None = field(default=None, repr=False)
    data_dir: Path = Path("data")
    database_url: str | None = field(default=None, repr=False)
    images_dir: Path | None = None
    timezone: tzinfo = UTC
    allowed_chats: frozenset[int] = frozenset()
    app_url: str | None = None
    webhook_url: str | None = None
    webhook_secret: str | None = field(default=None, repr=False)
    host: str = "127.0.0.1"
    port: int | None = None
    # Even with a burst of five more calls, the default stays within Telegram's 30 a second.
    calls_per_second: int = 25

    @property
    def token(self) -> str:
        """Return the bot's token, or raise `SetupError` if none is set."""
        if self.bot_token is None:
            raise SetupError(
                "BOT_TOKEN is not set: send /newbot to @BotFather in Telegram and put the token"
                " in .env, or try the game without one by running `slidebot demo`."
            )
        return self.bot_token


def load(environment: Mapping[str, str] = os.environ, dotenv: Path = Path(".env")) -> Settings:
    """Load the settings from the environment and the .env file.

    Raises `SetupError` for any setting that is malformed or may be misread.
    """
    from_file = _read_dotenv(dotenv)
    values = {}
    for name, (parse, wanted) in _FORMS.items():
        if text := _bare(environment.get(name, "")) or _bare(from_file.get(name, "")):
            if not text.isprintable():
                raise SetupError(
                    f"{name} holds an invisible character: type the value again without double"
                    " quotes, because inside them \\n or \\t becomes such a character."
                )
            if name not in _DATABASE_PLACES and _BRACED_VARIABLE.search(text):
                raise SetupError(f"{name} {_HAS_VARIABLE}: write its value in full.")
            try:
                values[name.lower()] = parse(text)
            except (ValueError, OSError, RuntimeError):
                # The value is never quoted, since a secret may have been put on the wrong line.
                raise SetupError(f"{name} must be {wanted}.") from None
    # Notepad adds ".txt" to a file's name, and Explorer hides that extension.
    if "bot_token" not in values and not from_file and Path(f"{dotenv}.txt").exists():
        raise SetupError(f"Rename {dotenv}.txt to {dotenv}, because the bot reads only that name.")
    settings = Settings(**values)
    _check_spelling(from_file, {name.upper() for name in values}, dotenv)
    _check_database_path(settings)
    return settings


def _check_spelling(from_file: Mapping[str, str], given: set[str], dotenv: Path) -> None:
    """Raise `SetupError` if a name in .env looks like a misspelling of a setting that is unset.

    A misspelt ALLOWED_CHATS would open a private bot to everyone. Other unknown names are ignored,
    since the file may be shared with other programs.
    """
    for name, value in from_file.items():
        if name in _FORMS or not value:
            continue
        for meant in get_close_matches(name, _FORMS, n=1, cutoff=0.8):
            if meant not in given:
                raise SetupError(
                    f"{dotenv} has {name}, which is not a setting:"
                    f" correct it to {meant} if you meant that setting, or else remove the line."
                )


def _check_database_path(settings: Settings) -> None:
    """Raise `SetupError` if the database's path holds an unexpanded shell variable.

    A path with a Windows drive letter is refused too, on other systems. Such a path would be taken
    literally, and would put the games in a folder that nobody meant. Any other database URL is
    refused if it holds a variable in braces.
    """
    if settings.database_url is None:
        name, path = "DATA_DIR", str(settings.data_dir)
    elif settings.database_url.startswith(_SQLITE):
        name, path = "DATABASE_URL", settings.database_url.removeprefix(_SQLITE)
    elif _BRACED_VARIABLE.search(settings.database_url):
        raise SetupError(f"DATABASE_URL {_HAS_VARIABLE}: write its value in full.")
    else:
        return
    if _VARIABLE.search(path):
        cause = _HAS_VARIABLE
    elif _WINDOWS_DRIVE.match(path) and os.name != "nt":
        cause = "names a Windows drive, and this is not Windows"
    else:
        return
    cure = "write the path in full, or begin it with ~"
    if Path(path).exists():
        cure += f", and move the stored games from {Path(path).absolute()} to the new path"
    raise SetupError(f"{name} {cause}: {cure}.")


def _bare(text: str) -> str:
    """Strip spaces and quotation marks from around a setting's value.

    Any no-break space inside it becomes an ordinary space. Docker's --env-file keeps the quotation
    marks, and word processors curl them.
    """
    bare = text.strip().strip("\"'“”‘’\u200b").strip()
    return bare.replace("\u00a0", " ")


def _text_of(path: Path) -> str:
    """Read a file that is in UTF-8, or in UTF-16 with a byte-order mark.

    A missing file is read as empty. Any other encoding raises `SetupError`.
    """
    wrong_encoding = SetupError(
        f"{path} is not in UTF-8, so its letters could be misread: save it as UTF-8."
    )
    try:
        text: str = webencodings.decode(path.read_bytes(), "utf-8", "strict")[0]
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise SetupError(f"{path} can't be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise wrong_encoding from None
    # UTF-32, and UTF-16 with no byte-order mark, decode with no error but leave NUL characters.
    if "\0" in text:
        raise wrong_encoding
    return text


def _read_dotenv(path: Path) -> dict[str, str]:
    """Read a .env file into a dict whose keys are the variables' names in capitals.

    A malformed line raises `SetupError`.
    """
    values = {}
    for line in parse_stream(io.StringIO(_text_of(path), newline=None)):
        if line.error or (line.key and (line.value is None or not line.key.isprintable())):
            # The parser numbers an entry from the first of any blank lines before it.
            blank = line.original.string.removesuffix(line.original.string.lstrip())
            number = line.original.line + blank.count("\n")
            raise SetupError(f"Line {number} of {path} must look like NAME=value.")
        if line.key and line.value is not None:
            values[line.key.upper()] = line.value
    return values


def _matching(pattern: str) -> Callable[[str], str]:
    """Return a parser that accepts only text that matches `pattern` in full."""

    def parse(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError
        return text

    return parse


def _url(text: str) -> str:
    """Return `text` if it is an http or https address, and otherwise raise `ValueError`."""
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or parts.port == 0 or " " in text:
        raise ValueError
    _host(parts.hostname or "")
    return text


def _proxy(text: str) -> str:
    """Validate and normalise a proxy's URL.

    The scheme defaults to http, and the port of a SOCKS proxy to 1080.
    """
    parts = urlsplit(text if "://" in text else f"http://{text}")
    if parts.scheme not in ("http", "https", "socks5", "socks5h") or not parts.hostname:
        raise ValueError
    address = f"{parts.scheme}://{parts.netloc}"
    if parts.port is None and parts.scheme.startswith("socks"):
        return f"{address}:1080"
    return address


def _app_url(text: str) -> str:
    """Validate and normalise the Mini App's URL.

    The result ends in a slash, and has the path "/app/" if none was given. The checks are strict,
    because one button with a bad address would make Telegram refuse the whole board.
    """
    parts = urlsplit(_url(text))
    is_secure = parts.scheme == "https" or is_loopback(text)
    if not is_secure or "@" in parts.netloc or "?" in text or "#" in text:
        raise ValueError
    host = parts.netloc.lower().encode("idna").decode()
    return f"{parts.scheme}://{host}{parts.path.rstrip('/') or '/app'}/"


def _host(text: str) -> str:
    """Return `text` if it has the form of a host name or IP address, or else raise `ValueError`."""
    _matching(r"[\w.:-]+")(text.encode("idna").decode())
    return text


def _path(text: str) -> Path:
    """Parse a path, expanding a leading ~ to the home folder."""
    # This raises `ValueError` if the file system's encoding can't represent the path.
    os.fsencode(text)
    return Path(text).expanduser()


def _database_url(text: str) -> str:
    """Return a database URL, expanding ~ to the home folder if it begins an SQLite path."""
    if text.startswith(f"{_SQLITE}~"):
        return f"{_SQLITE}{_path(text.removeprefix(_SQLITE))}"
    return text


def _folder(text: str) -> Path:
    """Parse the path of a folder, and raise `OSError` unless the folder can be listed."""
    os.scandir(_path(text)).close()
    return _path(text)


def _zone(text: str) -> tzinfo:
    """Return the time zone that a text means, or raise `ValueError`.

    An exact name in the time zone database comes first. Any other text is read as /daily reads it,
    and a place that has several zones raises `SetupError`.
    """
    names = {name.lower(): name for name in available_timezones()}
    if text.lower() in names:
        return ZoneInfo(names[text.lower()])
    # An offset is read before `fold` is applied, since `fold` would drop the sign of -5.
    offset = zones.read_offset(text.lower())
    if offset is not None and zones.is_possible(offset):
        return calendar.zone_of(zones.name_of_offset(offset), UTC)
    match zones.read_place(fold(text)):
        case []:
            raise ValueError
        case [name]:
            return ZoneInfo(name)
        case several:
            raise SetupError(f"TIMEZONE can mean several zones: write {' or '.join(several)}.")


def _chat_ids(text: str) -> frozenset[int]:
    """Parse one or more chat ids that are separated by commas, semicolons or spaces."""
    ids = frozenset(int(word) for word in re.findall(r"[^\s,;]+", text))
    if not ids or max(map(abs, ids)) >= 2**63:
        raise ValueError
    return ids


def _between(least: int, most: int) -> Callable[[str], int]:
    """Return a parser that accepts only a whole number from `least` to `most`."""

    def parse(text: str) -> int:
        if not least <= int(text) <= most:
            raise ValueError
        return int(text)

    return parse


# Each setting has a parser, which raises an error for a bad value, and the words that complete the
# message "NAME must be ...".
_FORMS: dict[str, tuple[Callable[[str], Any], str]] = {
    "BOT_TOKEN": (_matching(r"\d+:[\w-]+"), "the whole token from @BotFather, like 123456:ABC-def"),
    "BOT_API_URL": (lambda text: _url(text).rstrip("/"), "an http:// or https:// address"),
    "HTTPS_PROXY": (_proxy, "an http://, https:// or socks5:// address"),
    "DATA_DIR": (_path, "a path that is valid on this system"),
    "DATABASE_URL": (_database_url, "a database's address"),
    "IMAGES_DIR": (_folder, "a folder that exists and can be read"),
    "TIMEZONE": (_zone, "a time zone, a city or an offset, like Europe/Berlin, Moscow or UTC+3"),
    "ALLOWED_CHATS": (_chat_ids, "chat ids separated by commas, like -1001234567890,42"),
    "APP_URL": (_app_url, "an https:// address with no ? or #, like https://bot.example.org/app/"),
    "WEBHOOK_URL": (_url, "an https:// address"),
    "WEBHOOK_SECRET": (_matching(r"[\w-]{1,256}"), "1 to 256 letters, digits, _ or -"),
    "HOST": (_host, "an address to listen on, like 127.0.0.1 or 0.0.0.0"),
    "PORT": (_between(0, 65535), "a number from 0 to 65535"),
    "CALLS_PER_SECOND": (_between(1, 1000), "a number from 1 to 1000"),
}
