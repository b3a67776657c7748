"""What a match adds to a race: its time, joining, the call, and the running standings."""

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
from bot.play import calendar, rules, standings
from bot.texts import wording
from bot.texts.language import Language
from bot.texts.markup import lines, mention
from storage.schema import Contest, Entrant, Game, Player, Scoreboard

MOST_MENTIONED = 20


def starts_at(request: ChatRequest, words: Words) -> int | None:
    say = request.say
    if "time" in words and "delay" in words:
        raise BadArguments(say("Give one time for the start."), buttons.how_to_play(say))
    if "time" in words:
        zone = calendar.zone_of(words.get("zone", request.chat.zone), request.zone)
        return calendar.next_time(request.now, words["time"], zone)
    if "zone" in words:
        lone = say("{zone} is a time zone. Put a time before it, like 18:30.", zone=words["zone"])
        raise BadArguments(lone, buttons.pictures(say))
    return request.now + words["delay"] * MINUTE if "delay" in words else None


def welcome(request: ChatRequest, race: Contest) -> None:
    say, zone = request.say, request.zone_in(request.chat)
    welcomed = say("🏁 You’re in! Your board will come here.")
    request.tell(
        "joined",
        lines(welcomed, _start_line(say, rules.opening_time(race), zone)),
        [button(say("Leave"), data.LeaveMatch(race.match_id or 0))],
    )


def _start_line(say: Language, opens_at: int, zone: tzinfo) -> Markup:
    """Telegram goes on counting, so it must read well with "an hour ago" too."""
    return say("Start: {when}", when=wording.when(say, opens_at, zone))


def on_leave(request: ChatRequest, press: data.LeaveMatch) -> None:
    play.leave_match(request, press.match_id)
    say = request.say
    request.tell("joined", say("You’ve left the match."), in_place=True)


def call(context: ViewContext) -> Content | None:
    """In the group, and in the private chat of each who has joined."""
    tx, say, api = context.tx, context.say, context.api
    race = tx.find(Contest, id=context.message.subject)
    if race is None or (scoreboard := tx.find(Scoreboard, contest_id=race.id)) is None:
        return None
    if race.is_closed:
        is_news = rules.is_called_off(race) and not context.chat.is_group
        return Content(say("The match has been called off.")) if is_news else None
    zone = context.zone_in(context.chat)
    text = (
        lines(say("🏁 Get ready!"), _start_line(say, rules.opening_time(race), zone))
        if rules.is_waiting(race)
        else say("🏁 Your board is ready. The clock starts when you see it.")
    )
    joined = [each for each in tx.all(Entrant, match_id=race.match_id) if each.is_taking_part]
    if context.chat.is_group:
        # Those in the app come first, as we may have no other way to reach them.
        joined.sort(key=lambda entrant: entrant.front_end != "app")
        names = [mention(tx, say, each.player_id) for each in joined[:MOST_MENTIONED]]
        text = lines(text, Markup(", ").join(names))
        return (
            Content(text, join_buttons(context, scoreboard, race))
            if joined and rules.is_waiting(race)
            else None
        )
    player = tx.find(Player, telegram_id=context.chat.telegram_id)
    own = next((each for each in joined if player and each.player_id == player.id), None)
    if own is None or tx.find(Game, starter_id=own.player_id, contest_id=race.id):
        return None
    if own.front_end == "chat":
        return Content(text, [[button(say("Leave"), data.LeaveMatch(own.match_id))]])
    app = mini_app.in_private(api, say("📱 Play in the app"), scoreboard.token, "primary")
    on_buttons = [link(say("🔢 Play on buttons"), api.deep_link(f"start={scoreboard.token}"))]
    return Content(text, [row for row in (app, on_buttons) if row])


def join_buttons(context: ViewContext, scoreboard: Scoreboard, contest: Contest) -> Keyboard:
    say, url = context.say, context.api.deep_link(f"start={scoreboard.token}")
    if rules.is_waiting(contest):
        labels = say("📱 Join in the app"), say("🔢 Join on buttons"), say("🙋 Join")
    else:
        labels = say("📱 Play in the app"), say("🔢 Play on buttons"), say("▶️ Play on my own board")
    if app := mini_app.by_link(context.api, labels[0], scoreboard.token):
        return [app, [link(labels[1], url)]]
    return [[link(labels[2], url, "primary")]]


def table(context: ViewContext, match_id: int, most: int) -> list[Markup]:
    say, places = context.say, standings.of_match(context.tx, match_id)
    rows = [wording.place_row(context.tx, say, place) for place in places[:most]]
    return rows + [say("and {count} more", count=len(places) - most)] * (len(places) > most)
