"""Settings come from the environment, else from .env. An empty one is unset."""

import codecs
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

from dotenv.parser import parse_stream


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
    from_file = _read_dotenv(dotenv)
    values = {}
    for name, (parse, wanted) in _FORMS.items():
        if text := _bare(environment.get(name, "")) or _bare(from_file.get(name, "")):
            if not text.isprintable():
                raise SetupError(
                    f"{name} holds an invisible character: type it again, with no double quotes."
                )
            try:
                values[name.lower()] = parse(text)
            except (ValueError, OSError, RuntimeError):
                # The value is not quoted: it may be a secret, even one in the wrong line.
                raise SetupError(f"{name} must be {wanted}.") from None
    # Notepad adds the extension, and Explorer hides it.
    if "bot_token" not in values and not from_file and Path(f"{dotenv}.txt").exists():
        raise SetupError(f"Rename {dotenv}.txt to {dotenv}, or it is not read.")
    return Settings(**values)


def unknown_names(dotenv: Path = Path(".env")) -> list[str]:
    """Names in .env that are not settings, but are close to one."""
    strangers = _read_dotenv(dotenv).keys() - _FORMS.keys()
    return sorted(name for name in strangers if get_close_matches(name, _FORMS, cutoff=0.8))


def doubts(settings: Settings, dotenv: Path = Path(".env")) -> list[str]:
    """Paths that may not be the ones meant. They are used all the same: games may be there."""
    found, from_file, (_, is_ansi) = [], _read_dotenv(dotenv), _text_of(dotenv)
    _, is_sqlite, file = (settings.database_url or "").partition("sqlite:///")
    paths = {
        "DATA_DIR": None if settings.database_url else settings.data_dir,
        "DATABASE_URL": Path(file) if is_sqlite else None,
        "IMAGES_DIR": settings.images_dir,
    }
    for name, path in paths.items():
        if path and re.search(r"\$[{A-Za-z]|%\w+%", str(path)):
            cause = "variables are not filled in. Write the path in full, or begin it with ~"
        elif path and is_ansi and not (from_file.get(name, "").isascii() or str(path).isascii()):
            cause = f"{dotenv} is not in UTF-8, so its letters may be misread. Save it as UTF-8"
        else:
            continue
        found.append(f"{name} leads to {path.absolute()}: {cause}, and move there what it holds.")
    return found


def _bare(text: str) -> str:
    """Docker's --env-file keeps quotes, and word processors curl them."""
    bare = text.strip().strip("\"'“”‘’\u200b").strip()
    return bare.replace("\u00a0", " ")


def _text_of(path: Path) -> tuple[str, bool]:
    """And whether it is in what Notepad calls ANSI."""
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        return "", False
    except OSError as error:
        raise SetupError(f"{path} can't be read: {error.strerror}.") from None
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if is_utf16 else "utf-8-sig"), False
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace"), True


def _read_dotenv(path: Path) -> dict[str, str]:
    values = {}
    for line in parse_stream(io.StringIO(_text_of(path)[0], newline=None)):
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
    "DATABASE_URL": (str, "a database's address"),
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
