"""Handles the chat's side of a match, which is a series of races.

That covers the start time, joining and leaving, the announcement of each round, and the standings.
Each player has one message in their private chat, which is kept up to date with their part in the
match.
"""

from datetime import timedelta, tzinfo
from functools import partial

from markupsafe import Markup

from bot import play
from bot.base.clock import MINUTE
from bot.chat import button_data as data
from bot.chat import buttons
from bot.chat.buttons import Keyboard, button, link
from bot.chat.features import mini_app, pages
from bot.chat.features.words import Words
from bot.chat.messages.content import Content, ViewContext
from bot.chat.request import BadArguments, ChatRequest, Toast
from bot.engine import targets
from bot.play import calendar, contest_state, membership, race_state, rules, standings
from bot.play.refusals import Barred, InvalidRequest
from bot.texts import matches as match_texts
from bot.texts import wording
from bot.texts.language import Language
from bot.texts.markup import bold, dotted, lines, mention
from bot.texts.refusals import reason
from storage.schema import Contest, Entrant, Game, Match, OutboxMessage, Player, Scoreboard

# The announcement of a round in a group mentions at most this many players.
MOST_MENTIONED = 20


def starts_at(request: ChatRequest, words: Words) -> int | None:
    """Return the start time that the arguments of /race ask for, or None if they give none."""
    say = request.say
    if "time" in words and "delay" in words:
        both = say("Give either a time of day or a delay for the start, but not both.")
        raise BadArguments(both, buttons.how_to_play(say))
    if "time" in words:
        return _moment_of(request, words)
    if "weekdays" in words or "days_ahead" in words:
        lone = say(
            "Give a time of day too:\n<code>{command} friday 16:00</code>",
            command=request.command("race"),
        )
        raise BadArguments(lone, buttons.how_to_play(say))
    if "zone" in words:
        lone = say("{zone} is a time zone. Put a time before it, like 18:30.", zone=words["zone"])
        raise BadArguments(lone, buttons.pictures(say))
    if "delay" in words:
        return request.now + words["delay"] * MINUTE
    return None


def _moment_of(request: ChatRequest, words: Words) -> int:
    """Return the next moment that fits the time of day, and any day, that /race was given."""
    say, minute = request.say, words["time"]
    zone = calendar.zone_of(start_zone(request, words), request.zone)
    days = set(words.get("weekdays", ()))
    day = calendar.day_of(request.now, zone) + timedelta(words.get("days_ahead", 0))
    if "days_ahead" in words:
        days.add(day.weekday())
    if len(days) > 1 or "is_weekly" in words:
        raise BadArguments(say("A race starts once. Name one day."), buttons.how_to_play(say))
    if "days_ahead" in words and calendar.moment_of(day, minute, zone) <= request.now:
        passed = say("{time} has passed today.", time=wording.time_in(minute, str(zone)))
        raise BadArguments(passed, buttons.how_to_play(say))
    return calendar.next_time(request.now, minute, zone, days or calendar.EVERY_DAY)


def start_zone(request: ChatRequest, words: Words) -> str | None:
    """Return the name of the zone of the time that /race was given, or None if it got no time."""
    if "time" not in words:
        return None
    return words.get("zone") or request.chat.zone or str(request.zone)


def start_as_given(context: ViewContext, race: Contest) -> Markup | None:
    """Return the line that repeats the time, the zone and any later day of a match's start.

    Telegram shows the start only as a countdown, in which a mistake is hard to see. The result is
    None if the match has begun, or was not set for a time of day.
    """
    match = context.tx.find(Match, id=race.match_id)
    if match is None or match.zone is None or race.round > 1 or not rules.is_waiting(race):
        return None
    opens_at, zone = rules.opening_time(race), calendar.zone_of(match.zone, context.zone)
    time = wording.time_in(calendar.minute_of(opens_at, zone), match.zone)
    day = calendar.day_of(opens_at, zone)
    is_today = day == calendar.day_of(context.now, zone)
    shown = context.say.apart(time), None if is_today else wording.full_day(context.say, day)
    return Markup("🕒 {}").format(dotted(*shown))


def _start_line(say: Language, opens_at: int, zone: tzinfo) -> Markup:
    """Return the line that counts down to a round's start.

    Telegram goes on counting afterwards, so the line must read well with "an hour ago" too.
    """
    return say("Start: {when}", when=wording.when(say, opens_at, zone))


def on_leave(request: ChatRequest, press: data.LeaveMatch) -> Toast:
    """Handle the Leave button by taking the player out of a match."""
    play.leave_match(request, press.match_id)
    pressed_id = request.message.message_id if request.message else None
    if not request.tx.find(OutboxMessage, chat_id=request.chat.id, telegram_id=pressed_id):
        # Edit the pressed message here, since it is not in the outbox and won't be redrawn.
        request.tell("left", match_texts.left(request.say), in_place=True)
    return Toast(match_texts.left(request.say_to_player))


