"""Handles the chat's side of a match, which is a series of races.

That covers the start time, joining and leaving, the announcement of each round, and the standings.
"""

from datetime import tzinfo

from markupsafe import Markup

from bot import play
from bot.base.clock import MINUTE
from bot.chat import button_data as data
from bot.chat import buttons
from bot.chat.buttons import Keyboard, button, link
from bot.chat.features import mini_app
from bot.chat.features.arguments import Words
from bot.chat.messages.content import Content, ViewContext
from bot.chat.request import BadArguments, ChatRequest
from bot.play import calendar, contest_state, rules, standings
from bot.texts import wording
from bot.texts.language import Language
from bot.texts.markup import lines, mention
from storage.schema import Contest, Entrant, Game, Player, Scoreboard

# The announcement of a round in a group mentions at most this many players.
MOST_MENTIONED = 20


def starts_at(request: ChatRequest, words: Words) -> int | None:
    """Return the start time that the arguments of /race ask for, or None if they give none."""
    say = request.say
    if "time" in words and "delay" in words:
        both = say("Give either a time of day or a delay for the start, but not both.")
        raise BadArguments(both, buttons.how_to_play(say))
    if "time" in words:
        zone = calendar.zone_of(words.get("zone", request.chat.zone), request.zone)
        return calendar.next_time(request.now, words["time"], zone)
    if "zone" in words:
        lone = say("{zone} is a time zone. Put a time before it, like 18:30.", zone=words["zone"])
        raise BadArguments(lone, buttons.pictures(say))
    if "delay" in words:
        return request.now + words["delay"] * MINUTE
    return None


def welcome(request: ChatRequest, race: Contest) -> None:
    """Tell a player that they have joined a match, and when its next round starts.

    `race` is that round.
    """
    assert race.match_id is not None
    say = request.say
    text = lines(
        say("🏁 You’re in! Your board will come here."),
        _start_line(say, rules.opening_time(race), request.zone_in(request.chat)),
    )
    request.tell("joined", text, [button(say("Leave"), data.LeaveMatch(race.match_id))])


def _start_line(say: Language, opens_at: int, zone: tzinfo) -> Markup:
    """Return the line that counts down to a round's start.

    Telegram goes on counting afterwards, so the line must read well with "an hour ago" too.
    """
    return say("Start: {when}", when=wording.when(say, opens_at, zone))


def on_leave(request: ChatRequest, press: data.LeaveMatch) -> None:
    play.leave_match(request, press.match_id)
    say = request.say
    request.tell("joined", say("You’ve left the match."), in_place=True)


def call(context: ViewContext) -> Content | None:
    """Show the message that tells a match's players that a round is starting.

    If the match has been called off, a private chat's message says that instead. One is sent to the
    match's group, and one to each entrant's private chat.
    """
    tx, say = context.tx, context.say
    race = tx.find(Contest, id=context.message.subject)
    if race is None or (scoreboard := tx.find(Scoreboard, contest_id=race.id)) is None:
        return None
    if race.is_closed:
        # A group learns this from the message with the match's final result.
        is_news = rules.is_called_off(race) and not context.chat.is_group
        return Content(say("The match has been called off.")) if is_news else None
    if rules.is_waiting(race):
        start = _start_line(say, rules.opening_time(race), context.zone_in(context.chat))
        text = lines(say("🏁 Get ready!"), start)
    else:
        text = say("🏁 Your board is ready. The clock starts when you see it.")
    joined = contest_state.entrants_taking_part(tx, race)
    if context.chat.is_group:
        return _call_in_group(context, text, scoreboard, race, joined)
    return _call_in_private(context, text, scoreboard, joined)


def _call_in_group(
    context: ViewContext, text: Markup, scoreboard: Scoreboard, race: Contest, joined: list[Entrant]
) -> Content | None:
    """Build the group message that tells a match's players that a round is about to start.

    The message mentions the players who have joined. The result is None if nobody has joined, or if
    the round has already opened.
    """
    if not (joined and rules.is_waiting(race)):
        return None
    # Entrants in the app come first, as the bot may have no other way to reach them.
    in_app = [each for each in joined if each.front_end == "app"]
    in_chat = [each for each in joined if each.front_end != "app"]
    mentioned = [*in_app, *in_chat][:MOST_MENTIONED]
    names = Markup(", ").join(
        mention(context.tx, context.say, each.player_id) for each in mentioned
    )
    return Content(lines(text, names), join_buttons(context, scoreboard, race))


def _call_in_private(
    context: ViewContext, text: Markup, scoreboard: Scoreboard, joined: list[Entrant]
) -> Content | None:
    """Build the private message that tells one player of a match that a round is starting.

    The result is None if the player has left the match, or has their board already.
    """
    tx, say, api = context.tx, context.say, context.api
    player = tx.find(Player, telegram_id=context.chat.telegram_id)
    if player is None:
        return None
    own = next((each for each in joined if each.player_id == player.id), None)
    if own is None or tx.find(Game, starter_id=player.id, contest_id=scoreboard.contest_id):
        return None
    if own.front_end == "chat":
        return Content(text, [[button(say("Leave"), data.LeaveMatch(own.match_id))]])
    app = mini_app.in_private(api, say("📱 Play in the app"), scoreboard.token, "primary")
    on_buttons = [link(say("🔢 Play on buttons"), api.deep_link(f"start={scoreboard.token}"))]
    return Content(text, [row for row in (app, on_buttons) if row])


def join_buttons(context: ViewContext, scoreboard: Scoreboard, contest: Contest) -> Keyboard:
    """Return the link buttons by which a player enters a contest.

    One leads to the player's private chat, and another to the Mini App if there is one.
    """
    say = context.say
    url = context.api.deep_link(f"start={scoreboard.token}")
    if rules.is_waiting(contest):
        app_label = say("📱 Join in the app")
        chat_label = say("🔢 Join on buttons")
        only_label = say("🙋 Join")
    else:
        app_label = say("📱 Play in the app")
        chat_label = say("🔢 Play on buttons")
        only_label = say("▶️ Play on my own board")
    if app := mini_app.by_link(context.api, app_label, scoreboard.token):
        return [app, [link(chat_label, url)]]
    return [[link(only_label, url, "primary")]]


def table(context: ViewContext, match_id: int, most: int) -> list[Markup]:
    """Return the first `most` rows of a match's standings, and a line that counts the rest."""
    say = context.say
    places = standings.of_match(context.tx, match_id)
    rows = [wording.place_row(context.tx, say, place) for place in places[:most]]
    if len(places) > most:
        rows.append(say("and {count} more", count=len(places) - most))
    return rows
