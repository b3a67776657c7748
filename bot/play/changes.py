"""What play says has happened. It holds only ids, and each front end decides what to show."""

from dataclasses import dataclass

from storage.transaction import Change


@dataclass(frozen=True)
class GameChanged(Change):
    """Anything about a game: its board, queue, picture, par or result."""

    game_id: int


@dataclass(frozen=True)
class GameStarted(GameChanged):
    chat_id: int


class GameStopped(GameChanged):
    """Ended with nothing to show, unlike one that was won or given up."""


class GameReplaced(GameStopped):
    """By another game in the chat, and with moves in it."""


class SlidInApp(GameChanged):
    """On a private board, which its player is looking at in the app. It did not win."""


@dataclass(frozen=True)
class ChallengeMet(Change):
    game_id: int  # the challenger's


@dataclass(frozen=True)
class ViewersChanged(Change):
    game_id: int


@dataclass(frozen=True)
class ClockStarted(Change):
    """A contestant's, or that of whoever is up."""

    game_id: int


@dataclass(frozen=True)
class TurnRunningOut(Change):
    game_id: int


@dataclass(frozen=True)
class TurnTaken(Change):
    """The turn that was running out is no longer: its holder has moved, passed or gone."""

    game_id: int


@dataclass(frozen=True)
class TurnMissed(Change):
    game_id: int
    player_id: int
    is_dropped: bool


@dataclass(frozen=True)
class QueueCrowded(Change):
    game_id: int


@dataclass(frozen=True)
class ScoreboardChanged(Change):
    """A contest's standings, picture or end, as one chat sees them."""

    scoreboard_id: int


class ScoreboardOpened(ScoreboardChanged):
    """Someone has asked for this contest in the scoreboard's chat."""


@dataclass(frozen=True)
class EntrantMoved(Change):
    scoreboard_id: int


@dataclass(frozen=True)
class RaceClosed(Change):
    contest_id: int


@dataclass(frozen=True)
class MatchCalled(Change):
    """It is about to begin."""

    contest_id: int


@dataclass(frozen=True)
class RoundOpened(Change):
    contest_id: int


@dataclass(frozen=True)
class DailyDue(Change):
    """At the time that the chat has set. A private chat is only reminded, and has no scoreboard."""

    chat_id: int
    scoreboard_id: int | None
    last_at: int  # of the post before


@dataclass(frozen=True)
class DailyTimeChanged(Change):
    chat_id: int


@dataclass(frozen=True)
class PhotoRemoved(Change):
    picture_hash: str


@dataclass(frozen=True)
class OwnPictureRemoved(Change):
    chat_id: int


@dataclass(frozen=True)
class QuestionAsked(Change):
    question_id: int


@dataclass(frozen=True)
class QuestionClosed(Change):
    """It has been answered or replaced, has lapsed, or no longer has an object."""

    question_id: int


@dataclass(frozen=True)
class RightsChanged(Change):
    """Someone has left a group, or been barred or forgotten, and may now see less."""

    user_id: int  # Telegram's
