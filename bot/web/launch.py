"""Who is at the page: Telegram's signed launch data, and the token that we give for it."""

import hmac
from urllib.parse import parse_qsl

import msgspec
from itsdangerous import BadData, URLSafeSerializer

from bot.base.clock import DAY, SECOND, Clock
from bot.texts.language import N_
from bot.texts.markup import clean
from bot.web.protocol import Rejected

LAUNCH_LIFE = 2 * DAY  # Telegram has been seen to reuse launch data for a day
TOKEN_LIFE = 14 * DAY


class User(msgspec.Struct, frozen=True):
    id: int
    first_name: str = ""
    language_code: str | None = None


class Launches:
    """Checks launch data and tokens. That takes only the bot's token, so any worker can."""

    def __init__(self, bot_token: str, clock: Clock) -> None:
        self._secret = hmac.digest(b"WebAppData", bot_token.encode(), "sha256")
        self._signer = URLSafeSerializer(bot_token, salt="app")
        self._clock = clock

    def exchange(self, launch_data: str) -> str:
        fields = dict(parse_qsl(launch_data, keep_blank_values=True))
        claimed = fields.pop("hash", "").encode()
        signed = "\n".join(f"{name}={value}" for name, value in sorted(fields.items())).encode()
        expected = hmac.digest(self._secret, signed, "sha256").hex().encode()
        if not (hmac.compare_digest(claimed, expected) and {"user", "auth_date"} <= fields.keys()):
            raise _unsigned()
        if self._clock() > int(fields["auth_date"]) * SECOND + LAUNCH_LIFE:
            raise _expired()
        return self.token_for(msgspec.json.decode(fields["user"], type=User))

    def token_for(self, user: User) -> str:
        ends_at = self._clock() + TOKEN_LIFE
        return self._signer.dumps([ends_at, user.id, clean(user.first_name), user.language_code])

    def user_of(self, token: str) -> User:
        try:
            ends_at, *fields = self._signer.loads(token)
        except (BadData, UnicodeError):
            raise _unsigned() from None
        if self._clock() > ends_at:
            raise _expired()
        return User(*fields)


def _unsigned() -> Rejected:
    return Rejected("Unsigned", N_("I can’t tell who you are. Open the app from the bot’s chat."))


def _expired() -> Rejected:
    return Rejected("Expired", N_("This page is too old. Close it, and open it again."))
