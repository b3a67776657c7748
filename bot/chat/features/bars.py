"""/bar, /unbar and /strike, and the panel of one member."""

from datetime import date
from functools import partial

from telegram import User

from bot import play
from bot.chat import button_data as data
from bot.chat.buttons import button
from bot.chat.features import questions
from bot.chat.features.arguments import Words
from bot.chat.messages.content import Content, ViewContext
from bot.chat.request import ChatRequest
from bot.chat.updates.decode import person, replied_to, writer_of
from bot.play import standings
from bot.play.refusals import NoMember
from bot.texts.markup import bold, dotted, lines, name_of, quoted
from storage import queries
from storage.schema import Bar, Player, Question

MOST_OFFERED = 10


def _on_command(request: ChatRequest, words: Words, verb: data.MemberVerb) -> None:
    """Act on the one member whom a reply or a name points to; in any doubt, offer a choice."""
    request.check_group_admin()
    typed, replied = words.get("name", ""), replied_to(request.message)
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
    request.check_group_admin()
    _carry_out(request, press.user_id, press.verb, in_place=True)


def _carry_out(
    request: ChatRequest, user_id: int, verb: data.MemberVerb, in_place: bool = False
) -> None:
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
    request.post("members", user_ids=user_ids[:MOST_OFFERED], unknown=None)


def show_strike_question(context: ViewContext, question: Question) -> Content:
    say, (name, points) = context.say, _name_and_points(context, question.user_id or 0)
    text = lines(
        bold(say("Delete the points and titles of {name}?", name=name)),
        say("Points here: {count}", count=points),
        say("This can’t be undone."),
    )
    return Content(text, questions.answers(context, question, say("🗑 Strike their scores")))


def on_strike_confirmed(request: ChatRequest, question: Question) -> None:
    play.strike_scores(request, question.user_id or 0)
    request.post("member", question.user_id or 0, is_struck=True)


def show_bar_question(context: ViewContext, question: Question) -> Content:
    say, (name, _) = context.say, _name_and_points(context, question.user_id or 0)
    text = lines(
        bold(say("Bar {name}?", name=name)),
        say("They lose their place in a race that is still going. This can’t be undone."),
    )
    return Content(text, questions.answers(context, question, say("🚫 Bar")))


def on_bar_confirmed(request: ChatRequest, question: Question) -> None:
    play.bar_member(request, question.user_id or 0)
    request.post("member", question.user_id or 0)


def _others_named(request: ChatRequest, typed: str, writer: User) -> list[int] | None:
    """Find whom the words after a reply name, if that is anyone but the writer replied to.

    None means that they are only a remark, or the writer's own name.
    """
    if not typed:
        return None
    first_word = typed.split()[0].rstrip(",.:;!")
    own_names = writer.first_name.casefold(), f"@{writer.username}".casefold()
    (whole, _), (exact, alike) = _find_members(request, typed), _find_members(request, first_word)
    if writer.id in (whole or exact) or (first_word.casefold() in own_names and not whole):
        return None
    if not (whole or exact or first_word.startswith("@")):
        return None
    return [user_id for user_id in whole or exact or alike if user_id != writer.id]


def _find_members(request: ChatRequest, typed: str) -> tuple[list[int], list[int]]:
    """Telegram's ids of the exact matches, and of the members whose name contains `typed`."""
    entities = request.message.entities if request.message else ()
    if mentioned := [user.id for each in entities if (user := person(each.user))]:
        return mentioned, []
    known, sought = queries.known_in(request.tx, request.chat.id), typed.casefold().lstrip("@")
    barred = [bar.user_id for bar in request.tx.all(Bar, chat_id=request.chat.id)]
    ids = {*barred, *(player.telegram_id for player in known)}
    # A username is not a name, though it may hint at one.
    exact = [player.telegram_id for player in known if player.name.casefold() == typed.casefold()]
    return (
        exact or [user_id for user_id in ids if str(user_id) == typed],
        [player.telegram_id for player in known if sought in player.name.casefold()],
    )


def member(context: ViewContext) -> Content:
    say, user_id = context.say, context.message.subject
    name, points = _name_and_points(context, user_id)
    if context.tx.find(Bar, user_id=user_id, chat_id=context.chat.id):
        text = say("🚫 {name} is barred here.", name=bold(name))
        row = [button(say("Lift the bar"), data.Member(user_id, "lift"))]
    else:
        text = say("{name} can play here.", name=bold(name))
        row = [button(say("🚫 Bar"), data.Member(user_id, "bar"))]
    strike = [button(say("Strike their scores"), data.Member(user_id, "strike"))]
    is_struck = context.message.args.get("is_struck")
    struck = say("Their points and titles here are deleted.") if is_struck else None
    text = lines(text, struck or say("Points here: {count}", count=points))
    return Content(text, [row, strike] if points else [row])


def members(context: ViewContext) -> Content:
    say, args = context.say, context.message.args
    how = say("Reply to a member’s message with the command, or put their first name after it.")
    if args.get("are_barred"):
        text = lines(
            how, say("Barred here:") if args["user_ids"] else say("Nobody is barred here.")
        )
    elif args["unknown"]:
        text = lines(say("Nobody called “{name}” has played here.", name=args["unknown"]), how)
    else:
        text = say("Who do you mean?")
    labels = {
        user_id: dotted(*map(str, _name_and_points(context, user_id)))
        for user_id in args["user_ids"]
    }
    return Content(
        text, [[button(label, data.Member(each, "show"))] for each, label in labels.items()]
    )


def _name_and_points(context: ViewContext, user_id: int) -> tuple[str, int]:
    """Someone who has been forgotten, or has never played, goes by their id."""
    tx, player = context.tx, context.tx.find(Player, telegram_id=user_id)
    if player is None:
        return str(user_id), 0
    table = standings.table(context, context.chat.id, "all", date.min, 0, player.id)
    return name_of(tx, context.say, player.id), sum(place.points for place in table)
