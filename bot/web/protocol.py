"""The requests that the page sends on its socket, and the server's replies. See docs/app.md.

Each has a typedef of the same name in static/types.js, which explains its fields. A test compares
the two. A field that is UNSET is left out of the JSON.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from bot.engine import targets
from bot.play.refusals import GameHasMoves, InvalidRequest, Refusal
from bot.puzzle.lessons import POSITIONS, LessonName
from bot.texts.language import N_, Language
from bot.texts.markup import plain
from bot.texts.refusals import reason
from bot.web.view_types import Link, Mistake, Step, View

# A larger message closes the socket.
MOST_BYTES = 8192
MOST_SLIDES_IN_A_REQUEST = 100
MOST_LESSON_MOVES = 5000

# This is a whole number that JavaScript can hold exactly.
Number = Annotated[int, Meta(ge=0, lt=2**53)]
Slide = Annotated[str, Meta(pattern=r"\A([LUDR]{1,6}|undo)\Z")]
ShareKind = Literal["race", "together", "daily", "game", "upload"]
Verb = Literal[
    "restart",
    "give_up",
    "practise",
    "join",
    "leave",
    "pass",
    "end_race",
    "rematch",
    "show_in_chat",
    "stop_coach",
]


# Requests


class _Request(Struct, forbid_unknown_fields=True):
    """The base class of the page's requests. Each has a higher id than the one before."""

    id: Number


class HelloRequest(_Request, tag="hello", forbid_unknown_fields=False):
    """A connection's first request, which signs in with a token or with Telegram's launch data.

    Pages of every release send it, so its fields may not change.
    """

    version: str
    launch: str = ""
    token: str = ""


class OpenRequest(_Request, tag="open"):
    """A request to open one of the Mini App's screens, such as a game or home."""

    target: str
    # The player is ready for a contest's clock to start.
    is_ready: bool = False
    # The page is reconnecting, refreshing or moving on by itself, and nobody has tapped.
    is_resumed: bool = False

    def __post_init__(self) -> None:
        # An unknown target makes the whole request malformed, as any other bad field does.
        self.parse_target()

    def parse_target(self) -> targets.Target:
        """Parse the name of the screen to open, and refuse a name that is not valid."""
        if (target := targets.parse(self.target)) is None:
            raise malformed()
        return target


class SlidesRequest(_Request, tag="slides"):
    """A request to save a sequence of tile slides that the player has made on the page.

    `seen` is the game's revision, or count of slides, before the first of them.
    """

    game: Number
    seen: Number
    slides: Annotated[list[Slide], Meta(min_length=1, max_length=MOST_SLIDES_IN_A_REQUEST)]
    is_late: bool = False


class SeenRequest(_Request, tag="seen"):
    """The page's report that it shows a group's board to the player whose turn it is.

    That player's turn clock can then start.
    """

    revision: Number


class HintRequest(_Request, tag="hint"):
    """A request for the coach's step in the open game, or for the tile to move next."""

    # The player accepts that a hint costs them the game's points or records.
    is_sure: bool = False
    # If the page is asking automatically for the coach's next step, this is the id of the game in
    # which the coach is on. It is 0 if the player tapped for the hint.
    coached_game: Number = 0


class LessonRequest(_Request, tag="lesson"):
    """A request to judge the moves that have been made from one of a lesson's positions."""

    name: LessonName
    position: Annotated[int, Meta(ge=0, lt=POSITIONS)]
    path: Annotated[str, Meta(pattern=r"\A[LUDR]*\Z", max_length=MOST_LESSON_MOVES)]
    # This many of the moves have been judged already, or were the coach's own.
    judged: Number = 0


class DoRequest(_Request, tag="do"):
    """A request for a simple action on the open game, such as restarting it or passing a turn."""

    verb: Verb


class AgainRequest(_Request, tag="again"):
    """A request to play again, sent when the open game has ended.

    If another game is already going in the same chat, that game is opened instead.
    """


class NextRequest(_Request, tag="next"):
    """A request for the game that should follow the open one, which has been won.

    If another game is already going in the same chat, that game is opened instead.
    """


class StartRequest(_Request, tag="start"):
    """A request to start a private game at the chat's size and level."""

    picture: str | None = None
    # This is the id of an uploaded photo to play in place of a gallery picture, or 0 for none.
    upload: Number = 0
    # This is the id of the game that the player has agreed to give up, or 0 for none.
    replacing: Number = 0


class ReviewRequest(_Request, tag="review"):
    """A request to compare the moves of the open, finished game with the solver's."""


class SetRequest(_Request, tag="set"):
    """A request to change one of the settings of the player's private chat."""

    name: str
    choice: str


class RemindRequest(_Request, tag="remind"):
    """A request to turn the reminder of the daily puzzle on or off."""

    is_on: bool
    # This is the reminder's time, in minutes after midnight. None keeps the chat's previous
    # reminder time, or uses the current time of day if the chat has never had one.
    minute: Number | None = None
    # This names the device's time zone.
    zone: str = ""


class ShareRequest(_Request, tag="share"):
    """A request to make a card. The reply lists the ways in which the player can send the card."""

    kind: ShareKind
    # This names the picture for a race card or a Together card.
    picture: str | None = None
    # This is the id of the game or of the upload to send.
    subject: Number = 0
    # The player accepts that the card shares their photo.
    is_sure: bool = False
    # The player's client can send a prepared message.
    may_prepare: bool = False


class CardsRequest(_Request, tag="cards"):
    """A request for the list of the cards that the player has sent."""

    # This is the id of a card to withdraw before the list is made. 0 withdraws all of them.
    withdraw: Number | None = None


