"""Settings come from the environment, else from .env. An empty one is unset."""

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

# A shell would fill these in: $HOME, ${HOME}, $(pwd) and %APPDATA%.
_VARIABLE = re.compile(r"\$[{(A-Za-z]|%\w+%")
# An address may hold a $ or a % of its own, so there only the form with braces is taken for one.
_BRACED_VARIABLE = re.compile(r"\$\{\w+.*\}")
_HAS_VARIABLE = "holds a variable, and those are not filled in"
_DATABASE_PLACES = ("DATA_DIR", "DATABASE_URL")
_WINDOWS_DRIVE = re.compile(r"[A-Za-z]:[\\/]")
_SQLITE = "sqlite:///"


class SetupError(Exception):
    """Something for the operator to mend. The text is one plain sentence, with no secrets."""


@dataclass(frozen=True, kw_only=True)
class Settings:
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
    calls_per_second: int = 25  # with a burst of five, within Telegram's 30

    @property
    def token(self) -> str:
        if self.bot_token is None:
            raise SetupError(
                "BOT_TOKEN is not set: send /newbot to @BotFather in Telegram and put the token"
                " in .env, or try the game without one by running `slidebot demo`."
            )
        return self.bot_token


def load(environment: Mapping[str, str] = os.environ, dotenv: Path = Path(".env")) -> Settings:
    """Read the settings, and raise SetupError for any that is malformed or may be misread."""
    from_file = _read_dotenv(dotenv)
    values = {}
    for name, (parse, wanted) in _FORMS.items():
        if text := _bare(environment.get(name, "")) or _bare(from_file.get(name, "")):
            if not text.isprintable():
                raise SetupError(
                    f"{name} holds an invisible character: type it again, with no double quotes."
                )
            if name not in _DATABASE_PLACES and _BRACED_VARIABLE.search(text):
                raise SetupError(f"{name} {_HAS_VARIABLE}: write its value in full.")
            try:
                values[name.lower()] = parse(text)
            except (ValueError, OSError, RuntimeError):
                # The value is not quoted: it may be a secret, even one in the wrong line.
                raise SetupError(f"{name} must be {wanted}.") from None
    # Notepad adds the extension, and Explorer hides it.
    if "bot_token" not in values and not from_file and Path(f"{dotenv}.txt").exists():
        raise SetupError(f"Rename {dotenv}.txt to {dotenv}, or it is not read.")
    settings = Settings(**values)
    _check_spelling(from_file, {name.upper() for name in values}, dotenv)
    _check_database_path(settings)
    return settings


def _check_spelling(from_file: Mapping[str, str], given: set[str], dotenv: Path) -> None:
    """Refuse a name that is close to that of a setting which has not been given.

    A misspelt ALLOWED_CHATS would open a private bot to everyone. Other names are passed over,
    since the file may be shared with other programs.
    """
    for name, value in from_file.items():
        if name in _FORMS or not value:
            continue
        for meant in get_close_matches(name, _FORMS, n=1, cutoff=0.8):
            if meant not in given:
                raise SetupError(
                    f"{dotenv} has {name}, which is not a setting:"
                    f" spell it {meant} if you mean that, or else take the line out."
                )


def _check_database_path(settings: Settings) -> None:
    """Refuse a path that would put the games in a folder that nobody meant."""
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
        cure += f", and move there the games that are in {Path(path).absolute()}"
    raise SetupError(f"{name} {cause}: {cure}.")


def _bare(text: str) -> str:
    """Docker's --env-file keeps quotes, and word processors curl them."""
    bare = text.strip().strip("\"'“”‘’\u200b").strip()
    return bare.replace("\u00a0", " ")


def _text_of(path: Path) -> str:
    """Read a file that is in UTF-8, or in UTF-16 with a byte-order mark. A missing one is empty."""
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
    if "\0" in text:  # UTF-32, and UTF-16 with no mark, decode to this with no error.
        raise wrong_encoding
    return text


