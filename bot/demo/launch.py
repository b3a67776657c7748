"""Building the signed data and the URL that open a Mini App, in imitation of Telegram."""

import base64
import hashlib
import hmac
import json
from urllib.parse import quote, urlencode, urlsplit

from bot.demo.model import Json, User, present


def user_field(user: User, may_write: bool) -> str:
    """Return the JSON for the `user` field of a Mini App's launch data.

    Slashes are escaped, as Telegram escapes them. So a checker that parses the user and serialises
    it again gets a wrong hash here too.
    """
    fields = {"id": user.id, "first_name": user.first_name, "last_name": user.last_name or ""}
    fields |= present(
        username=user.username,
        language_code=user.language_code,
        allows_write_to_pm=may_write,
        photo_url=f"https://t.me/i/userpic/320/{user.id}.svg",
    )
    return _compact_json(fields).replace("/", r"\/")


def sign(fields: dict[str, str], token: str) -> str:
    """Sign a Mini App's launch data as Telegram does, and return it as a query string.

    The `signature` and `hash` fields are added.
    """
    # Only Telegram has the Ed25519 key, so `signature` has the right form but can't be verified.
    signature = base64.urlsafe_b64encode(hashlib.sha512(_check_string(fields)).digest())
    fields = fields | {"signature": signature.decode().rstrip("=")}
    secret = hmac.digest(b"WebAppData", token.encode(), "sha256")
    digest = hmac.digest(secret, _check_string(fields), "sha256")
    return urlencode(fields | {"hash": digest.hex()}, quote_via=quote)


def app_url(url: str, start_param: str, data: str, version: str, platform: str, theme: Json) -> str:
    """Return the URL that opens a Mini App, with the launch data in the URL's fragment."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https"):
        raise ValueError(f"not a web address: {url}")
    start = urlencode(present(tgWebAppStartParam=start_param))
    fragment = {
        "tgWebAppData": data,
        "tgWebAppVersion": version,
        "tgWebAppPlatform": platform,
        "tgWebAppThemeParams": _compact_json(theme),
    }
    query = "&".join(filter(None, (parts.query, start)))
    return parts._replace(query=query, fragment=urlencode(fragment, quote_via=quote)).geturl()


def _check_string(fields: dict[str, str]) -> bytes:
    """Serialise a Mini App's launch data into the bytes that are signed.

    They are a `name=value` line for each field, sorted by name.
    """
    return "\n".join(f"{name}={value}" for name, value in sorted(fields.items())).encode()


def _compact_json(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