def entrant(context: ViewContext) -> Content:
    """Show a player what their part in a match is, such as that they are in it or have left it.

    Once the match has ended, the message gives the result.
    """
    tx, say = context.tx, context.say
    match = tx.find(Match, id=context.message.args["match"])
    race = tx.find(Contest, match_id=match.id) if match else None
    scoreboard = tx.find(Scoreboard, contest_id=race.id) if race else None
    if not (match and race and scoreboard):
        # The match is gone, as happens when its starter's private chat is deleted.
        return Content(match_texts.called_off(say), is_over=True)
    if (own := tx.find(Entrant, id=context.message.subject)) is None:
        # The entrant's row is gone, as happens when the player deletes their data.
        return Content(match_texts.left(say), is_over=True)
    leave = [[button(say("Leave"), data.LeaveMatch(match.id))]]
    join = [] if race.is_closed else join_buttons(context, scoreboard, race)
    if membership.is_barred(tx, context.chat.telegram_id, scoreboard.chat_id):
        return Content(reason(say, Barred()), is_over=True)
    match race_state.part_of(own, race):
        case "waiting":
            if match.was_called and race.round == 1:
                heading = say("🏁 Get ready!")
            elif own.front_end == "chat":
                heading = say("🏁 You’re in! Your board will come here.")
            else:
                heading = say("🏁 You’re in!")
            start = _start_line(say, rules.opening_time(race), context.zone_in(context.chat))
            ways_in = _ways_in(context, scoreboard) if own.front_end == "app" else []
            return Content(lines(heading, start), [*ways_in, *leave])
        case "playing":
            round_ = wording.round_name(say, race, match) if match.rounds > 1 else None
            return Content(dotted(say("🏁 You’re in!"), round_), leave)
        case "dropped":
            return Content(match_texts.dropped(say), join)
        case "left":
            return Content(match_texts.left(say), join)
        case "over":
            app = mini_app.way_in(context.api, context.chat, say)
            return Content(result(context, race, match).text, [app], is_over=True)


def result(context: ViewContext, last_round: Contest, match: Match) -> Content:
    """Say how a match has ended. If it was played, add a page of its standings, and arrows."""
    say = context.say
    ending = match_texts.ending(say, last_round, match)
    if race_state.was_never_played(last_round):
        return Content(ending)
    page, rows = table(context, match.id, pages.MOST_ROWS, context.message.args.get("start", 0))
    text = lines(bold(ending), "", *(rows or [say("Nobody finished.")]))
    scoreboard = context.tx.find(Scoreboard, contest_id=last_round.id)
    whole = (
        mini_app.whole_table(context, targets.StandingsTarget(scoreboard.token))
        if scoreboard
        else []
    )
    return Content(text, page.keyboard(partial(data.PodiumPage, last_round.id), whole))


def on_page(request: ChatRequest, press: data.PodiumPage) -> None:
    if request.tx.find(Scoreboard, contest_id=press.race_id, chat_id=request.chat.id) is None:
        raise InvalidRequest
    request.post("podium", press.race_id, start=press.start, in_place=True)


def call(context: ViewContext) -> Content | None:
    """Show the message that calls a match's players to a round.

    The match's group is called shortly before the first round. A player who waits in the app is
    called in their private chat, to each round that opens without them.
    """
    tx = context.tx
    race = tx.find(Contest, id=context.message.subject, is_closed=False)
    if race is None or (scoreboard := tx.find(Scoreboard, contest_id=race.id)) is None:
        return None
    if context.chat.is_group:
        return _call_in_group(context, scoreboard, race)
    return _call_in_private(context, scoreboard, race)


def _call_in_group(context: ViewContext, scoreboard: Scoreboard, race: Contest) -> Content | None:
    """Build the group message that tells a match's players that a round is about to start.

    The message mentions the players who have joined. The result is None if nobody has joined, or if
    the round has already opened.
    """
    say = context.say
    joined = contest_state.entrants_taking_part(context.tx, race)
    if not (joined and rules.is_waiting(race)):
        return None
    # Entrants in the app come first, as the bot may have no other way to reach them.
    in_app = [each for each in joined if each.front_end == "app"]
    in_chat = [each for each in joined if each.front_end != "app"]
    mentioned = [*in_app, *in_chat][:MOST_MENTIONED]
    names = Markup(", ").join(mention(context.tx, say, each.player_id) for each in mentioned)
    start = _start_line(say, rules.opening_time(race), context.zone_in(context.chat))
    text = lines(say("🏁 Get ready!"), start, names)
    return Content(text, join_buttons(context, scoreboard, race))


def _call_in_private(context: ViewContext, scoreboard: Scoreboard, race: Contest) -> Content | None:
    """Build the private message that tells one player of a match that a round has opened.

    The result is None if the player has left the match, or has their board already.
    """
    tx, say = context.tx, context.say
    player = tx.find(Player, telegram_id=context.chat.telegram_id)
    if not (player and rules.has_opened(race) and race_state.is_taking_part(tx, race, player.id)):
        return None
    if tx.find(Game, starter_id=player.id, contest_id=race.id):
        return None
    text = say("🏁 Your board is ready. The clock starts when you see it.")
    return Content(text, _ways_in(context, scoreboard))


def _ways_in(context: ViewContext, scoreboard: Scoreboard) -> Keyboard:
    """Return the buttons that take a player from their private chat to a round of their match."""
    say, api = context.say, context.api
    app = mini_app.in_private(api, say("📱 Play in the app"), scoreboard.token, "primary")
    on_buttons = [link(say("🔢 Play on buttons"), api.deep_link(f"start={scoreboard.token}"))]
    return [app, on_buttons]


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
    if app := mini_app.by_link(context.api, app_label, scoreboard.token, "primary"):
        return [app, [link(chat_label, url)]]
    return [[link(only_label, url, "primary")]]


def table(
    context: ViewContext, match_id: int, size: int, start: int = 0
) -> tuple[pages.Page, list[Markup]]:
    """Return a page of a match's standings and its lines. A last line counts any later rows."""
    say = context.say
    places = standings.of_match(context.tx, match_id)
    page = pages.of_places(context, places, start, pages.requester_of(context), size)
    rest = page.count_rest(len(places))
    return page, [*page.lines(), *([say("and {count} more", count=rest)] if rest else [])]
