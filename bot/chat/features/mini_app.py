"""The buttons and links that lead from the chat into the Mini App.

Each names a target, which is the screen for the app to open (see bot/engine/targets.py). A button
comes as a list, which is empty if the bot has no APP_URL.
"""

from bot import play
from bot.chat import button_data as data
from bot.chat.botapi.client import Api
from bot.chat.buttons import Button, Style, button, link
from bot.chat.features.board.keyboard import LARGEST_FULL_GRID
from bot.chat.messages.content import ViewContext
from bot.chat.request import ChatRequest, Toast
from bot.engine import targets
from bot.play import contest_state, rules
from bot.play.refusals import DeadLink
from bot.texts.language import Language
from bot.texts.markup import plain
from storage.schema import Chat, Contest, Game

# A /start link that leads into the app has this before its target.
APP_MARK = "app_"


def in_private(api: Api, label: str, target: str, style: Style | None = None) -> list[Button]:
    """Return a button that opens the Mini App directly, for use in a private chat.

    Telegram allows this kind of button nowhere else. An empty `target` opens the player's current
    game, or else the app's home.
    """
    if not api.app_url:
        return []
    url = f"{api.app_url}?open={target}" if target else api.app_url
    return [Button(plain(label), web_app=url, style=style)]


def by_link(api: Api, label: str, target: str, style: Style | None = None) -> list[Button]:
    """Return a link button that leads to the Mini App.

    Unlike a button that opens the app directly, it works in any chat and when forwarded. A link can
    open only the bot's main app. If it has none, the link leads to the private chat, where `offer`
    answers with a button.
    """
    if not api.app_url:
        return []
    query = f"startapp={target}" if api.has_main_app() else f"start={APP_MARK}{target}"
    return [link(label, api.deep_link(query), style)]


def way_in(
    api: Api, chat: Chat, say: Language, target: targets.Target = targets.HOME
) -> list[Button]:
    """Return the plain button that opens the Mini App on a screen of the reader's own."""
    make = by_link if chat.is_group else in_private
    return make(api, say("📱 Open the app"), targets.write(target))


def whole_table(context: ViewContext, target: targets.TableTarget) -> list[Button]:
    """Return the link that opens a group's or a contest's table in the Mini App."""
    say = context.say
    return by_link(context.api, say("📱 Full table"), targets.write(target))


def under_board(api: Api, chat: Chat, label: str, game: Game) -> list[Button]:
    """Return the button that goes under a board and opens its game in the Mini App.

    The kind of button depends on what Telegram allows in this chat.
    """
    target = targets.write(targets.GameTarget(game.id))
    if not (api.app_url and chat.is_group):
        return in_private(api, label, target)
    # A card's board never gets a direct link. Telegram can't be asked who is in a venue, so only a
    # button press proves that someone can see the board.
    if api.has_main_app() and not chat.is_venue:
        return [link(label, api.deep_link(f"startapp={target}"))]
    return by_press(api, label, game)


def by_press(api: Api, label: str, game: Game) -> list[Button]:
    """Return an app button that is not a link, so that a press proves who can see the board."""
    return [button(label, data.OpenApp(game.id))] if api.app_url else []


def label_under(say: Language, size: int, is_crowded: bool = False) -> str:
    """Return the label of the app's button under a board, or just its icon if space is tight."""
    return say("📱 App") if size <= LARGEST_FULL_GRID and not is_crowded else "📱"


def on_open(request: ChatRequest, game: Game, press: data.OpenApp) -> Toast:
    """Handle the App button under a group's board by opening the player's private chat with the
    bot.

    There the bot offers a button that opens the game in the Mini App. The button is no plain link,
    because a press proves that the player is in the group.
    """
    target = targets.write(targets.GameTarget(game.id))
    return Toast(url=request.api.deep_link(f"start={APP_MARK}{target}"))


def offer(request: ChatRequest, target: str) -> None:
    """Reply to a /start link with a button that opens the Mini App on the screen named `target`.

    The app itself checks who may see that screen.
    """
    say, api = request.say, request.api
    parsed = targets.parse(target)
    if not (api.app_url and parsed):
        raise DeadLink
    label, rest = say("📱 Play in the app"), []
    if isinstance(parsed, targets.ScoreboardTarget):
        # Record the link now, so that the app can offer the contest anyway if Telegram ignores the
        # button's address and brings back a page that is already open.
        play.note_link(request, parsed.token)
        scoreboard = contest_state.scoreboard_of(request.tx, parsed.token)
        if scoreboard and rules.is_waiting(request.tx.get(Contest, scoreboard.contest_id)):
            text = say("To join the match, choose where you’ll play.")
        else:
            text = say("Your board is ready. The clock starts when you see it.")
        rest = [[link(say("🔢 Play on buttons"), api.deep_link(f"start={target}"))]]
    elif isinstance(parsed, targets.GameTarget):
        text = say("The shared board is ready.")
    else:
        text, label = say("The app is ready."), say("📱 Open the app")
    request.tell("app", text, in_private(api, label, target, "primary"), *rest)
