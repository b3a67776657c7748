"""The types of the state that the server sends to the Mini App page for it to display.

Each has a typedef of the same name in static/types.js, which explains its fields. A test compares
the two. Every moment is in milliseconds since 1970, and every duration is in milliseconds.
"""

from typing import Literal

from msgspec import Struct

from bot.play import race_state, rules
from bot.puzzle.lessons import LessonName
from storage.schema import Status

Size = Literal[3, 4, 5, 6]


# The parts of views


class Setting(Struct):
    """One of the chat's settings, with each value that it may have and the name of that value."""

    name: str
    title: str
    choices: list[tuple[str, str]]
    chosen: str


class Day(Struct):
    """One day of the streak's calendar, and whether the player solved its daily puzzle."""

    label: str
    name: str
    is_solved: bool
    is_today: bool
    target: str | None


class Daily(Struct):
    """Today's daily puzzle as home shows it, with the player's streak."""

    day: str
    ends_at: int
    status: Status | None
    picture: str | None
    detail: str
    stars: int | None
    streak: str | None
    week: list[Day]
    offers_reminder: bool


class Waiting(Struct):
    """A game or a match that the player has begun, as home lists it."""

    target: str
    title: str
    detail: str
    picture: str | None
    opens_at: int | None
    ends_at: int | None


class GalleryPicture(Struct):
    """One of the gallery's pictures, with the best stars that the player has won on it."""

    name: str
    title: str
    stars: int
    size: int | None


class Calendar(Struct):
    """A few weeks of the streak's calendar."""

    title: str
    weekdays: list[str]
    days: list[Day]
    earlier: str | None
    later: str | None


class Bests(Struct):
    """The player's personal bests on one kind of board."""

    title: str
    solves: str
    lines: list[str]


class Solve(Struct):
    """One of the player's wins, as their own page lists it."""

    target: str
    picture: str | None
    title: str
    detail: str
    stars: int | None
    at: int


class Link(Struct):
    """A screen that another screen leads to, and what to call it."""

    target: str
    title: str


class TableRow(Struct):
    """One player's row in a leaderboard, or in the table of a contest or a match."""

    place: int
    name: str
    result: str
    is_own: bool


class Step(Struct):
    """One of the coach's steps. The page shows it for as long as the player follows its path."""

    start: tuple[int, ...]
    path: str
    tile: int
    named: tuple[int, ...]
    cell: int
    settled: list[int]
    stage: str
    text: str


class Mistake(Struct):
    """A wrong move in a lesson, and why it is wrong."""

    at: int
    text: str


class LessonEntry(Struct):
    """One lesson, as the course lists it."""

    target: str
    title: str
    detail: str
    is_done: bool


class Card(Struct):
    """The card that led a player to a contest: who sent it, and the aim that it sets."""

    heading: str
    aim: str


class Contest(Struct):
    """This describes a race or a daily puzzle for the Mini App page to display.

    It says which of the two the contest is, how its players are ranked and when it ends.
    """

    is_daily: bool
    ranks_by: rules.Ranking
    ends_at: int
    card: Card | None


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


class Upcoming(Struct):
    """The game that the Next button would open."""

    game: int | None
    title: str
    detail: str


class Result(Struct):
    """The time, par and stars of a won game, with notes on its records and what may follow it."""

    time: int | None
    par: int | None
    stars: int | None
    is_best: bool
    sharing: str | None
    notes: list[str]
    next: Upcoming | None
    has_upload: bool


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


class HomeView(Struct, tag="home"):
    """The first screen: today's puzzle, the games that are waiting, and the gallery."""

    target: str
    daily: Daily
    waiting: list[Waiting]
    lessons_done: int
    lessons: int
    stars: int
    settings: list[Setting]
    pictures: list[GalleryPicture]


class ProgressView(Struct, tag="progress"):
    """The player's own page: their totals, streak, records, groups and past solves."""

    target: str
    solves: int
    stars: int
    streak: int
    longest_streak: int
    calendar: Calendar
    bests: list[Bests]
    footnote: str
    groups: list[Link]
    wins: list[Solve]
    newer: str | None
    older: str | None


class TableView(Struct, tag="table"):
    """One page of a group's leaderboard, or of the table of a contest or a match."""

    target: str
    title: str
    subtitle: str
    tabs: list[Link]
    tab: str
    rows: list[TableRow]
    own: TableRow | None
    previous: str | None
    next: str | None


class SettingsView(Struct, tag="settings"):
    """The settings of the player's private chat."""

    target: str
    settings: list[Setting]
    reminder: Setting
    reminder_note: str | None


class CourseView(Struct, tag="course"):
    """The list of lessons."""

    target: str
    lessons: list[LessonEntry]


class LessonView(Struct, tag="lesson"):
    """One lesson, with the coach's steps through it and a fresh position to play alone."""

    target: str
    name: LessonName
    title: str
    aim: str
    lit: list[int]
    steps: list[Step]
    fresh: int
    fresh_cells: tuple[int, ...]
    next: Link | None


class LobbyView(Struct, tag="lobby"):
    """The waiting screen of a race or a daily puzzle, shown before the player's clock starts.

    It has the picture, but no board.
    """

    target: str
    picture: str
    title: str
    size: Size
    level_name: str
    hides_goal: bool
    contest: Contest
    match: Match | None


class GameView(Struct, tag="game"):
    """The whole state of one game, as its screen shows it."""

    target: str
    id: int
    picture: str
    title: str
    size: Size
    level_name: str
    status: Status
    cells: tuple[int, ...]
    revision: int
    moves: int
    undo: list[str]
    started_at: int | None
    is_time_unknown: bool
    shows_numbers: bool
    hides_goal: bool
    shuffle: str | None
    solution: str | None
    contest: ContestEntry | None
    to_beat: int | None
    group: Group | None
    result: Result | None
    is_coached: bool
    offers_coach_until: int | None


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


# A fixed view is sent once, when its screen is opened. No feed keeps it up to date.
FixedView = HomeView | ProgressView | TableView | SettingsView | CourseView | LessonView | LobbyView
View = FixedView | GameView | ClosedView | NextView | RivalsView | CallView