def _read_dotenv(path: Path) -> dict[str, str]:
    values = {}
    for line in parse_stream(io.StringIO(_text_of(path), newline=None)):
        if line.error or (line.key and (line.value is None or not line.key.isprintable())):
            blank = line.original.string.removesuffix(line.original.string.lstrip())
            number = line.original.line + blank.count("\n")
            raise SetupError(f"Line {number} of {path} must look like NAME=value.")
        if line.key and line.value is not None:
            values[line.key.upper()] = line.value
    return values


def _matching(pattern: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError
        return text

    return parse


def _url(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or parts.port == 0 or " " in text:
        raise ValueError
    _host(parts.hostname or "")
    return text


def _proxy(text: str) -> str:
    parts = urlsplit(text if "://" in text else f"http://{text}")
    if parts.scheme not in ("http", "https", "socks5", "socks5h") or not parts.hostname:
        raise ValueError
    is_portless = parts.port is None and parts.scheme.startswith("socks")
    return f"{parts.scheme}://{parts.netloc}{':1080' * is_portless}"


def _app_url(text: str) -> str:
    """One button with a bad address would make Telegram refuse the whole board."""
    parts = urlsplit(_url(text))
    is_secure = parts.scheme == "https" or is_loopback(text)
    if not is_secure or "@" in parts.netloc or "?" in text or "#" in text:
        raise ValueError
    host = parts.netloc.lower().encode("idna").decode()
    return f"{parts.scheme}://{host}{parts.path.rstrip('/') or '/app'}/"


def is_loopback(url: str) -> bool:
    return bool(re.fullmatch(r"localhost|::1|127(\.\d+){3}", urlsplit(url).hostname or ""))


def _host(text: str) -> str:
    _matching(r"[\w.:-]+")(text.encode("idna").decode())
    return text


def _path(text: str) -> Path:
    os.fsencode(text)  # it may be beyond this system's encoding
    return Path(text).expanduser()


def _database_url(text: str) -> str:
    if text.startswith(f"{_SQLITE}~"):
        return f"{_SQLITE}{_path(text.removeprefix(_SQLITE))}"
    return text


def _folder(text: str) -> Path:
    os.scandir(_path(text)).close()
    return _path(text)


def _zone(text: str) -> tzinfo:
    names = {name.lower(): name for name in available_timezones()}
    if text.lower() not in names:
        raise ValueError
    return ZoneInfo(names[text.lower()])


def _chat_ids(text: str) -> frozenset[int]:
    ids = frozenset(int(word) for word in re.findall(r"[^\s,;]+", text))
    if not ids or max(map(abs, ids)) >= 2**63:
        raise ValueError
    return ids


def _between(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not least <= int(text) <= most:
            raise ValueError
        return int(text)

    return parse


_FORMS: dict[str, tuple[Callable[[str], Any], str]] = {
    "BOT_TOKEN": (_matching(r"\d+:[\w-]+"), "the whole token from @BotFather, like 123456:ABC-def"),
    "BOT_API_URL": (lambda text: _url(text).rstrip("/"), "an http:// or https:// address"),
    "HTTPS_PROXY": (_proxy, "an http://, https:// or socks5:// address"),
    "DATA_DIR": (_path, "a folder that this system can name"),
    "DATABASE_URL": (_database_url, "a database's address"),
    "IMAGES_DIR": (_folder, "a folder that exists and can be read"),
    "TIMEZONE": (_zone, "a time zone's name, like Europe/Berlin"),
    "ALLOWED_CHATS": (_chat_ids, "chat ids with commas between, like -1001234567890,42"),
    "APP_URL": (_app_url, "an https:// address with no ? or #, like https://bot.example.org/app/"),
    "WEBHOOK_URL": (_url, "an https:// address"),
    "WEBHOOK_SECRET": (_matching(r"[\w-]{1,256}"), "1 to 256 letters, digits, _ or -"),
    "HOST": (_host, "an address to listen on, like 127.0.0.1 or 0.0.0.0"),
    "PORT": (_between(0, 65535), "a number from 0 to 65535"),
    "CALLS_PER_SECOND": (_between(1, 1000), "a number from 1 to 1000"),
}