class LeaveMatchRequest(_Request, tag="leave_match"):
    """A request to take the player out of a match."""

    match: Number


class OffersRequest(_Request, tag="offers"):
    """A request to resend the games to offer, made when the app is brought back to the front."""


class OpenRaceRequest(_Request, tag="open_race"):
    """A request to open a race in one of the player's groups, for which the page has no link."""

    race: Number


class PingRequest(_Request, tag="ping"):
    """A request that only tests the connection, and keeps it open."""


Request = (
    HelloRequest
    | OpenRequest
    | SlidesRequest
    | SeenRequest
    | HintRequest
    | LessonRequest
    | DoRequest
    | AgainRequest
    | NextRequest
    | StartRequest
    | SetRequest
    | RemindRequest
    | ReviewRequest
    | ShareRequest
    | CardsRequest
    | LeaveMatchRequest
    | OffersRequest
    | OpenRaceRequest
    | PingRequest
)
_decoder: msgspec.json.Decoder[Request] = msgspec.json.Decoder(Request)


def decode(text: str) -> Request:
    """Return the request that a message from the page holds, or refuse it as malformed."""
    try:
        return _decoder.decode(text)
    except (msgspec.DecodeError, RecursionError):
        raise malformed() from None


# Replies


class _Reply(Struct, tag="reply"):
    """The base class of the server's replies. Each repeats the id of its request."""

    id: int


class EmptyReply(_Reply):
    """The reply to a request that was carried out, when there is nothing more to tell."""


class RefusalReply(_Reply):
    """The reply to a refused request, with the refusal's name and a reason to show the player."""

    refusal: str
    text: str
    # With GameHasMoves, this is the id of the game that the player would have to give up.
    game: int | UnsetType = UNSET


class HelloReply(_Reply):
    """The reply to signing in, with the token for later connections and the page's language."""

    token: str
    language: str
    has_main_app: bool
    has_inline_mode: bool


class OpenReply(_Reply):
    """The reply that says which screen was opened. Its contents follow in a separate message."""

    target: str
    player: int
    offers_course: bool


class SlidesReply(_Reply):
    """The reply which confirms that tile slides were saved.

    `revision` is the game's count of slides after them. If it is now another player's turn, `wait`
    says whose. If the rest of the slides were refused, `reason` says why.
    """

    revision: int
    wait: str | None
    reason: str | UnsetType = UNSET


class HintReply(_Reply):
    """The reply that gives the coach's step, or else names the shortest path's next tile.

    It is empty while the solver is working. It is also empty if the request has a `coached_game` in
    which the coach is no longer on.
    """

    tile: int | UnsetType = UNSET
    text: str | UnsetType = UNSET
    step: Step | UnsetType = UNSET


class LessonReply(_Reply):
    """The reply to a lesson's moves. It has no step if they have finished the lesson."""

    step: Step | None
    mistake: Mistake | None


class Review(Struct):
    """A comparison of a finished game's moves with the solver's, which marks wasted moves."""

    start: tuple[int, ...]
    own: str
    solution: str | None
    is_fewest: bool
    losses: list[tuple[int, int, str]] | None
    is_exact: bool
    is_pending: bool
    splits: list[tuple[int, int | None]]
    lesson: Link | None


class ReviewReply(_Reply):
    """The reply that compares a finished game's moves with the solver's."""

    review: Review


class RemindReply(_Reply):
    """The reply that says, in a sentence, when the player will be reminded."""

    text: str


class ShareReply(_Reply):
    """The reply that lists the ways to send a card. The page uses the best that its client has.

    If the card would share a photo and the player has not agreed to that, the reply has only a
    warning.
    """

    prepared: str | UnsetType = UNSET
    query: str | UnsetType = UNSET
    url: str | UnsetType = UNSET
    warning: str | UnsetType = UNSET


class CardsReply(_Reply):
    """The reply with the id and name of each of the player's cards, and a warning on withdrawal."""

    cards: list[tuple[int, str]]
    warning: str


Reply = (
    EmptyReply
    | RefusalReply
    | HelloReply
    | OpenReply
    | SlidesReply
    | HintReply
    | LessonReply
    | ReviewReply
    | ShareReply
    | CardsReply
    | RemindReply
)


class Goodbye(Struct, tag="goodbye"):
    """The message that says why the server is closing a connection for good."""

    refusal: str
    text: str


# This is everything that the server sends without being asked.
Push = View | Goodbye


# Refusals


@dataclass
class Rejected(Refusal):
    """A refusal of a page's request for a technical reason, such as an expired sign-in.

    The page is given `code` as the refusal's name. `text` is in English, and is translated later.
    """

    code: str
    text: str


def malformed() -> Rejected:
    """Return the error with which an invalid request from the page is refused."""
    return Rejected("Malformed", N_("I can’t read that request. Open the app again."))


def explain(say: Language, refusal: Exception) -> tuple[str, str]:
    """Return a refusal's code name for the page, and its reason in words for the player."""
    if isinstance(refusal, InvalidRequest):
        refusal = malformed()
    if isinstance(refusal, Rejected):
        return refusal.code, plain(say(refusal.text))
    return type(refusal).__name__, plain(reason(say, refusal))


def refusal_reply(request: Request, say: Language, refusal: Exception) -> RefusalReply:
    """Return the reply that tells the page why its request was refused."""
    name, text = explain(say, refusal)
    game_id = refusal.game_id if isinstance(refusal, GameHasMoves) else UNSET
    return RefusalReply(request.id, refusal=name, text=text, game=game_id)
