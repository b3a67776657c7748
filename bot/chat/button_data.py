"""What buttons carry: fields with colons between, such as `top:week` or `game:12:tile:5:9`.

Old messages keep their buttons for good, so a form that was ever sent must always be understood.
"""

from typing import Annotated, Literal

import msgspec

from bot.play.calendar import Period
from bot.puzzle.board import Arrow

Number = Annotated[int, msgspec.Meta(ge=0, lt=10**18)]
Offer = Literal["usual", "easy"]
HelpPage = Literal["rules", "method"]
MemberVerb = Literal["show", "bar", "lift", "strike"]


class ButtonData(msgspec.Struct, array_like=True):
    def __str__(self) -> str:
        return ":".join(map(str, msgspec.to_builtins(self)))


class OnBoard(ButtonData):
    game_id: Number

    def __str__(self) -> str:
        tag, game_id, *rest = map(str, msgspec.to_builtins(self))
        return ":".join(["game", game_id, tag, *rest])


def fields_of(text: str) -> list[str]:
    """The tag, and then the fields in the order of their class."""
    match text.split(":"):
        case ["game", game_id, tag, *rest]:
            return [tag, game_id, *rest]
        case fields:
            return fields


def scope(text: str) -> list[str]:
    """What a button is about. A true press shares this with some button on its message."""
    fields = text.split(":")
    return fields[: 2 if fields[0] == "game" else 1]


# Under a board. `seen` is the revision that the board showed.


class Tile(OnBoard, tag="tile"):
    seen: Number
    tile: Number


class ArrowKey(OnBoard, tag="arrow"):
    seen: Number
    arrow: Arrow


class Undo(OnBoard, tag="undo"):
    seen: Number


class Grid(OnBoard, tag="grid"):
    is_full: Number


class Gap(OnBoard, tag="gap"): ...


class Hint(OnBoard, tag="hint"): ...


class Seat(OnBoard, tag="seat"): ...


class Pass(OnBoard, tag="pass"): ...


class OpenApp(OnBoard, tag="app"): ...


class Menu(OnBoard, tag="menu"): ...


class Back(OnBoard, tag="back"): ...


class Goal(OnBoard, tag="goal"): ...


class Shuffle(OnBoard, tag="shuffle"): ...


class AskRestart(OnBoard, tag="restart"): ...


class Restart(OnBoard, tag="start_over"): ...


class AskGiveUp(OnBoard, tag="give_up"): ...


class GiveUp(OnBoard, tag="resign"): ...


class PlayAgain(OnBoard, tag="again"): ...


class PlayForPoints(OnBoard, tag="for_points"): ...


class Replay(OnBoard, tag="replay"): ...


class Solution(OnBoard, tag="solution"): ...


class Challenge(OnBoard, tag="challenge"): ...


class Practise(OnBoard, tag="practise"): ...


# Elsewhere.


class Run(ButtonData, tag="run"):
    """Stands for a command. None of these can cost anyone their game."""

    command: Literal["board", "pictures", "daily", "race", "help", "top", "forgetme"]


class Show(ButtonData, tag="show"):
    game_id: Number


class BringBack(ButtonData, tag="bring_back"):
    game_id: Number


class Play(ButtonData, tag="play"):
    offer: Offer


class Picture(ButtonData, tag="picture"):
    key: Number
    replacing: Number = 0  # a game's id


class Pictures(ButtonData, tag="pictures"):
    page: Number


class AskPhoto(ButtonData, tag="ask_photo"): ...


class AcceptPhoto(ButtonData, tag="photo"):
    upload_id: Number


class EndRace(ButtonData, tag="end_race"):
    race_id: Number


class Rematch(ButtonData, tag="rematch"):
    race_id: Number


class Help(ButtonData, tag="help"):
    page: HelpPage


class Top(ButtonData, tag="top"):
    period: Period


class Set(ButtonData, tag="set"):
    name: str
    value: str


class Cycle(ButtonData, tag="cycle"):
    name: str


class Forget(ButtonData, tag="forget"):
    user_id: Number


class Keep(ButtonData, tag="keep"):
    user_id: Number


class DailyPost(ButtonData, tag="daily_post"):
    is_on: Number


class LeaveMatch(ButtonData, tag="leave_match"):
    match_id: Number


class TakeDown(ButtonData, tag="take_down"):
    """Opens the question about a deal's photo."""

    deal_id: Number
    unused: Number = 0  # It is 1 on some buttons that version 1.1.0 sent.


class AllowPhoto(ButtonData, tag="allow_photo"):
    takedown_id: Number


class Answer(ButtonData, tag="answer"):
    question_id: Number
    is_yes: Number


class Member(ButtonData, tag="member"):
    user_id: Number
    verb: MemberVerb
