"""Handles /start and /help, greets a new group, and answers messages that the bot can't read."""

from markupsafe import Markup

from bot import play
from bot.chat import button_data as data
from bot.chat import buttons
from bot.chat.botapi.client import SEND_LINK, SUPERGROUP_BASE, Api
from bot.chat.buttons import button, link
from bot.chat.features import daily_post, method, mini_app
from bot.chat.features.cards import sending
from bot.chat.features.contests import on_daily
from bot.chat.features.words import Words
from bot.chat.messages.content import notice_args
from bot.chat.request import ChatRequest
from bot.play import state
from bot.play.act import Context
from bot.texts import wording
from bot.texts.language import language
from bot.texts.markup import bold, lines
from storage import outbox
from storage.schema import Chat, Game

# Greetings that wait to be sent have this subject, and so merge into one.
_GREETING = 1


def on_start(request: ChatRequest, words: Words) -> None:
    """Handle /start by greeting the chat, or by opening what the user's deep link points to.

    A link leads to the daily puzzle, the app, a card, a challenge or a contest.
    """
    parameter = words.get("link", "")
    if request.chat.is_group:
        greet(request, request.api, request.chat, request.topic, request.player_id)
    elif parameter == "daily":
        on_daily(request, {})
    elif parameter.startswith(mini_app.APP_MARK):
        mini_app.offer(request, parameter.removeprefix(mini_app.APP_MARK))
    elif parameter == SEND_LINK:
        sending.on_send(request, {})
    elif play.is_card_link(parameter):
        sending.follow_link(request, parameter)
    elif parameter.startswith(play.CHALLENGE_MARK):
        request.show_board(play.accept_challenge(request, parameter))
    elif parameter.startswith(play.LINK_MARK):
        found = play.follow_link(request, parameter)
        if isinstance(found, Game):
            request.show_board(found)
    else:
        _greet_player(request)


def _greet_player(request: ChatRequest) -> None:
    """Post the bot's greeting in a private chat, with buttons to start playing."""
    say = request.say
    request.tell(
        "start",
        say(
            "🧩 I shuffle a picture, and you slide it back together."
            " Or send me a photo of your own!"
        ),
        [buttons.easy_game(say)],
        mini_app.in_private(request.api, say("📱 Play in the app"), ""),
        [buttons.pictures(say), buttons.daily(say)],
        [buttons.send_puzzle(say)],
        daily_post.offer(say, request.chat),
        [
            buttons.how_to_play(say),
            link(say("👥 Add to group"), request.api.deep_link("startgroup=hello")),
        ],
    )


def greet(
    context: Context, api: Api, group: Chat, topic: int = 0, player_id: int | None = None
) -> None:
    """Post the bot's greeting in a group, with buttons to start playing.

    In a basic group, Telegram doesn't tell the bot what a command replies to. So there the greeting
    offers a button for photos, and doesn't suggest replying to one. `player_id` is the requester,
    if there is one. If many replies to that player are waiting, other people's are sent first.
    """
    say, is_basic_group = language(group.language), group.telegram_id > SUPERGROUP_BASE
    by_reply = say(
        "To scramble a photo, reply to it with {newgame}", newgame=api.command(group, "newgame")
    )
    text = lines(
        say("🧩 Hello! I shuffle a picture, and you all slide it back together."),
        say("To scramble a photo, tap 📷.") if is_basic_group else by_reply,
    )
    keyboard = [
        [button(say("▶️ Play together"), data.Play("usual"), style="primary")],
        [buttons.race(say), buttons.daily(say)],
        [buttons.own_photo(say)] if is_basic_group else [],
        daily_post.offer(say, group),
    ]
    args = notice_args(text, keyboard, stays=True)
    outbox.reply(
        context.tx,
        group.id,
        topic,
        "notice",
        context.now,
        subject=_GREETING,
        args=args,
        player_id=player_id,
    )


def on_unknown_message(request: ChatRequest) -> None:
    """Reply with a tip on what to do next, when the bot can't understand a private message.

    That is any message other than a command, moves or a photo.
    """
    say = request.say
    if game := state.last_touched(request):
        typing = say("Tap the buttons under the board, or type moves like <code>9 8 5</code>.")
        text = say("Tap the buttons under the board.") if game.contest_id else typing
        first = buttons.show_board(say, game)
    else:
        text = say("Start a game, or send me a photo to scramble.")
        first = buttons.new_game(say)
    request.tell("pointer", text, [first], [buttons.how_to_play(say)])


def on_help(request: ChatRequest, _: Words) -> None:
    _show_rules(request, in_place=False)


def on_help_page(request: ChatRequest, press: data.Help) -> None:
    if press.page == "method":
        request.limit_posts(press)
        method.show(request)
    else:
        _show_rules(request, in_place=True)


def _show_rules(request: ChatRequest, in_place: bool) -> None:
    say = request.say
    row = [buttons.new_game(say), button(say("🎓 How to solve"), data.Help("method"))]
    app = mini_app.way_in(request.api, request.chat, say)
    send = [] if request.chat.is_group else [buttons.send_puzzle(say)]
    request.tell("help", _rules(request), row, [*send, *app], in_place=in_place)


def _rules(request: ChatRequest) -> Markup:
    """Return the text of /help, which says how to play in this kind of chat."""
    say = request.say
    newgame = request.command("newgame")
    in_private = say(
        "You can also type moves: tiles like <code>9 8 5</code>, or directions like"
        " <code>DRD</code> (down, right, down). To play on your own photo, send it to me."
    )
    in_groups = lines(
        say(
            "To take turns:\n<code>{newgame} {turns}</code>",
            newgame=newgame,
            turns=wording.synonyms(say, wording.TURNS_WORDS)[0],
        ),
        say("To set up a match:\n<code>{race} 3 rounds 18:00</code>", race=request.command("race")),
    )
    return lines(
        bold(say("❓ How to play")),
        say(
            "Put the tiles back in order. Tap a tile in the gap’s row or column to slide it,"
            " or an arrow to send a tile that way."
        ),
        "",
        say(
            "The gap starts in the <b>pocket</b>, an extra cell under the bottom right corner."
            " Begin by sliding the corner tile down into it. When the rest are in order, slide it"
            " back up to win."
        ),
        "",
        say("<b>Par</b> is how many moves my own solution takes."),
        say("↩️ undo · 💡 hint · ⋯ more"),
        say("📱 opens the app, where you touch the picture.") if request.api.app_url else None,
        "",
        say(
            "Choose a size and level:\n<code>{newgame} 4 {level}</code>",
            newgame=newgame,
            level=wording.level_name(say, "hard"),
        ),
        in_groups if request.chat.is_group else in_private,
    )
