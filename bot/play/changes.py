"""The events that the game rules emit, so that the chat and the Mini App can update what they show.

A change holds only ids. Each front end listens for changes, and decides what to show.
"""

from dataclasses import dataclass

from storage.transaction import Change


@dataclass(frozen=True)
class GameChanged(Change):
    """Emitted when a game changes, for example in its board, turn queue, picture or result."""

    game_id: int


@dataclass(frozen=True)
class GameStarted(GameChanged):
    """Emitted when a game begins in a chat, or when a stopped game comes back.

    A stopped game comes back if someone asks for it, or if slides that the Mini App had not yet
    saved arrive and win it.
    """

    chat_id: int


class StartedInApp(GameStarted):
    """Emitted when a player begins a private game in the Mini App.

    The chat shows such a game only on request. Boards that nobody looks at would fill the chat, and
    use up the calls to Telegram that other chats need.
    """


@dataclass(frozen=True)
class DealChanged(Change):
    """Emitted when every game on a deal has something new to show, as when its race ends.

    It stands for a `GameChanged` for each of those games, which may be thousands.
    """

    deal_id: int


@dataclass(frozen=True)
class GameEnded(Change):
    """Emitted when a game is won, stopped or given up, so that its chat is no longer playing it."""

    chat_id: int


@dataclass(frozen=True)
class GameChosen(Change):
    """Emitted when a player starts, joins or returns to a game or a contest.

    Any page of the Mini App that the player has open can then offer it.
    """

    # This is None if the player acted anonymously.
    player_id: int | None


class GameStopped(GameChanged):
    """Emitted when a game is stopped without being won or given up, so that it has
    no result to show.
    """


class GameReplaced(GameStopped):
    """Emitted when a game that has moves is stopped to make room for another game in its chat."""


class SlidInApp(GameChanged):
    """Emitted when a player slides a tile of a private game in the Mini App, and
    the game is not yet won.

    The player is looking at the app, so the board in the chat can be redrawn later.
    """


@dataclass(frozen=True)
class ChallengeMet(Change):
    """Emitted when a player solves a puzzle that was sent to them as a challenge."""

    # This is the game that was shared, and not the attempt to beat it.
    game_id: int


@dataclass(frozen=True)
class CardFinished(Change):
    """Emitted when a card's puzzle is first solved by someone other than its sender."""

    card_id: int
    game_id: int


@dataclass(frozen=True)
class CardEnded(Change):
    """Emitted when a card is withdrawn, so that its copies must stop offering its puzzle."""

    card_id: int


@dataclass(frozen=True)
class CropOffered(Change):
    """Emitted when a wide or tall photo is dealt with a choice of crops, or a crop is chosen."""

    upload_id: int


@dataclass(frozen=True)
class PhotoBegun(Change):
    """Emitted at a game's first move on a photo, after which the photo's crop can't be changed."""

    deal_id: int


@dataclass(frozen=True)
class ViewersChanged(Change):
    """Emitted when someone opens or closes a group's board in the Mini App."""

    game_id: int


@dataclass(frozen=True)
class ClockStarted(Change):
    """Emitted when a timer starts: either a player's solving time in a contest, or
    a turn on a group's board.
    """

    game_id: int


@dataclass(frozen=True)
class TurnRunningOut(Change):
    """Emitted when the player whose turn it is on a group's board should be reminded to move."""

    game_id: int


@dataclass(frozen=True)
class TurnTaken(Change):
    """Emitted when a turn reminder is no longer needed, as when its player has
    moved, passed or left.
    """

    game_id: int


@dataclass(frozen=True)
class TurnMissed(Change):
    """Emitted when a player runs out of time for their turn, and is skipped or
    dropped from the turn queue.
    """

    game_id: int
    player_id: int
    is_dropped: bool


@dataclass(frozen=True)
class QueueCrowded(Change):
    """Emitted when so many players are queuing for a turn on a group's board that a
    race should be suggested.
    """

    game_id: int


@dataclass(frozen=True)
class ScoreboardChanged(Change):
    """Emitted when a scoreboard needs redrawing, because its standings, picture or
    contest's phase changed.
    """

    scoreboard_id: int


class ScoreboardOpened(ScoreboardChanged):
    """Emitted when a scoreboard should be posted in its chat as a new message, even
    if it was posted before.
    """


@dataclass(frozen=True)
class EntrantMoved(Change):
    """Emitted when a player on a contest's scoreboard starts their game or moves a tile.

    Only the Mini App shows such progress.
    """

    scoreboard_id: int


@dataclass(frozen=True)
class RaceOpened(Change):
    """Emitted when a race, or a round of a match, is set up in a chat."""

    chat_id: int


@dataclass(frozen=True)
class RaceClosed(Change):
    """Emitted when a race, or a round of a match, has ended and its points have been awarded."""

    contest_id: int


@dataclass(frozen=True)
class EntrantChanged(Change):
    """Emitted when a player's part in a match changes, as when they leave or a round opens.

    The entrant's row, and the match's too, may have been deleted.
    """

    entrant_id: int
    player_id: int
    match_id: int


class EntrantCalled(EntrantChanged):
    """Emitted when a match has news that one of its players must not miss, such as its end."""


@dataclass(frozen=True)
class MatchCalled(Change):
    """Emitted shortly before a match begins, so that its group can be told to get ready."""

    contest_id: int


@dataclass(frozen=True)
class RoundOpened(Change):
    """Emitted when play begins in a round of a match."""

    contest_id: int


@dataclass(frozen=True)
class DailyDue(Change):
    """Emitted when it is time to post the daily puzzle in a chat."""

    chat_id: int
    # This is None for a private chat, which gets a reminder and has no scoreboard.
    scoreboard_id: int | None
    # This is when the daily was last posted in the chat.
    last_at: int


@dataclass(frozen=True)
class SettingsChanged(Change):
    """Emitted when one of a chat's settings changes."""

    chat_id: int


class DailyTimeChanged(SettingsChanged):
    """Emitted when a chat turns the posting of the daily puzzle on or off, or changes its time."""


@dataclass(frozen=True)
class PhotoRemoved(Change):
    """Emitted when a player's photo is taken down or deleted, and so must no longer be shown."""

    picture_hash: str


@dataclass(frozen=True)
class OwnPictureRemoved(Change):
    """Emitted when a picture that a group had saved is removed."""

    chat_id: int


@dataclass(frozen=True)
class QuestionAsked(Change):
    """Emitted when a user must be asked to confirm an action that can't be undone."""

    question_id: int


@dataclass(frozen=True)
class QuestionClosed(Change):
    """Emitted when a confirmation question no longer awaits an answer.

    It was answered, replaced or has expired, or the thing that it asked about is gone.
    """

    question_id: int


@dataclass(frozen=True)
class RightsChanged(Change):
    """Emitted when a user may have lost access to games that they could see before.

    That happens when they leave a group, are barred, or have their data deleted.
    """

    user_id: int
