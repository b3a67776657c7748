"""The exceptions that are raised when a rule of the game forbids a request.

A refusal leaves everything as it was. What the player is told of each is in
`bot/texts/refusals.py`.
"""

from dataclasses import dataclass
from typing import Literal

from bot.pictures.formats import BadPicture
from bot.puzzle.board import IllegalMove
from bot.puzzle.typed import BadMove, TooManyMoves

# These are the kinds of work for which each person has a budget.
Costly = Literal[
    "typed", "deals", "photos", "files", "reviews", "playbacks", "searches", "tables", "cards"
]


class Refusal(Exception):
    """The base of the exceptions that refuse a request because a rule forbids it."""


# The engine treats all of these as refusals, since the layers below play have their own.
REFUSALS = (Refusal, IllegalMove, BadMove, TooManyMoves, BadPicture)


class ChatNotAllowed(Refusal):
    """Raised when the ALLOWED_CHATS setting does not let a chat use the bot."""


class LinkNotEnough(ChatNotAllowed):
    """Raised when Telegram won't confirm that a user belongs to the group whose link they followed.

    An allowed group is one that the ALLOWED_CHATS setting lists.
    """


class NoGame(Refusal):
    pass


class GameOver(Refusal):
    pass


class InvalidRequest(Refusal):
    """Raised for a request that neither the bot's buttons nor its app would send,
    such as a forged one.
    """


class GameRunning(Refusal):
    pass


@dataclass
class GameHasMoves(Refusal):
    """Raised when a new game would replace one that has moves, and the player has
    not agreed to that.
    """

    game_id: int


class BoardChanged(Refusal):
    """Raised when the Mini App sends slides for a board that has changed since the
    app last saw it.
    """


@dataclass
class HintCosts(Refusal):
    """Raised when a hint would cost the player points or records, and they have not agreed.

    Outside a group there is nobody to compare points with, so the player is told only of records.
    """

    is_in_group: bool


class NotAMember(Refusal):
    """Raised when a user asks for a group's board, and Telegram says that they are
    not in the group.
    """


class MemberUnknown(Refusal):
    """Raised when a user asks for a group's board without recent proof that they
    are in the group.
    """


class PlayerUnknown(Refusal):
    """Raised when the Mini App makes a request for a player whose data has been deleted."""


class NotYoursToSee(Refusal):
    pass


class StillCompeting(Refusal):
    """Raised when a player asks to watch a rival's board while still playing their
    own ranked attempt.
    """


class NotYourTurn(Refusal):
    pass


@dataclass
class NotYourGame(Refusal):
    """Raised when a user tries to end or replace another player's game before it
    has been idle for long enough.
    """

    idle_limit: int


class EndedForGood(Refusal):
    """Raised when a player tries to bring back a game that was stopped by an admin or
    by the owner of its photo.
    """


class TooSoonToSkip(Refusal):
    pass


class NotYourSlide(Refusal):
    pass


class NothingToUndo(Refusal):
    pass


class AtTheStart(Refusal):
    """Raised when a player asks to restart a game in which no tile has been moved."""


class NeedsPrivateChat(Refusal):
    pass


class NotInContests(Refusal):
    """Raised when a player asks for something that contests forbid, such as a hint
    or typed moves.
    """


class NeedsGroup(Refusal):
    pass


class NeedsPlayer(Refusal):
    """Raised when an anonymous sender asks for something that requires knowing who they are."""


class AdminsOnly(Refusal):
    pass


class SomeoneElses(Refusal):
    """Raised when a user presses a button that is meant for another person."""


class NoPictures(Refusal):
    pass


class PictureGone(Refusal):
    pass


class PhotosOff(Refusal):
    pass


class PhotoProtected(Refusal):
    """Raised when a race would use a photo from a group that forbids forwarding its content."""


@dataclass
class OverBudget(Refusal):
    what: Costly


class MayNotWrite(Refusal):
    """Raised when a player asks for a message in their chat, but the bot may not write to them.

    The bot may not write to someone who has only used the Mini App, unless they have allowed it.
    """


class JustPosted(Refusal):
    """Raised when a button that posts a message is pressed again too soon."""


class DoubleTap(Refusal):
    pass


class GameTooLong(Refusal):
    pass


class PhotoUsed(Refusal):
    pass


class PhotoGone(Refusal):
    """Raised when an uploaded photo can't be downloaded from Telegram, or the
    upload has expired.
    """


class SolvedAlready(Refusal):
    pass


class NoSuchDaily(Refusal):
    pass


class FinishFirst(Refusal):
    """Raised when a player pastes a board to play while they are in a contest on a
    board of that size.
    """


class NotSendable(Refusal):
    """Raised when a player asks to send a game that is secret, or is on someone else's photo."""


class CardWithdrawn(Refusal):
    pass


class TooManyCards(Refusal):
    pass


class NoGoal(Refusal):
    """Raised when a player asks to see the photo of a surprise that they have not solved."""


class CropIsFinal(Refusal):
    """Raised when a player asks for another part of a photo whose game has begun or ended."""


@dataclass
class StillRanking(Refusal):
    """Raised when a player asks for a contest's solution while others can still compete.

    `wait` is the number of milliseconds until the solution may be shown.
    """

    wait: int


class NoRace(Refusal):
    pass


@dataclass
class RaceRunning(Refusal):
    race_id: int


class NotYourRace(Refusal):
    pass


class DeadLink(Refusal):
    pass


class ContestOver(Refusal):
    pass


class TelegramNotReached(Refusal):
    """Raised when an action needs the bot's username, which Telegram has not yet told the bot."""


class AdminsUnknown(Refusal):
    """Raised when an action needs an admin, but Telegram could not be asked who the admins are."""


class GroupsOnly(Refusal):
    pass


class Barred(Refusal):
    pass


class NotYourself(Refusal):
    pass


class NoMatch(Refusal):
    pass


class RaceFull(Refusal):
    pass


class TooMuchPractice(Refusal):
    pass


class MatchFull(Refusal):
    pass


class NoPhoto(Refusal):
    """Raised when a user asks to take down a photo, and it is not clear which photo they mean."""


class NotYourPhoto(Refusal):
    pass


class PhotoNotKept(Refusal):
    """Raised when a user asks to take down a deal's photo, but the deal or its photo is gone."""


@dataclass
class TakenDown(Refusal):
    """Raised when a user tries to play a photo that has been taken down in this group."""

    takedown_id: int


class NoMember(Refusal):
    """Raised when a command replies to a message whose author the bot can't identify."""


class QuestionOver(Refusal):
    pass


class NameTaken(Refusal):
    pass


class TooManyPictures(Refusal):
    pass


@dataclass
class MatchRunning(Refusal):
    """Raised when a new race or match can't start because the chat already has a match."""

    # This is the match's current round.
    race_id: int
