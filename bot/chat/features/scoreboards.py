"""Shows the scoreboard of a race or the daily puzzle, and the final result of a race or a match.

A scoreboard shows the finished picture and the standings. It never shows the shuffled board, which
a player must not see before their clock starts.
"""

from dataclasses import replace
from datetime import timedelta
from functools import partial

from markupsafe import Markup
from telegram.constants import MessageLimit

from bot.base.clock import MINUTE
from bot.chat import button_data as data
from bot.chat import buttons
from bot.chat.buttons import Button, Keyboard, button
from bot.chat.features import contest_tables, daily_post, matches, mini_app, pages
from bot.chat.messages.content import Content, ViewContext
from bot.chat.messages.follow import post_scoreboard
from bot.chat.request import ChatRequest
from bot.engine import targets
from bot.play import calendar, contest_state, race_state, rules, sources
from bot.play.refusals import ContestOver
from bot.texts import matches as match_texts
from bot.texts import wording
from bot.texts.language import Language
from bot.texts.markup import bold, dotted, lines, shown_length
from storage import outbox
from storage.schema import Contest, Deal, Match, OutboxMessage, Scoreboard

# A match's table is shorter when it stands under the table of a round that is being played.
MOST_MATCH_ROWS = 5
# A scheduled post of the daily puzzle names this many of the previous day's best players.
MOST_OF_YESTERDAY = 3
# A scoreboard that has no more than this many messages below it is still easy to get to.
NEAR_MESSAGES = 20
# No new pointer is posted while the last one is newer than POINTER_LIFE and has at most
# ON_SCREEN_MESSAGES messages below it, since it is still on everyone's screen.
POINTER_LIFE = MINUTE
ON_SCREEN_MESSAGES = 4
# A scoreboard turns back to its first page after this long, since the whole chat shares it.
PAGE_LIFE = MINUTE


def move_down(request: ChatRequest, row: Scoreboard) -> None:
    """Post a scoreboard at the bottom of the chat, with the actor's own place on it."""
    posted = post_scoreboard(request.tx, row, request.now)
    request.tx.change(posted, player_id=request.player_id)


def point_to(request: ChatRequest, row: Scoreboard) -> None:
    """Post a pointer to a scoreboard, and edit the scoreboard to show the actor's own place.

    No pointer is posted if a recent one is still on screen. If the scoreboard is not in the chat
    yet, it is posted instead of a pointer.
    """
    tx = request.tx
    posted = tx.find(OutboxMessage, kind="card", subject=row.id)
    if posted is None or not posted.is_sent:
        move_down(request, row)
        return
    tx.change(posted, player_id=request.player_id)
    # The edit also finds out whether someone has deleted the scoreboard, which is then posted anew.
    outbox.mark_stale(tx, "card", row.id, request.now)
    last = tx.find(OutboxMessage, kind="pointer", subject=row.id)
    is_fresh = last is not None and request.now < last.painted_at + POINTER_LIFE
    if not (is_fresh and _is_within(request, last, ON_SCREEN_MESSAGES)):
        line = outbox.post_at_bottom(tx, row.chat_id, row.topic, "pointer", row.id, request.now)
        tx.change(line, player_id=request.player_id)


def _is_within(request: ChatRequest, posted: OutboxMessage | None, messages: int) -> bool:
    """Tell whether one of the bot's posts is at most `messages` messages above the request.

    Telegram numbers a supergroup's messages in order. Elsewhere it skips numbers, so a post may
    seem further away than it is.
    """
    if not (posted and posted.telegram_id and request.message):
        return False
    return request.message.message_id <= posted.telegram_id + messages


def show(request: ChatRequest, row: Scoreboard) -> None:
    """Point to a scoreboard if it is pinned or is still near the request, or else move it down."""
    posted = request.tx.find(OutboxMessage, kind="card", subject=row.id)
    is_pinned = posted is not None and posted.telegram_id == request.chat.pinned_id
    if is_pinned or _is_within(request, posted, NEAR_MESSAGES):
        point_to(request, row)
    else:
        move_down(request, row)


def on_page(request: ChatRequest, press: data.ScoreboardPage) -> None:
    tx, row_id = request.tx, press.scoreboard_id
    posted = tx.lock(OutboxMessage, kind="card", subject=row_id, chat_id=request.chat.id)
    if posted is None:
        raise ContestOver
    args = posted.args | {"start": press.start, "turned_at": request.now}
    tx.change(posted, args=args, player_id=request.player_id)
    outbox.mark_stale(tx, "card", row_id, request.now)


def pointer(context: ViewContext) -> Content | None:
    """Show the line that quotes a scoreboard, with the same buttons for joining its contest."""
    tx, say = context.tx, context.say
    row = tx.find(Scoreboard, id=context.message.subject)
    posted = tx.find(OutboxMessage, kind="card", subject=context.message.subject)
    if row is None or posted is None:
        return None
    contest = tx.get(Contest, row.contest_id)
    match rules.kind_of(contest):
        case "daily":
            text = say("👆 Here’s today’s puzzle.")
        case "race" | "sent":
            text = say("👆 Here’s the race.")
    if not rules.takes_players(contest, context.now):
        return Content(_heading(context, contest, tx.get(Deal, contest.deal_id)), is_over=True)
    keyboard = matches.join_buttons(context, row, contest)
    # If the chat doesn't tidy a daily's pointer away, redraw it when the daily stops taking
    # players. That removes its buttons, which would only give refusals from then on.
    lasts = None if context.chat.is_tidy else _phase_left(context, contest) or None
    return Content(text, keyboard, lasts=lasts, is_over=True, reply_to=posted.telegram_id)


