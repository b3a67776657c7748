"""The ways from the chat into the Mini App. With no APP_URL there are none.

Each names a target for the app to open: see bot/engine/targets.py.
"""

from bot.chat import button_data as data
from bot.chat.botapi.client import Api
from bot.chat.buttons import Button, Style, button, link
from bot.chat.request import ChatRequest, Toast
from bot.engine import targets
from bot.play import contest_state, rules
from bot.play.refusals import DeadLink
from bot.texts.markup import plain
from storage.schema import Chat, Contest, Game

APP_MARK = "app_"  # in a /start link, before a target


def in_private(api: Api, label: str, target: str, style: Style | None = None) -> list[Button]:
    """Telegram refuses this kind of button in a group."""
    url = f"{api.app_url}?open={target}" if target else api.app_url
    return [Button(plain(label), web_app=url, style=style)] if api.app_url else []


def by_link(api: Api, label: str, target: str) -> list[Button]:
    """It works in any chat, and when forwarded."""
    query = f"startapp={target}" if api.bot.has_main_web_app else f"start={APP_MARK}{target}"
    return [link(label, api.deep_link(query), "primary")] if api.app_url else []


def under_board(api: Api, chat: Chat, label: str, game: Game) -> list[Button]:
    target = targets.write(targets.GameTarget(game.id))
    if not (api.app_url and chat.is_group):
        return in_private(api, label, target)
    if api.bot.has_main_web_app:
        return [link(label, api.deep_link(f"startapp={target}"))]
    return [button(label, data.OpenApp(game.id))]


def on_open(request: ChatRequest, game: Game, press: data.OpenApp) -> Toast:
    """The press has shown that its player is in the group, which a mere link would not."""
    target = targets.write(targets.GameTarget(game.id))
    return Toast(url=request.api.deep_link(f"start={APP_MARK}{target}"))


def offer(request: ChatRequest, target: str) -> None:
    """Answer a /start link. The app itself checks who may see the target."""
    say, api = request.say, request.api
    parsed = targets.parse(target)
    if not (api.app_url and isinstance(parsed, targets.GameTarget | targets.ScoreboardTarget)):
        raise DeadLink
    if isinstance(parsed, targets.ScoreboardTarget):
        scoreboard = contest_state.scoreboard_of(request.tx, parsed.token)
        if scoreboard and rules.is_waiting(request.tx.get(Contest, scoreboard.contest_id)):
            text = say("Choose where to play, and you’re in the match.")
        else:
            text = say("Your board is ready. The clock starts when you see it.")
        rest = [[link(say("🔢 Play on buttons"), api.deep_link(f"start={target}"))]]
    else:
        text, rest = say("The group’s board is ready."), []
    request.tell("app", text, in_private(api, say("📱 Play in the app"), target, "primary"), *rest)
