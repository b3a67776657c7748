"""The exceptions by which play refuses a request.

A refusal leaves everything as it was. What the player is told of each is in
`bot/texts/refusals.py`.
"""

from dataclasses import dataclass
from typing import Literal

from bot.pictures.formats import BadPicture
from bot.puzzle.board import IllegalMove
from bot.puzzle.typed import BadMove, TooManyMoves

# These are the kinds of work for which each person has a budget.
Costly = Literal["typed", "deals", "photos", "files", "reviews"]


class Refusal(Exception):
    """The base of the exceptions that refuse a request because a rule forbids it."""


# The engine treats all of these as refusals, since the layers below play have their own.
REFUSALS = (Refusal, IllegalMove, BadMove, TooManyMoves, BadPicture)


class ChatNotAllowed(Refusal):
    """Refuses a chat that ALLOWED_CHATS shuts out."""


class LinkNotEnough(ChatNotAllowed):
    """Refuses someone who follows a listed group's link, if Telegram won't say they are in it."""


class NoGame(Refusal):
    pass


class GameOver(Refusal):
    pass


class InvalidRequest(Refusal):
    """Refuses a request that none of our front ends would make, such as a forged one."""


class GameRunning(Refusal):
    pass


@dataclass
class GameHasMoves(Refusal):
    """Refuses a new game, as it would replace one with moves and the player has not agreed."""

    game_id: int


class BoardChanged(Refusal):
    """Refuses slides from the app that were made on a board which has since been moved."""


class HintCosts(Refusal):
    """Holds back a hint until the player has agreed that it costs them the game's points."""


class NotAMember(Refusal):
    """Refuses a group's board to someone who, by Telegram's word, is not in the group."""


class MemberUnknown(Refusal):
    """Refuses a group's board to someone when there is no recent proof they are in the group."""


class PlayerUnknown(Refusal):
    """Refuses a request from an open page whose player has been forgotten."""


class NotYoursToSee(Refusal):
    pass


class StillCompeting(Refusal):
    """Refuses to show a rival's board to a player whose own game can still rank."""


class NotYourTurn(Refusal):
    pass


@dataclass
class NotYourGame(Refusal):
    """Refuses to let someone end or replace another player's game before it is idle."""

    idle_limit: int


class EndedForGood(Refusal):
    """Refuses to bring back a game that an admin, or its photo's poster, has stopped."""


class TooSoonToSkip(Refusal):
    pass


class NotYourSlide(Refusal):
    pass


class NothingToUndo(Refusal):
    pass


class AtTheStart(Refusal):
    """Refuses to restart a game in which nothing has been moved."""


class NeedsPrivateChat(Refusal):
    pass


class NotInContests(Refusal):
    """Refuses an aid that a contest's game doesn't have, such as a hint or typed moves."""


class NeedsGroup(Refusal):
    pass


class NeedsPlayer(Refusal):
    """Refuses an anonymous sender something for which we must know who they are."""


class AdminsOnly(Refusal):
    pass


class SomeoneElses(Refusal):
    """Refuses a press on a button that is meant for another person."""


class NoPictures(Refusal):
    pass


class PictureGone(Refusal):
    pass


class PhotosOff(Refusal):
    pass


class PhotoProtected(Refusal):
    """Refuses a race on a photo from a group that forbids forwarding its content."""


@dataclass
class OverBudget(Refusal):
    what: Costly


class JustPosted(Refusal):
    """Refuses to post a message again so soon after the same button last posted it."""


class DoubleTap(Refusal):
    pass


class GameTooLong(Refusal):
    pass


class PhotoUsed(Refusal):
    pass


class PhotoGone(Refusal):
    """Refuses an upload whose file can't be fetched, or whose row has expired."""


class SolvedAlready(Refusal):
    pass


class NoSuchDaily(Refusal):
    pass


class FinishFirst(Refusal):
    """Refuses a pasted position while the player is in a contest on a board of that size."""


class NoChallenge(Refusal):
    pass


@dataclass
class StillRanking(Refusal):
    """Refuses to show a contest's solution for `wait` more milliseconds, while others can rank."""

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


class AdminsUnknown(Refusal):
    """Refuses an admin's action because Telegram could not be asked who the admins are."""


class GroupsOnly(Refusal):
    pass


class Barred(Refusal):
    pass


class NotYourself(Refusal):
    pass


class NoMatch(Refusal):
    pass


class MatchFull(Refusal):
    pass


class NoPhoto(Refusal):
    """Refuses a takedown when it is not clear which photo is meant."""


class NotYourPhoto(Refusal):
    pass


class PhotoNotKept(Refusal):
    """Refuses a takedown by a button whose deal no longer has the photo."""


@dataclass
class TakenDown(Refusal):
    """Refuses to play a photo that has been taken down in this group."""

    takedown_id: int


class NoMember(Refusal):
    """Refuses a command that replies to a message whose author can't be told."""


class QuestionOver(Refusal):
    pass


class NameTaken(Refusal):
    pass


class TooManyPictures(Refusal):
    pass


@dataclass
class MatchRunning(Refusal):
    """Refuses a new race or match because a match is under way in the chat."""

    # This is the match's current round.
    race_id: int