def scoreboard(context: ViewContext) -> Content | None:
    """Show a contest's scoreboard: its picture, its standings and the buttons to play it."""
    row = context.tx.find(Scoreboard, id=context.message.subject)
    if row is None:
        return None
    message = context.message
    contest = context.tx.get(Contest, row.contest_id)
    is_open = rules.takes_players(contest, context.now)
    # Only a scheduled post of the daily puzzle has this argument.
    is_scheduled = "posted_at" in message.args
    if is_scheduled and not is_open and not message.telegram_id:
        # The scoreboard could not be posted on its day, and is of no use afterwards.
        return None
    deal = context.tx.get(Deal, contest.deal_id)
    if race_state.is_ended_single_race(context.tx, contest):
        above, keyboard = _race_is_over(context, deal, contest), _after_end(context, deal, contest)
    else:
        above = lines(_heading(context, contest, deal), *status(context, contest))
        keyboard = _keyboard(context, row, contest)
    page_left = message.args.get("turned_at", 0) + PAGE_LIFE - context.now
    page = contest_tables.page_at(context, contest, message.args["start"] if page_left > 0 else 0)
    recap = _recap(context, contest) if is_scheduled else []
    caption, page = _caption(context, contest, above, page, recap)
    whole = mini_app.whole_table(context, targets.StandingsTarget(row.token))
    # A scoreboard that is meant to be forwarded may have only links for buttons.
    if context.chat.is_group or not is_open:
        keyboard = [*page.keyboard(partial(data.ScoreboardPage, row.id), whole), *keyboard]
    elif len(page.rows) > page.size:
        keyboard = [whole, *keyboard]
    waits = [_phase_left(context, contest), page_left if page.start else 0]
    return Content(
        caption,
        keyboard,
        None if message.args.get("omits_picture") else context.whole(deal),
        lasts=min((wait for wait in waits if wait > 0), default=None),
        is_over=not is_open,
        is_pinned=is_scheduled and context.chat.posts_daily,
    )


def _phase_left(context: ViewContext, contest: Contest) -> int:
    """Return the milliseconds until a contest changes phase by the clock alone, as a daily does.

    The result is 0 or less if it never will.
    """
    if not rules.is_daily(contest):
        return 0
    is_open = rules.takes_players(contest, context.now)
    return (contest.ends_at if is_open else rules.ranks_until(contest)) - context.now


def _caption(
    context: ViewContext,
    contest: Contest,
    above: Markup,
    page: pages.Page,
    recap: list[Markup | str],
) -> tuple[Markup, pages.Page]:
    """Return a scoreboard's caption, and its page of standings, cut to as many rows as fit."""
    while True:
        caption = lines(above, *_tables(context, contest, page), *recap)
        if shown_length(caption) <= MessageLimit.CAPTION_LENGTH or page.size == 1:
            return caption, page
        page = replace(page, size=page.size - 1)


def _match_of(context: ViewContext, contest: Contest) -> Match | None:
    """Return the multi-round match that a contest belongs to, or None if there is none.

    A match of a single round is only a race with a set start, so it gives None too.
    """
    match = context.tx.find(Match, id=contest.match_id)
    return match if match and match.rounds > 1 else None


def _heading(context: ViewContext, contest: Contest, deal: Deal) -> Markup:
    """Return a scoreboard's title line, which says what contest it is for."""
    say = context.say
    match rules.kind_of(contest):
        case "daily":
            return bold(wording.daily_title(say, contest))
        case "race" | "sent":
            title = say("🏁 Race")
    match = _match_of(context, contest)
    if match and contest.round == 1 and not rules.has_opened(contest):
        title = say.plural("🏁 Match of {n} round", "🏁 Match of {n} rounds", match.rounds)
    elif match:
        title = "🏁 " + wording.round_name(say, contest, match)
    return dotted(bold(title), wording.grid(deal.size), wording.level_name(say, deal.level))


def status(context: ViewContext, contest: Contest) -> list[Markup | None]:
    """Return a scoreboard's status lines, which say how the contest is won and when it starts or
    ends.
    """
    say = context.say
    zone = context.zone_in(context.chat)
    aim = wording.aim_of(say, contest)
    match rules.phase_of(contest, context.now):
        case "over":
            return [say("Finished")]
        case "called_off":
            return [say("Not played")]
        case "grace":
            return [dotted(say("Finished"), say("places so far"))]
        case "waiting":
            opens_at = rules.opening_time(contest)
            countdown = say("starts {when}", when=wording.when(say, opens_at, zone))
        case "open":
            if rules.is_daily(contest):
                return [dotted(aim, say("places so far"))]
            countdown = say("ends {when}", when=wording.when(say, contest.ends_at, zone))
    note = None
    if not context.chat.is_group:
        note = say("Forward this to challenge your friends.")
    elif race_state.are_all_done(context.tx, contest):
        note = say("Everyone who has joined is done.")
    return [dotted(aim, countdown), matches.start_as_given(context, contest), note]


