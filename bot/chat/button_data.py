"""The data that buttons carry, with one class for each kind of button.

The data is text with colons between its fields, such as `top:week` or `game:12:tile:5:9`. Old
messages keep their buttons for good, so a form that was ever sent must always be understood.
"""

from typing import Annotated, Literal

import msgspec

from bot.pictures.intake import Crop
from bot.play.calendar import Period
from bot.puzzle.board import Arrow

# The upper bound keeps a forged number within the database's 64-bit integers.
Number = Annotated[int, msgspec.Meta(ge=0, lt=10**18)]
# A page of a table starts after this many rows. The bound limits how many rows one press can read.
LAST_START = 1000
Start = Annotated[int, msgspec.Meta(ge=0, le=LAST_START)]
Offer = Literal["usual", "easy"]
HelpPage = Literal["rules", "method"]
# Each of the method's pages is named after the lesson that it shows.
MethodPage = Literal["row", "last_two", "trap", "columns"]
# The steps "hour", "zone", "add_day" and "skip_day" store a choice, and the others show choices.
DailyTimeStep = Literal[
    "open", "hours", "hour", "clocks", "cities", "zone", "days", "add_day", "skip_day", "done"
]
MemberVerb = Literal["show", "bar", "lift", "strike"]


class ButtonData(msgspec.Struct, array_like=True):
    """The base class of a button's callback data. `str` turns it into the text sent to Telegram."""

    def __str__(self) -> str:
        return ":".join(map(str, msgspec.to_builtins(self)))


class OnBoard(ButtonData):
    """The base class of the buttons about one game, whose data begins with `game:` and its id."""

    game_id: Number

    def __str__(self) -> str:
        tag, game_id, *rest = map(str, msgspec.to_builtins(self))
        return ":".join(["game", game_id, tag, *rest])


def fields_of(text: str) -> list[str]:
    """Split a button's callback data into a list: the tag that names its kind, then its fields.

    The fields are in the order in which the button's class declares them.
    """
    match text.split(":"):
        case ["game", game_id, tag, *rest]:
            return [tag, game_id, *rest]
        case fields:
            return fields


def on_card(link: str, text: str | None) -> str:
    """Rewrite a board button's data to hold a card's link in place of a game's id.

    This is for a Together card that has no game yet.
    """
    _, _, press = (text or "").split(":", 2)
    return f"card:{link}:{press}"


def scope(text: str) -> list[str]:
    """Return the part of a button's callback data that identifies its game or its kind of button.

    The result is "game" and the game's id for a button about a game, and the tag for any other. A
    genuine press has the same scope as some button on its message, even if that has been redrawn
    since.
    """
    fields = text.split(":")
    return fields[:2] if fields[0] == "game" else fields[:1]


# These buttons are about one game. `seen` is the game's revision when the button was drawn.


class Tile(OnBoard, tag="tile"):
    """The button that slides a numbered tile toward the gap."""

    seen: Number
    tile: Number


class ArrowKey(OnBoard, tag="arrow"):
    """The button that slides a tile in the direction of an arrow."""

    seen: Number
    arrow: Arrow


class Undo(OnBoard, tag="undo"):
    """The button that takes back the last slide."""

    seen: Number


class Grid(OnBoard, tag="grid"):
    """The button that switches a board's keyboard between its full and its compact layout.

    The full layout has a button for every tile. The compact one covers only the gap's row and
    column.
    """

    is_full: Number


class Gap(OnBoard, tag="gap"):
    """The button that fills a place with no tile in a board's keyboard, and moves nothing."""


class Hint(OnBoard, tag="hint"):
    """The button that asks for a hint."""


class StopCoach(OnBoard, tag="stop_coach"):
    """The button that turns the coach off."""


class Seat(OnBoard, tag="seat"):
    """The button that joins or leaves the queue of players who take turns on a group's board."""


class Pass(OnBoard, tag="pass"):
    """The button that passes the player's turn."""


class OpenApp(OnBoard, tag="app"):
    """The button that opens a group's board in the Mini App."""


class Menu(OnBoard, tag="menu"):
    """The button that opens the menu under a board."""


class Back(OnBoard, tag="back"):
    """The button that closes a board's menu, or cancels its "are you sure?" prompt."""


class Goal(OnBoard, tag="goal"):
    """The button that posts the solved picture."""


class Shuffle(OnBoard, tag="shuffle"):
    """The button that plays the animation of the shuffle again."""


class AskRestart(OnBoard, tag="restart"):
    """The Restart button, which asks the player to confirm before the game is restarted."""


class Restart(OnBoard, tag="start_over"):
    """The button that confirms a restart."""


class AskGiveUp(OnBoard, tag="give_up"):
    """The Give up button, which asks the player to confirm before the game is given up."""


class GiveUp(OnBoard, tag="resign"):
    """The button that confirms giving up."""


class PlayAgain(OnBoard, tag="again"):
    """The button that starts a new game like one that has ended."""


class Next(OnBoard, tag="next"):
    """The button that starts the game which should follow a win."""


class PlayForPoints(OnBoard, tag="for_points"):
    """The button, shown after an easy game, that starts a game hard enough to earn points."""


class Replay(OnBoard, tag="replay"):
    """The button that shows the replay of a game that was won."""


class Solution(OnBoard, tag="solution"):
    """The button that shows the solver's solution, from a game's starting board."""


