"""The types of buttons and keyboards, and the buttons that several features share."""

from dataclasses import dataclass
from typing import Literal

from bot.chat import button_data as data
from bot.pictures.formats import BadPicture
from bot.play import refusals as no
from bot.puzzle.typed import BadMove
from bot.texts.language import Language
from bot.texts.markup import plain
from storage.schema import Game

Style = Literal["primary", "success", "danger"]


@dataclass(frozen=True)
class Button:
    """A button under a message: its label, and what pressing it does."""

    label: str
    # Exactly one of the next five is set. A press sends `data` to the bot, opens `url`, copies
    # `copy_text` to the clipboard, opens the Mini App at the address `web_app`, or lets the player
    # pick a chat and types `query` there as an inline query.
    data: str | None = None
    url: str | None = None
    copy_text: str | None = None
    web_app: str | None = None
    query: str | None = None
    style: Style | None = None


# A row may be empty, as when its button needs the Mini App. Such a row is not sent.
Keyboard = list[list[Button]]


def button(label: str, press: data.ButtonData, style: Style | None = None) -> Button:
    """Return a button that sends the data in `press` to the bot when it is pressed."""
    return Button(plain(label), str(press), style=style)


def link(label: str, url: str, style: Style | None = None) -> Button:
    """Return a button that opens a URL."""
    return Button(plain(label), url=url, style=style)


def pick_chat(label: str, query: str, style: Style | None = None) -> Button:
    """Return a button that lets the player pick a chat, and types an inline query there."""
    return Button(plain(label), query=query, style=style)


def choice(label: str, is_chosen: bool, press: data.ButtonData) -> Button:
    """Return a button for one of several options, which is ticked if it is the chosen one."""
    return button(f"✓ {plain(label)}", press, "primary") if is_chosen else button(label, press)


def in_rows(buttons: list[Button], across: int) -> Keyboard:
    """Lay buttons out in rows of `across`. The last row may be shorter."""
    return [buttons[start : start + across] for start in range(0, len(buttons), across)]


def new_game(say: Language) -> Button:
    return button(say("🧩 New game"), data.Play("usual"), style="primary")


def easy_game(say: Language) -> Button:
    return button(say("▶️ Play an easy one"), data.Play("easy"), style="primary")


def show_board(say: Language, game: Game | None = None) -> Button:
    """Return the button that posts a game's board again. With no game, it acts as /board."""
    return button(say("👇 Show the board"), data.Show(game.id) if game else data.Run("board"))


def own_photo(say: Language) -> Button:
    return button(say("📷 Own photo"), data.AskPhoto())


def pictures(say: Language) -> Button:
    return button(say("🖼 Pictures"), data.Run("pictures"))


def race(say: Language) -> Button:
    return button(say("🏁 Race"), data.Run("race"))


def end_race(say: Language, race_id: int) -> Button:
    return button(say("End the race"), data.EndRace(race_id))


def end_match(say: Language, race_id: int) -> Button:
    return button(say("End the match"), data.EndRace(race_id))


def daily(say: Language) -> Button:
    return button(say("📅 Daily"), data.Run("daily"))


def send_puzzle(say: Language) -> Button:
    return button(say("📨 Send a puzzle"), data.Run("send"))


def how_to_play(say: Language) -> Button:
    return button(say("❓ How to play"), data.Run("help"))


def allow_photo(say: Language, takedown_id: int) -> Button:
    return button(say("Allow this photo again"), data.AllowPhoto(takedown_id))


def after_refusal(say: Language, refusal: Exception, game: Game | None) -> Keyboard:
    """Return the buttons that offer a player something else to do after a refusal.

    `game` is the game that a "Show the board" button should lead to, if there is one.
    """
    match refusal:
        case no.RaceRunning(race_id):
            return [[show_board(say)], [end_race(say, race_id)]]
        case no.MatchRunning(race_id):
            return [[show_board(say)], [end_match(say, race_id)]]
        case no.NotYourRace():
            return [[show_board(say)]]
        case no.NotYourGame() | no.NotInContests() | BadMove():
            return [[show_board(say, game)]]
        case no.OverBudget("typed") | no.GameTooLong():
            return [[show_board(say)]]
        case no.NoGame() | no.NeedsGroup():
            return [[new_game(say)]]
        case no.TooManyCards():
            return [[send_puzzle(say)]]
        case no.NoRace() | no.NoMatch():
            return [[race(say)]]
        case no.DeadLink() | no.ContestOver() | no.CardWithdrawn():
            return [[new_game(say), daily(say)]]
        case no.PhotosOff() | no.OverBudget("photos" | "files") | BadPicture():
            return [[pictures(say)]]
        case no.TakenDown(takedown_id):
            return [[pictures(say)], [allow_photo(say, takedown_id)]]
        case no.PictureGone() | no.NameTaken() | no.TooManyPictures():
            return [[pictures(say)]]
        case no.LinkNotEnough() | no.NoMember():
            return []
        case no.Barred() | no.NotYourself() | no.NoPhoto() | no.NotYourPhoto():
            return []
        case _:
            return [[how_to_play(say)]]
