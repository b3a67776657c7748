"""The types of the views that the server sends to the page, and of their parts.

Each has a typedef of the same name in static/types.js, which explains its fields. A test compares
the two. Every moment is in milliseconds since 1970, and every duration is in milliseconds.
"""

from typing import Literal

from msgspec import Struct

from bot.play import rules
from storage.schema import Level, Status

Size = Literal[3, 4, 5, 6]


# The parts of views


class Choices(Struct):
    """The sizes and levels that a new game can have, each with its name."""

    sizes: list[tuple[Size, str]]
    levels: list[tuple[Level, str]]


class Solve(Struct):
    """One of the player's recent wins, as the gallery lists it."""

    target: str
    name: str
    result: str


class Contest(Struct):
    """The kind, ranking and end of a race or a daily puzzle, as the page shows them."""

    is_daily: bool
    ranks_by: rules.Ranking
    ends_at: int


class ContestEntry(Contest):
    """The contest that a game is part of, and the player whose game it is."""

    player: int | None
    name: str
    earns_nothing: bool


class Match(Struct):
    """A match's standings and its latest round, as shown beside any one of its rounds."""

    title: str
    standings: list[str]
    joined: int
    opens_at: int | None
    next: str | None
    is_over: bool


class Group(Struct):
    """The people at a shared board, by their player ids, and the board's turn queue."""

    names: dict[int, str]
    mover: int | None
    here: list[int]
    here_count: int
    queue: list[int]
    is_paused: bool
    slides_left: int
    turn_starts_at: int | None
    turn_ends_at: int | None


class Result(Struct):
    """The time, par and stars of a won game, with notes on its points and records."""

    time: int | None
    par: int | None
    stars: int | None
    may_challenge: bool
    notes: list[str]


class Rival(Struct):
    """One player's row in a contest's table."""

    index: int
    game: int
    player: int | None
    name: str
    status: Status
    placed: int
    moves: int
    place: int | None
    time: int | None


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
    """A contest's screen before the player's clock starts. It has the picture, but no board."""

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
    """The view that names the game which is going in the open game's chat, if there is one."""

    game: int | None


class RivalsView(Struct, tag="rivals"):
    """The part of a contest's table that one player is shown."""

    count: int
    rows: list[Rival]
    match: Match | None


View = GalleryView | LobbyView | GameView | ClosedView | NextView | RivalsView