def _tables(context: ViewContext, contest: Contest, page: pages.Page) -> list[Markup | str]:
    """Return the lines of standings that make up the body of a scoreboard.

    The `page` of the contest's own standings comes first. If it is a round of a match, the match's
    standings follow. A round that has not opened shows the number of entrants in place of its own
    standings, and so has room for more rows of the match's.
    """
    say = context.say
    match = _match_of(context, contest)
    parts: list[Markup | str] = []
    if rules.is_waiting(contest):
        joined = contest_state.entrants_taking_part(context.tx, contest)
        parts.append(say("Joined: {count}", count=len(joined)))
    elif rules.has_opened(contest):
        parts += ["", contest_tables.text_of(context, contest, page)]
    if match and not contest.is_closed:
        size = page.size if rules.is_waiting(contest) else MOST_MATCH_ROWS
        _, rows = matches.table(context, match.id, size)
        if rows:
            parts += ["", bold(say("The match so far")), *rows]
    return parts


def _recap(context: ViewContext, daily: Contest) -> list[Markup | str]:
    """Return the lines about the last puzzle's best players and new champions, for a daily post.

    The last puzzle is yesterday's. If nobody in this chat solved it, the puzzle of the chat's
    previous post is used, as after a skipped weekend. Only a post that is sent at the chat's
    scheduled time has these lines.
    """
    say = context.say
    parts: list[Markup | str] = []
    yesterday = rules.date_of(daily) - timedelta(1)
    last_posted = calendar.day_of(context.message.args["since"], context.zone)
    days = [yesterday, last_posted] if last_posted < yesterday else [yesterday]
    for day in days:
        last = contest_state.daily_of(context.tx, day)
        if last and (rows := contest_tables.ranked_rows(context, last, 0, MOST_OF_YESTERDAY)):
            is_final = not rules.can_rank(last, context.now)
            title = wording.day_name(say, day) if is_final else say("Yesterday, so far")
            parts += ["", bold(title), *(row.text for row in rows)]
            break
    if champions := daily_post.champion_lines(context, daily):
        parts += ["", *champions]
    return parts


def _keyboard(context: ViewContext, row: Scoreboard, contest: Contest) -> Keyboard:
    """Return the buttons under a scoreboard, by which players join its contest.

    A group's race also has buttons that end it.
    """
    say = context.say
    if not rules.takes_players(contest, context.now):
        app = mini_app.way_in(context.api, context.chat, say)
        return [[buttons.daily(say), *app]] if rules.is_daily(contest) else []
    join_buttons = matches.join_buttons(context, row, contest)
    # A scoreboard in a private chat is meant to be forwarded, and Telegram keeps the buttons of a
    # forwarded message only if all of them are links.
    if rules.is_daily(contest) or not context.chat.is_group:
        return join_buttons
    if race_state.are_all_done(context.tx, contest):
        return [*join_buttons, ways_to_finish(say, contest)]
    end = buttons.end_match if _match_of(context, contest) else buttons.end_race
    return [*join_buttons, [end(say, contest.id)]]


def ways_to_finish(say: Language, race: Contest) -> list[Button]:
    """Return the buttons that end a race whose racers are all done, with or without a rematch."""
    return [
        button(say("🏆 End the race"), data.EndRace(race.id)),
        button(say("🔁 Rematch"), data.Rematch(race.id)),
    ]


def podium(context: ViewContext) -> Content | None:
    """Show the final result of a match, with a button for a rematch."""
    race = context.tx.find(Contest, id=context.message.subject)
    if race is None:
        return None
    deal = context.tx.get(Deal, race.deal_id)
    if match := context.tx.find(Match, id=race.match_id):
        result = matches.result(context, race, match)
    else:
        # Versions 1.0.0 and 1.1.0 queued a podium for a single race too.
        result = Content(_race_is_over(context, deal, race))
    return Content(result.text, [*result.keyboard, *_after_end(context, deal, race)])


def _race_is_over(context: ViewContext, deal: Deal, race: Contest) -> Markup:
    """Return the lines that head the result of a single race."""
    say = context.say
    return lines(bold(match_texts.ending(say, race, None)), wording.describe(say, deal))


def _after_end(context: ViewContext, deal: Deal, race: Contest) -> Keyboard:
    """Return the buttons under the result of a race or a match."""
    say = context.say
    rematch = button(say("🔁 Rematch"), data.Rematch(race.id), style="primary")
    keyboard = [[rematch, *mini_app.way_in(context.api, context.chat, say)]]
    # The racers can go on practising on an uploaded photo, so its poster may want to stop that.
    if sources.source_of(deal) == "upload":
        keyboard.append([button(say("🗑 Take the photo down"), data.TakeDown(deal.id))])
    return keyboard
