"""Why something was not done. A refusal leaves everything as it was."""

from dataclasses import dataclass
from typing import Literal

from bot.pictures.formats import BadPicture
from bot.puzzle.board import IllegalMove
from bot.puzzle.typed import BadMove, TooManyMoves

Costly = Literal["typed", "deals", "photos", "files", "reviews"]


class Refusal(Exception):
    pass


# The layers below have refusals of their own.
REFUSALS = (Refusal, IllegalMove, BadMove, TooManyMoves, BadPicture)


class ChatNotAllowed(Refusal):
    pass


class LinkNotEnough(ChatNotAllowed):
    """Telegram won't say whether someone who follows a listed group's link is in that group."""


class NoGame(Refusal):
    pass


class GameOver(Refusal):
    pass


class InvalidRequest(Refusal):
    """One that no front end of ours would make."""


class GameRunning(Refusal):
    pass


@dataclass
class GameHasMoves(Refusal):
    """A new game would replace one that has not been named as given up."""

    game_id: int


class BoardChanged(Refusal):
    pass


class HintCosts(Refusal):
    pass


class NotAMember(Refusal):
    pass


class MemberUnknown(Refusal):
    pass


class PlayerUnknown(Refusal):
    pass


class NotYoursToSee(Refusal):
    pass


class StillCompeting(Refusal):
    pass


class NotYourTurn(Refusal):
    pass


@dataclass
class NotYourGame(Refusal):
    idle_limit: int


class EndedForGood(Refusal):
    pass


class TooSoonToSkip(Refusal):
    pass


class NotYourSlide(Refusal):
    pass


class NothingToUndo(Refusal):
    pass


class AtTheStart(Refusal):
    pass


class NeedsPrivateChat(Refusal):
    pass


class NotInContests(Refusal):
    pass


class NeedsGroup(Refusal):
    pass


class NeedsPlayer(Refusal):
    pass


class AdminsOnly(Refusal):
    pass


class SomeoneElses(Refusal):
    pass


class NoPictures(Refusal):
    pass


class PictureGone(Refusal):
    pass


class PhotosOff(Refusal):
    pass


class PhotoProtected(Refusal):
    pass


@dataclass
class OverBudget(Refusal):
    what: Costly


class JustPosted(Refusal):
    pass


class DoubleTap(Refusal):
    pass


class GameTooLong(Refusal):
    pass


class PhotoUsed(Refusal):
    pass


class PhotoGone(Refusal):
    pass


class SolvedAlready(Refusal):
    pass


class NoSuchDaily(Refusal):
    pass


class FinishFirst(Refusal):
    pass


class NoChallenge(Refusal):
    pass


@dataclass
class StillRanking(Refusal):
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
    pass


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
    pass


class NotYourPhoto(Refusal):
    pass


class PhotoNotKept(Refusal):
    """A deal no longer has the photo that a button was about."""


@dataclass
class TakenDown(Refusal):
    takedown_id: int


class NoMember(Refusal):
    """A command replies to a message that we can't put down to any one person."""


class QuestionOver(Refusal):
    pass


class NameTaken(Refusal):
    pass


class TooManyPictures(Refusal):
    pass


@dataclass
class MatchRunning(Refusal):
    race_id: int  # of its round
