"""The code that identifies a Mini App user, by Telegram's signed launch data or a sign-in token."""

import hmac
from urllib.parse import parse_qsl

import msgspec
from itsdangerous import BadData, URLSafeSerializer

from bot.base.clock import DAY, SECOND, Clock
from bot.play import tags
from bot.texts.language import N_
from bot.texts.markup import clean
from bot.web.protocol import Rejected

# Launch data is accepted for this long, since Telegram has been seen to reuse it for a day.
LAUNCH_LIFE = 2 * DAY
TOKEN_LIFE = 14 * DAY


class User(msgspec.Struct, frozen=True):
    """A Mini App user, as Telegram's launch data describes them. `id` is their Telegram user id."""

    id: int
    first_name: str = ""
    language_code: str | None = None
    # The user has let the bot write to them.
    allows_write_to_pm: bool = False
    last_name: str = ""


class Launches:
    """The Mini App's authenticator, which checks launch data and issues and checks sign-in tokens.

    Nothing is stored. Telegram's launch data and our tokens are both signed with the bot's token,
    so any worker can check them.
    """

    def __init__(self, bot_token: str, clock: Clock) -> None:
        self._secret = hmac.digest(b"WebAppData", bot_token.encode(), "sha256")
        self._signer = URLSafeSerializer(bot_token, salt="app")
        self._clock = clock

    def exchange(self, launch_data: str) -> str:
        """Verify Telegram's signed data on who opened the app, and return a sign-in token.

        Data that is forged or too old is refused.
        """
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
        """Return a new sign-in token that names a user, and is good for TOKEN_LIFE."""
        ends_at = self._clock() + TOKEN_LIFE
        fields = (user.id, clean(user.first_name), user.language_code, user.allows_write_to_pm)
        return self._signer.dumps([ends_at, *fields, tags.usable_letters(user.last_name)])

    def user_of(self, token: str) -> User:
        """Return the user whom a sign-in token names, or refuse a forged or expired token."""
        try:
            ends_at, *fields = self._signer.loads(token)
        except (BadData, UnicodeError):
            raise _unsigned() from None
        if self._clock() > ends_at:
            raise _expired()
        return User(*fields)


def _unsigned() -> Rejected:
    """Return the error for a token or launch data whose signature is missing or wrong."""
    return Rejected("Unsigned", N_("I can’t tell who you are. Open the app from the bot’s chat."))


def _expired() -> Rejected:
    """Return the error for a sign-in whose token or launch data is too old."""
    return Rejected("Expired", N_("This page is too old. Close it, and open it again."))
