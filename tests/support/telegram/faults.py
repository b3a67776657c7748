"""Faults of a single call. `StrictTelegram.inject` picks the calls that get them."""

from dataclasses import dataclass

from bot.demo.model import ApiError, Chat, bad_request
from tests.support.telegram.flood import too_many_requests

SENDS = ("sendMessage", "sendPhoto", "sendAnimation")
EDITS = ("editMessageText", "editMessageCaption", "editMessageMedia")
WRITES = (*SENDS, *EDITS, "deleteMessages", "pinChatMessage", "unpinChatMessage")


@dataclass(frozen=True)
class Fault:
    """What goes wrong with one call to Telegram: a delay, a false answer or a lost connection."""

    # The call waits this many seconds before anything else happens.
    hold: float = 0
    # A call that lands takes effect, whatever its answer says.
    lands: bool = False
    # The bot gets this error in place of the true answer.
    error: ApiError | None = None
    # The bot gets this HTTP status and body, which are not the Bot API's.
    page: tuple[int, str] | None = None
    # The connection is "kept", is "dropped" with no answer, or stays open and "silent".
    connection: str = "kept"


NO_FAULT = Fault(lands=True)
BAD_GATEWAY = Fault(error=ApiError(502, "Bad Gateway"))
SERVER_RESTART = Fault(error=ApiError(500, "Internal Server Error: restart"))
LANDS_THEN_BAD_GATEWAY = Fault(lands=True, error=BAD_GATEWAY.error)
DROPPED = Fault(connection="dropped")
LANDS_THEN_DROPPED = Fault(lands=True, connection="dropped")
SILENT = Fault(connection="silent")
LANDS_THEN_SILENT = Fault(lands=True, connection="silent")
# Telegram answers so when another bot deletes whatever is posted.
DELETED_AT_ONCE = Fault(
    error=ApiError(500, "Internal Server Error: sent message was immediately deleted")
)
FILE_UNAVAILABLE = Fault(error=bad_request("wrong file_id or the file is temporarily unavailable"))


def held(seconds):
    """Return a fault that delays a call by some seconds, and then lets it succeed."""
    return Fault(hold=seconds, lands=True)


def from_a_proxy(status, body="<html><h1>Not for you</h1></html>"):
    """Return a fault that answers a call with a web page, as a proxy on the way might."""
    return Fault(page=(status, body))


def flooded(retry_after):
    """Return a fault that answers a call with a 429, which asks for a wait of so many seconds."""
    return Fault(error=too_many_requests(retry_after))


def refused(reason):
    """Return a fault that answers a call with a 400, for a reason such as "MESSAGE_ID_INVALID"."""
    return Fault(error=bad_request(reason))


@dataclass
class Injection:
    """A fault, together with the calls that are to get it and a count of those that have."""

    fault: Fault
    methods: tuple[str, ...] | None
    chat: Chat | None
    times: float
    hits: int = 0

    def catches(self, call):
        """Tell whether a call is to get this fault."""
        return (
            self.hits < self.times
            and (self.methods is None or call.method in self.methods)
            and self.chat in (None, call.chat)
        )

    def stop(self):
        self.times = self.hits
