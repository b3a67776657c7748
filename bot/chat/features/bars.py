"""Handles the commands by which an admin bars a group member from play or deletes their scores.

The commands are /bar, /unbar and /strike. The messages that they post are here too.
"""

from functools import partial

from telegram import User

from bot import play
from bot.chat import button_data as data
from bot.chat.buttons import button
from bot.chat.features import questions
from bot.chat.features.words import Words
from bot.chat.messages.content import Content, ViewContext
from bot.chat.request import ChatRequest
from bot.chat.updates.decode import person, replied_to, writer_of
from bot.play import standings
from bot.play.refusals import NoMember
from bot.texts.markup import bold, dotted, lines, name_of, quoted
from storage import queries
from storage.schema import Bar, Player, Question

# A list of members to choose from has at most this many buttons.
MOST_OFFERED = 10


def _on_command(request: ChatRequest, words: Words, verb: data.MemberVerb) -> None:
    """Handle a group admin's /bar, /unbar or /strike command.

    These stop a member from playing, let them play again, and delete their scores. The admin picks
    the member by replying to their message or by typing their name. If there is any doubt about who
    is meant, the admin is offered a choice. With neither a reply nor a name, the command lists who
    is barred.
    """
    request.check_group_admin()
    typed = words.get("name", "")
    replied = replied_to(request.message)
    writer = writer_of(replied, request.chat.telegram_id) if replied else None
    exact, alike = _find_members(request, typed) if typed else ([], [])
    if writer and (others := _others_named(request, typed, writer)) is not None:
        _offer_choice(request, [writer.id, *others])
    elif writer:
        _carry_out(request, writer.id, verb)
    elif len(exact) == 1 and not replied:
        _carry_out(request, exact[0], verb)
    elif exact or alike:
        _offer_choice(request, exact or alike)
    elif replied:
        raise NoMember
    elif typed:
        request.post("members", user_ids=[], unknown=quoted(typed))
    else:
        barred = [bar.user_id for bar in request.tx.all(Bar, chat_id=request.chat.id)]
        request.post("members", user_ids=barred[-MOST_OFFERED:], are_barred=True)


on_bar = partial(_on_command, verb="bar")
on_unbar = partial(_on_command, verb="lift")
on_strike = partial(_on_command, verb="strike")


def on_press(request: ChatRequest, press: data.Member) -> None:
    """Handle a button by which an admin manages one member of a group.

    The button shows the member's status, bars them from playing, lifts the bar or deletes their
    scores.
    """
    request.check_group_admin()
    _carry_out(request, press.user_id, press.verb, in_place=True)


def _carry_out(
    request: ChatRequest, user_id: int, verb: data.MemberVerb, in_place: bool = False
) -> None:
    """Apply an admin's action to a member, such as barring them from play or deleting their scores.

    An action that can't be undone waits for the admin to confirm it. Any other is done at once, and
    the member's status is shown. The verb "show" changes nothing.
    """
    if verb == "strike":
        play.ask_to_strike(request, user_id)
    elif verb == "bar" and play.bar_costs_a_place(request.tx, request.chat.id, user_id):
        play.ask_to_bar(request, user_id)
    else:
        if verb == "bar":
            play.bar_member(request, user_id)
        elif verb == "lift":
            play.lift_bar(request, user_id)
        request.post("member", user_id, in_place=in_place)


def _offer_choice(request: ChatRequest, user_ids: list[int]) -> None:
    """Ask the admin which of several members they mean."""
    request.post("members", user_ids=user_ids[:MOST_OFFERED], unknown=None)


def show_strike_question(context: ViewContext, question: Question) -> Content:
    """Ask an admin to confirm deleting a member's points and titles."""
    say = context.say
    name, points = _name_and_points(context, _member_in(question))
    text = lines(
        bold(say("Delete the points and titles of {name}?", name=name)),
        say("Points here: {count}", count=points),
        say("This can’t be undone."),
    )
    return Content(text, questions.answers(context, question, say("🗑 Strike their scores")))


def on_strike_confirmed(request: ChatRequest, question: Question) -> None:
    user_id = _member_in(question)
    play.strike_scores(request, user_id)
    request.post("member", user_id, is_struck=True)


def show_bar_question(context: ViewContext, question: Question) -> Content:
    """Ask an admin to confirm barring a member from play, when that would cost the member their
    place in a race.
    """
    say = context.say
    name, _ = _name_and_points(context, _member_in(question))
    text = lines(
        bold(say("Bar {name}?", name=name)),
        say("They lose their place in a race that is still going. This can’t be undone."),
    )
    return Content(text, questions.answers(context, question, say("🚫 Bar")))


