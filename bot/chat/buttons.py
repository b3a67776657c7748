"""Buttons, and the data that they carry: fields with colons between, such as game:12:tile:5:9.

Old messages keep their buttons for good, so a form that was ever sent must always be understood.
"""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal, TypeVar

from bot.play.refusals import UnknownButton
from bot.texts.language import Language
from bot.texts.markup import plain

T = TypeVar("T")
Style = Literal["primary", "success", "danger"]

_FORMS = {int: re.compile(r"[0-9]{1,18}"), str: re.compile(r"[A-Za-z0-9_]{1,32}")}


@dataclass(frozen=True)
class Button:
    label: str
    data: str | None = None
    url: str | None = None
    copy_text: str | None = None
    style: Style | None = None


Keyboard = list[list[Button]]


def button(label: str, *fields: object, style: Style | None = None) -> Button:
    return Button(plain(label), ":".join(map(str, fields)), style=style)


def link(label: str, url: str, style: Style | None = None) -> Button:
    return Button(plain(label), url=url, style=style)


def choice(label: str, is_chosen: bool, *fields: object) -> Button:
    return (
        button(f"✓ {plain(label)}", *fields, style="primary")
        if is_chosen
        else button(label, *fields)
    )


def in_rows(buttons: list[Button], across: int) -> Keyboard:
    return [buttons[start : start + across] for start in range(0, len(buttons), across)]


def scope(data: str) -> list[str]:
    """What a button is about. A true press shares this with some button on its message."""
    fields = data.split(":")
    return fields[: 2 if fields[0] == "game" else 1]


def dispatch(handlers: Mapping[str, Callable[..., T]], fields: list[str], *given: object) -> T:
    """Call the handler that the first field names, with the rest as its annotations ask."""
    handler = handlers.get(fields[0]) if fields else None
    if handler is None:
        raise UnknownButton
    types, takes_more = _parameters(handler)
    types, texts = types[len(given) :], fields[1:]
    if takes_more:
        types = types + [str] * (len(texts) - len(types))
    pairs = list(zip(types, texts, strict=False))
    if len(types) != len(texts) or not all(_FORMS[kind].fullmatch(text) for kind, text in pairs):
        raise UnknownButton
    return handler(*given, *(kind(text) for kind, text in pairs))


@cache
def _parameters(handler: Callable[..., object]) -> tuple[list[type], bool]:
    parameters = inspect.signature(handler).parameters.values()
    fixed = [each.annotation for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
    return fixed, len(fixed) < len(parameters)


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
