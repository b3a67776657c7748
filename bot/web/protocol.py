"""What the page may send on its socket, and how it is refused. See docs/app.md."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from bot.engine import targets
from bot.play.refusals import GameHasMoves, InvalidRequest, Refusal
from bot.texts.language import N_, Language
from bot.texts.markup import plain
from bot.texts.refusals import reason
from storage.schema import Level

MOST_BYTES = 8192
MOST_SLIDES_IN_A_REQUEST = 100

Number = Annotated[int, Meta(ge=0, lt=2**53)]
Size = Literal[3, 4, 5, 6]
Slide = Annotated[str, Meta(pattern=r"\A([LUDR]{1,6}|undo)\Z")]


class _Request(msgspec.Struct, forbid_unknown_fields=True):
    id: Number  # rising, and named by the reply


class HelloRequest(_Request, tag="hello", forbid_unknown_fields=False):
    """The first request. Pages of every release send it, so its fields may not change."""

    version: str
    launch: str = ""
    token: str = ""


class OpenRequest(_Request, tag="open"):
    target: str
    is_ready: bool = False  # for a contest's clock to start
    is_resumed: bool = False  # after a lost connection, not by a tap

    def __post_init__(self) -> None:
        # An unknown target makes the whole request malformed, as any other bad field does.
        self.parse_target()

    def parse_target(self) -> targets.Target:
        if (target := targets.parse(self.target)) is None:
            raise malformed()
        return target


class SlidesRequest(_Request, tag="slides"):
    game: Number
    seen: Number
    slides: Annotated[list[Slide], Meta(min_length=1, max_length=MOST_SLIDES_IN_A_REQUEST)]
    is_late: bool = False


class SeenRequest(_Request, tag="seen"):
    """The open board is on the screen of whoever is up."""

    revision: Number


class HintRequest(_Request, tag="hint"):
    is_sure: bool = False


class DoRequest(_Request, tag="do"):
    verb: Literal["restart", "give_up", "practise", "join", "leave", "pass"]


class AgainRequest(_Request, tag="again"):
    size: Size | None = None
    level: Level | None = None


class StartRequest(_Request, tag="start"):
    picture: str | None = None
    size: Size | None = None
    level: Level | None = None
    replacing: Number = 0


class ReviewRequest(_Request, tag="review"):
    pass


class ChallengeRequest(_Request, tag="challenge"):
    is_sure: bool = False  # about a photo


class PingRequest(_Request, tag="ping"):
    pass


Request = (
    HelloRequest
    | OpenRequest
    | SlidesRequest
    | SeenRequest
    | HintRequest
    | DoRequest
    | AgainRequest
    | StartRequest
    | ReviewRequest
    | ChallengeRequest
    | PingRequest
)
_decoder: msgspec.json.Decoder[Request] = msgspec.json.Decoder(Request)


@dataclass
class Rejected(Refusal):
    """A refusal that is the socket's own, not the game's."""

    code: str
    text: str  # not yet translated


def malformed() -> Rejected:
    return Rejected("Malformed", N_("I can’t read that request. Open the app again."))


def refusal_of(say: Language, refusal: Exception) -> dict[str, Any]:
    if isinstance(refusal, InvalidRequest):
        refusal = malformed()
    if isinstance(refusal, Rejected):
        return {"refusal": refusal.code, "text": plain(say(refusal.text))}
    detail = {"game": refusal.game_id} if isinstance(refusal, GameHasMoves) else {}
    return {"refusal": type(refusal).__name__, "text": plain(reason(say, refusal)), **detail}


def decode(text: str) -> Request:
    try:
        return _decoder.decode(text)
    except (msgspec.DecodeError, RecursionError):
        raise malformed() from None