def on_bar_confirmed(request: ChatRequest, question: Question) -> None:
    user_id = _member_in(question)
    play.bar_member(request, user_id)
    request.post("member", user_id)


def _member_in(question: Question) -> int:
    """Return the user id of the member whom an "are you sure?" question is about."""
    assert question.user_id is not None
    return question.user_id


def _others_named(request: ChatRequest, typed: str, writer: User) -> list[int] | None:
    """Find the members whom an admin's command names, besides the one whose message it replies to.

    `writer` wrote the message that is replied to, and the result is the other members' user ids.
    None means that the command clearly means `writer`: the typed words are only a remark, or are
    the writer's own name. An empty list means that they begin with a username that fits nobody
    else.
    """
    if not typed:
        return None
    first_word = typed.split()[0].rstrip(",.:;!")
    by_whole_text, _ = _find_members(request, typed)
    by_first_word, alike = _find_members(request, first_word)
    named = by_whole_text or by_first_word
    own_names = (writer.first_name.casefold(), f"@{writer.username}".casefold())
    if writer.id in named or (first_word.casefold() in own_names and not by_whole_text):
        return None
    if not named and not first_word.startswith("@"):
        return None
    return [user_id for user_id in named or alike if user_id != writer.id]


def _find_members(request: ChatRequest, typed: str) -> tuple[list[int], list[int]]:
    """Search the chat's members for a typed name, and return the exact and the partial matches.

    Both lists hold user ids. A mention, a whole name or a user id is exact. A member may be meant
    if their name contains the text. A username is never exact, since the bot stores none, but it
    may resemble a name.
    """
    entities = request.message.entities if request.message else ()
    if mentioned := [user.id for each in entities if (user := person(each.user))]:
        return mentioned, []
    request.spend("searches", 1)
    known = queries.known_in(request.tx, request.chat.id)
    exact = [
        player.telegram_id
        for player in known
        if typed.casefold() in (player.name.casefold(), f"{player.name} {player.tag}".casefold())
    ]
    if not exact:
        barred = [bar.user_id for bar in request.tx.all(Bar, chat_id=request.chat.id)]
        user_ids = {*barred, *(player.telegram_id for player in known)}
        exact = [user_id for user_id in user_ids if str(user_id) == typed]
    sought = typed.casefold().lstrip("@")
    alike = [player.telegram_id for player in known if sought in player.name.casefold()]
    return exact, alike


def member(context: ViewContext) -> Content:
    """Show an admin one member's points, and whether that member is barred from playing.

    The buttons bar or unbar the member, and delete their scores.
    """
    say = context.say
    user_id = context.message.subject
    name, points = _name_and_points(context, user_id)
    if context.tx.find(Bar, user_id=user_id, chat_id=context.chat.id):
        text = say("🚫 {name} is barred here.", name=bold(name))
        row = [button(say("Lift the bar"), data.Member(user_id, "lift"))]
    else:
        text = say("{name} can play here.", name=bold(name))
        row = [button(say("🚫 Bar"), data.Member(user_id, "bar"))]
    strike = [button(say("Strike their scores"), data.Member(user_id, "strike"))]
    if context.message.args.get("is_struck"):
        scores = say("Their points and titles here are deleted.")
    else:
        scores = say("Points here: {count}", count=points)
    return Content(lines(text, scores), [row, strike] if points else [row])


def members(context: ViewContext) -> Content:
    """Show an admin a list of members to choose from, with a button for each.

    The list holds either the members who are barred, or those whom a command may have meant.
    """
    say, args = context.say, context.message.args
    how = say("Reply to a member’s message with the command, or put their first name after it.")
    if args.get("are_barred"):
        heading = say("Barred here:") if args["user_ids"] else say("Nobody is barred here.")
        text = lines(how, heading)
    elif args["unknown"]:
        text = lines(say("Nobody called “{name}” has played here.", name=args["unknown"]), how)
    else:
        text = say("Who do you mean?")
    keyboard = []
    # A command may mention the same member twice.
    for user_id in dict.fromkeys(args["user_ids"]):
        name, points = _name_and_points(context, user_id)
        keyboard.append([button(dotted(name, str(points)), data.Member(user_id, "show"))])
    return Content(text, keyboard)


def _name_and_points(context: ViewContext, user_id: int) -> tuple[str, int]:
    """Return a member's name and their all-time points in this chat.

    Someone who has deleted their data, or has never played, has their user id for a name.
    """
    tx = context.tx
    player = tx.find(Player, telegram_id=user_id)
    if player is None:
        return str(user_id), 0
    points = standings.all_time_points(context, context.chat.id, player.id)
    return name_of(tx, context.say, player.id), points
