"""The types of the state that the server sends to the Mini App page for it to display.

Each has a typedef of the same name in static/types.js, which explains its fields. A test compares
the two. Every moment is in milliseconds since 1970, and every duration is in milliseconds.
"""

from typing import Literal

from msgspec import Struct

from bot.play import race_state, rules
from storage.schema import Level, Status

Size = Literal[3, 4, 5, 6]


# The parts of views


class Choices(Struct):
    """The board sizes and difficulty levels offered for a new game, each with its display name."""

    sizes: list[tuple[Size, str]]
    levels: list[tuple[Level, str]]


class Solve(Struct):
    """One of the player's recent wins, as the gallery lists it."""

    target: str
    name: str
    result: str


class Contest(Struct):
    """A race or a daily puzzle as the page shows it: which it is, how it ranks and when it ends."""

    is_daily: bool
    ranks_by: rules.Ranking
    ends_at: int


class ContestEntry(Contest):
    """The contest that a game is part of, and the player whose game it is."""

    player: int | None
    name: str
    earns_nothing: bool
    has_hints: bool
    past_day: str | None
    last_call_at: int | None


class Match(Struct):
    """The standings and the latest round of a match, which is a series of races.

    They are shown beside every round of the match.
    """

    id: int
    title: str
    standings: list[str]
    joined: int
    is_joined: bool
    opens_at: int | None
    next: str | None
    is_over: bool


class Group(Struct):
    """The players who are watching a group's board, and the queue of those who take turns on it."""

    names: dict[int, str]
    mover: int | None
    here: list[int]
    here_count: int
    queue: list[int]
    missed: list[int]
    is_paused: bool
    slides_left: int
    turn_starts_at: int | None
    turn_ends_at: int | None
    may_skip_at: int | None


class Result(Struct):
    """The time, par and stars of a won game, with notes on its points and records."""

    time: int | None
    par: int | None
    stars: int | None
    may_challenge: bool
    notes: list[str]


class Rival(Struct):
    """One player's row in the standings of a race or a daily puzzle."""

    index: int
    game: int
    player: int | None
    name: str
    status: Status
    placed: int
    moves: int
    place: int | None
    time: int | None


class Call(Struct):
    """The news that a match has for one of its players, such as that a round is about to open."""

    match: int
    part: race_state.Part
    text: str
    opens_at: int | None
    last_call_at: int | None
    target: str | None


class Offer(Struct):
    """A game or a contest that the page may offer to open, in place of the screen that it shows."""

    key: str
    text: str
    is_own: bool
    target: str | None
    race: int | None


# The views


class GalleryView(Struct, tag="gallery"):
    """The gallery's screen: the pictures to choose from, recent wins and past daily puzzles."""

    target: str
    pictures: list[tuple[str, str]]
    choices: Choices
    size: Size
    level: Level
    running: int | None
    solves: list[Solve]
    past_days: list[str]


class LobbyView(Struct, tag="lobby"):
    """The waiting screen of a race or a daily puzzle, shown before the player's clock starts.

    It has the picture, but no board.
    """

    target: str
    picture: str
    title: str
    size: Size
    level: Level
    level_name: str
    contest: Contest
    match: Match | None


class GameView(Struct, tag="game"):
    """The whole state of one game, as its screen shows it."""

    target: str
    id: int
    picture: str
    title: str
    size: Size
    level: Level
    level_name: str
    status: Status
    cells: tuple[int, ...]
    revision: int
    moves: int
    undo: list[str]
    started_at: int | None
    is_time_unknown: bool
    shows_numbers: bool
    shuffle: str | None
    solution: str | None
    contest: ContestEntry | None
    to_beat: int | None
    group: Group | None
    result: Result | None
    choices: Choices | None


class ClosedView(Struct, tag="closed"):
    """The notice that takes the place of a game which was deleted while a page had it open."""

    target: str
    text: str


class NextView(Struct, tag="next"):
    """A message that tells the page which game is now being played in its chat.

    A page whose own game has ended offers that game as the next one.
    """

    game: int | None


class RivalsView(Struct, tag="rivals"):
    """The rows of a race's or daily puzzle's standings that one player is shown."""

    count: int
    rows: list[Rival]
    match: Match | None
    may_end: bool
    may_rematch: bool


class CallView(Struct, tag="call"):
    """A message that gives a page its match's news and the games to offer, on any screen."""

    call: Call | None
    matches: list[int]
    going: list[int]
    offers: list[Offer]


View = GalleryView | LobbyView | GameView | ClosedView | NextView | RivalsView | CallView
