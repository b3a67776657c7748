"""Buttons that lead on from anywhere."""

from bot.chat.buttons import Button, button
from bot.chat.language import Language


def new_game(say: Language) -> Button:
    return button(say("🧩 New game"), "play", "usual", style="primary")


def show_board(say: Language) -> Button:
    return button(say("👇 Show the board"), "run", "board")


def pictures(say: Language) -> Button:
    return button(say("🖼 Pictures"), "run", "pictures")


def race(say: Language) -> Button:
    return button(say("🏁 Race"), "run", "race")


def end_race(say: Language, race_id: int) -> Button:
    return button(say("End the race"), "end_race", race_id)


def daily(say: Language) -> Button:
    return button(say("📅 Daily"), "run", "daily")


def how_to_play(say: Language) -> Button:
    return button(say("❓ How to play"), "run", "help")