class SendGame(OnBoard, tag="challenge"):
    """The button that sends a game as a card. If the game has a photo, it shows a warning first."""


class SendPhoto(OnBoard, tag="send_photo"):
    """The button that agrees to sending a game's photo, as a surprise."""


class Practise(OnBoard, tag="practise"):
    """The button that lets a player solve a race's or daily puzzle's board again, for practice."""


# These buttons are on the bot's other messages.


class Run(ButtonData, tag="run"):
    """The button that runs a command, as if the command had been typed with no words after it.

    Only commands that can't cost anyone their game are allowed here.
    """

    command: Literal["board", "pictures", "daily", "race", "help", "top", "forgetme", "send"]


class Show(ButtonData, tag="show"):
    """The button that posts a game's board again at the bottom of the chat."""

    game_id: Number


class BringBack(ButtonData, tag="bring_back"):
    """The button that brings back a game that was stopped or replaced."""

    game_id: Number


class Play(ButtonData, tag="play"):
    """The button that starts a game, with the chat's usual settings or an easy board."""

    offer: Offer


class Picture(ButtonData, tag="picture"):
    """The button that starts a game on one of the gallery's pictures."""

    # This is a checksum of the picture's name.
    key: Number
    # This is the id of the game that the player agrees to give up for the picture, or 0.
    replacing: Number = 0


class Pictures(ButtonData, tag="pictures"):
    """The button that shows another page of the picture gallery."""

    page: Number


class AskPhoto(ButtonData, tag="ask_photo"):
    """The button that has the bot ask for a photo to play on."""


class AcceptPhoto(ButtonData, tag="photo"):
    """The button that starts a game on a photo that has been uploaded."""

    upload_id: Number


class ChooseCrop(ButtonData, tag="crop"):
    """The button that plays another part of a wide or tall photo."""

    upload_id: Number
    crop: Crop


class SendCard(ButtonData, tag="send"):
    """The button that asks for a kind of card to send, or for the list of those that were sent."""

    kind: Literal["race", "daily", "surprise", "list"]


class Withdraw(ButtonData, tag="withdraw"):
    """The button that withdraws one of the player's cards or, with the id 0, all of them."""

    card_id: Number


class EndRace(ButtonData, tag="end_race"):
    """The button that ends a race early, or the whole match if the race is a round of one."""

    race_id: Number


class Rematch(ButtonData, tag="rematch"):
    """The button that starts a new race or match like one that has ended."""

    race_id: Number


class Help(ButtonData, tag="help"):
    """The button that turns the help to another page."""

    page: HelpPage


class Method(ButtonData, tag="method"):
    """The button that turns the explanation of the method to another page."""

    page: MethodPage


class TryPosition(ButtonData, tag="try"):
    """The button that starts a game from the position on one of the method's pages."""

    page: MethodPage


class Top(ButtonData, tag="top"):
    """The button that switches the chat's leaderboard to another period, such as the week."""

    period: Period


class TopPage(ButtonData, tag="top_page"):
    """The button that turns the chat's leaderboard to another page."""

    period: Period
    start: Start


class ScoreboardPage(ButtonData, tag="scoreboard_page"):
    """The button that turns a scoreboard's standings to another page."""

    scoreboard_id: Number
    start: Start


class PodiumPage(ButtonData, tag="podium_page"):
    """The button that turns a match's result to another page. It names the match's last round."""

    race_id: Number
    start: Start


class Set(ButtonData, tag="set"):
    """The button that sets one of the chat's settings to a given value."""

    name: str
    value: str


class Cycle(ButtonData, tag="cycle"):
    """The button that moves one of the chat's settings on to its next value."""

    name: str


class Languages(ButtonData, tag="languages"):
    """The button that opens or closes the list of languages in the chat's settings."""

    step: Literal["open", "close"]


class Forget(ButtonData, tag="forget"):
    """The button that confirms /forgetme, for the person with this user id."""

    user_id: Number


class Keep(ButtonData, tag="keep"):
    """The button that cancels /forgetme, for the person with this user id."""

    user_id: Number


class DailyPost(ButtonData, tag="daily_post"):
    """The button that turns a chat's automatic message about the daily puzzle on or off."""

    is_on: Number


class DailyTime(ButtonData, tag="daily_time"):
    """A button of the menu in which a chat chooses the hour, zone and days of its daily post."""

    step: DailyTimeStep
    # This is an hour, a day of the week, or an offset from UTC in minutes.
    number: Annotated[int, msgspec.Meta(ge=-12 * 60, le=14 * 60)] = 0
    # With the step "zone", this names a city's zone. It is empty for a fixed offset.
    zone: str = ""


class LeaveMatch(ButtonData, tag="leave_match"):
    """The button that takes the player out of a match."""

    match_id: Number


class TakeDown(ButtonData, tag="take_down"):
    """The button that starts taking a player's photo out of play, by asking for confirmation."""

    deal_id: Number
    # Nothing reads this field, but it is 1 on some buttons that version 1.1.0 sent.
    unused: Number = 0


class AllowPhoto(ButtonData, tag="allow_photo"):
    """The button that allows a photo to be played again after it was taken down."""

    takedown_id: Number


class Answer(ButtonData, tag="answer"):
    """The Yes or No button under an "are you sure?" question."""

    question_id: Number
    is_yes: Number


class Member(ButtonData, tag="member"):
    """The button with which an admin views, bars or unbars a member, or voids their scores."""

    user_id: Number
    verb: MemberVerb
