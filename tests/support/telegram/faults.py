"""Faults of a single call. `StrictTelegram.inject` picks the calls that get them."""

from dataclasses import dataclass

from bot.demo.model import ApiError, Chat, bad_request
from tests.support.telegram.flood import too_many_requests

SENDS = ("sendMessage", "sendPhoto", "sendAnimation")
EDITS = ("editMessageText", "editMessageCaption", "editMessageMedia")
WRITES = (*SENDS, *EDITS, "deleteMessages", "pinChatMessage", "unpinChatMessage")


@dataclass(frozen=True)
class Fault:
    hold: float = 0  # seconds before anything else happens
    lands: bool = False  # whether the call takes effect
    error: ApiError | None = None  # the answer, in place of the true one
    page: tuple[int, str] | None = None  # or a status and a body that are not the Bot API's
    connection: str = "kept"  # or "dropped", or "silent"


NO_FAULT = Fault(lands=True)
BAD_GATEWAY = Fault(error=ApiError(502, "Bad Gateway"))
SERVER_RESTART = Fault(error=ApiError(500, "Internal Server Error: restart"))
LANDS_THEN_BAD_GATEWAY = Fault(lands=True, error=BAD_GATEWAY.error)
DROPPED = Fault(connection="dropped")
LANDS_THEN_DROPPED = Fault(lands=True, connection="dropped")
SILENT = Fault(connection="silent")
LANDS_THEN_SILENT = Fault(lands=True, connection="silent")
# As when another bot deletes whatever is posted.
DELETED_AT_ONCE = Fault(
    error=ApiError(500, "Internal Server Error: sent message was immediately deleted")
)
FILE_UNAVAILABLE = Fault(error=bad_request("wrong file_id or the file is temporarily unavailable"))


def held(seconds):
    return Fault(hold=seconds, lands=True)


def from_a_proxy(status, body="<html><h1>Not for you</h1></html>"):
    return Fault(page=(status, body))


def flooded(retry_after):
    return Fault(error=too_many_requests(retry_after))


def refused(reason):
    """A 400, such as refused("MESSAGE_ID_INVALID")."""
    return Fault(error=bad_request(reason))


def forbidden(reason):
    """A 403, such as forbidden("user is deactivated")."""
    return Fault(error=ApiError(403, f"Forbidden: {reason}"))


@dataclass
class Injection:
    fault: Fault
    methods: tuple[str, ...] | None
    chat: Chat | None
    times: float
    hits: int = 0

    def catches(self, call):
        return (
            self.hits < self.times
            and (self.methods is None or call.method in self.methods)
            and self.chat in (None, call.chat)
        )

    def stop(self):
        self.times = self.hits
