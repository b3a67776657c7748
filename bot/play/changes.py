"""The events that play emits to say what has happened.

A change holds only ids. Each front end listens for changes, and decides what to show.
"""

from dataclasses import dataclass

from storage.transaction import Change


@dataclass(frozen=True)
class GameChanged(Change):
    """Says that something about a game has changed: its board, queue, picture, par or result."""

    game_id: int


@dataclass(frozen=True)
class GameStarted(GameChanged):
    """Says that a game has begun in a chat, or that a stopped one has been brought back."""

    chat_id: int


class GameStopped(GameChanged):
    """Says that a game has ended with no result to show, unlike one won or given up."""


class GameReplaced(GameStopped):
    """Says that a game with moves in it was stopped to make room for another in its chat."""


class SlidInApp(GameChanged):
    """Says that a player has made a slide in the app, on a private board, and has not won.

    The player is looking at the app, so the board in the chat can be redrawn later.
    """


@dataclass(frozen=True)
class ChallengeMet(Change):
    """Says that someone has solved the deal of a game that was shared as a challenge."""

    # This is the game that was shared, and not the attempt to beat it.
    game_id: int


@dataclass(frozen=True)
class ViewersChanged(Change):
    """Says that someone has opened or closed a group's board in the app."""

    game_id: int


@dataclass(frozen=True)
class ClockStarted(Change):
    """Says that a clock has started: a contest player's, or the turn clock of a shared board."""

    game_id: int


@dataclass(frozen=True)
class TurnRunningOut(Change):
    """Says that the player who is up on a shared board should be reminded to move."""

    game_id: int


@dataclass(frozen=True)
class TurnTaken(Change):
    """Says that a player who was reminded of their turn has since moved, passed or left."""

    game_id: int


@dataclass(frozen=True)
class TurnMissed(Change):
    """Says that a player has let their turn run out, and was skipped or lost their seat."""

    game_id: int
    player_id: int
    is_dropped: bool


@dataclass(frozen=True)
class QueueCrowded(Change):
    """Says that so many players wait for a shared board that a race would suit them better."""

    game_id: int


@dataclass(frozen=True)
class ScoreboardChanged(Change):
    """Says that a scoreboard is out of date: its standings, picture or phase has changed."""

    scoreboard_id: int


class ScoreboardOpened(ScoreboardChanged):
    """Says that a scoreboard should be posted in its chat, anew if it is there already."""


@dataclass(frozen=True)
class EntrantMoved(Change):
    """Says that a player on a scoreboard has started or moved, which only the app shows."""

    scoreboard_id: int


@dataclass(frozen=True)
class RaceClosed(Change):
    """Says that a race, or a round of a match, has ended and has been paid out."""

    contest_id: int


@dataclass(frozen=True)
class MatchCalled(Change):
    """Says that a match is about to begin, so that its entrants can be told to get ready."""

    contest_id: int


@dataclass(frozen=True)
class RoundOpened(Change):
    """Says that play has begun in a round of a match."""

    contest_id: int


@dataclass(frozen=True)
class DailyDue(Change):
    """Says that the time has come at which a chat wants the daily puzzle posted."""

    chat_id: int
    # This is None for a private chat, which gets a reminder and has no scoreboard.
    scoreboard_id: int | None
    # This is when the daily was last posted in the chat.
    last_at: int


@dataclass(frozen=True)
class DailyTimeChanged(Change):
    """Says that a chat's daily post has been turned on or off, or moved to another time."""

    chat_id: int


@dataclass(frozen=True)
class PhotoRemoved(Change):
    """Says that a player's photo has been taken down or deleted, and must not be shown."""

    picture_hash: str


@dataclass(frozen=True)
class OwnPictureRemoved(Change):
    """Says that a group has lost one of its own pictures."""

    chat_id: int


@dataclass(frozen=True)
class QuestionAsked(Change):
    """Says that someone must be asked to confirm an action that can't be undone."""

    question_id: int


@dataclass(frozen=True)
class QuestionClosed(Change):
    """Says that a question was answered or replaced, has lapsed, or has lost its object."""

    question_id: int


@dataclass(frozen=True)
class RightsChanged(Change):
    """Says that someone may now see less, as they left a group or were barred or forgotten."""

    user_id: int
