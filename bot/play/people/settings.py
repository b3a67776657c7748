"""Changes a chat's settings, which `choices.py` lists."""

from collections.abc import Collection
from typing import Any

from bot.play.act import Act
from bot.play.changes import GameChanged, ScoreboardChanged, SettingsChanged
from bot.play.games import turns
from bot.play.people import choices
from bot.play.refusals import AdminsOnly, InvalidRequest
from storage import jobs, queries
from storage.schema import Chat, Game


def change_setting(act: Act, name: str, choice: str) -> Chat:
    """Change one of a chat's settings, and have its boards redrawn. Only an admin may."""
    column, values = choices.SETTINGS.get(name, ("", {}))
    if choice not in values:
        raise InvalidRequest
    chat = _change(act, {column: values[choice]})
    if chat.turn_seconds != act.chat.turn_seconds:
        for game in act.tx.all(Game, chat_id=chat.id, status="playing"):
            turns.reset_clock(act.tx, game)
    return chat


def change_language(act: Act, code: str, spoken: Collection[str]) -> Chat:
    """Set a chat's language to one of the bot's languages, `spoken`. Only an admin may.

    If a player chooses the language that their Telegram is in, their private chat goes back to
    following Telegram's language.
    """
    if code not in spoken:
        raise InvalidRequest
    is_followed = not act.chat.is_group and code == act.chat.detected_language
    chat = _change(act, {"chosen_language": None if is_followed else code})
    jobs.schedule(act.tx, "menu", chat.id, act.now)
    if chat.language != act.chat.language:
        for scoreboard in queries.open_scoreboards(act.tx, chat.id, act.now):
            act.tx.emit(ScoreboardChanged(scoreboard.id))
    return chat


def _change(act: Act, columns: dict[str, Any]) -> Chat:
    if not act.is_admin():
        raise AdminsOnly
    act.tx.emit(SettingsChanged(act.chat.id))
    for game in act.tx.all(Game, chat_id=act.chat.id, status="playing"):
        act.tx.emit(GameChanged(game.id))
    return act.tx.change(act.chat, **columns)
