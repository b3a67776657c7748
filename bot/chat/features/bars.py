"""/bar, /unbar and /strike, and the panel of one member."""

from collections.abc import Callable
from datetime import date
from functools import partial

from bot import play
from bot.chat import button_data as data
from bot.chat.buttons import button
from bot.chat.features.arguments import Words
from bot.chat.messages.content import Content, ViewContext
from bot.chat.request import ChatRequest, Toast
from bot.chat.updates.decode import author, person
from bot.play import standings
from bot.play.act import Act
from bot.texts.markup import bold, dotted, lines, name_of, quoted
from storage import queries
from storage.schema import Bar, Player

MOST_OFFERED = 10

_VERBS: dict[str, Callable[[Act, int], None]] = {
    "show": lambda act, user_id: act.check_group_admin(),
    "bar": play.bar_member,
    "lift": play.lift_bar,
    "strike": play.strike_scores,
}


def _on_command(request: ChatRequest, words: Words, verb: str) -> None:
    """Only a reply, a mention or a whole name that one member has is acted on at once."""
    request.check_group_admin()
    typed = words.get("name", "")
    exact, alike = _named(request, typed) if typed else (_replied_to(request), [])
    if len(exact) == 1:
        _carry_out(request, exact[0], verb)
    elif typed:
        offered = (exact or alike)[:MOST_OFFERED]
        request.post("members", user_ids=offered, unknown=None if offered else quoted(typed))
    else:
        barred = [bar.user_id for bar in request.tx.all(Bar, chat_id=request.chat.id)]
        request.post("members", user_ids=barred[-MOST_OFFERED:], are_barred=True)


on_bar, on_unbar, on_strike = (
    partial(_on_command, verb=verb) for verb in ("bar", "lift", "strike")
)


def on_press(request: ChatRequest, press: data.Member) -> Toast | None:
    request.check_group_admin()
    say = request.say_to_player
    if press.verb == "strike" and not request.is_second_tap(press):
        return Toast(
            say("This deletes their points here for good. If you mean to, tap again."), True
        )
    _carry_out(request, press.user_id, press.verb, in_place=True)
    return None


def _carry_out(request: ChatRequest, user_id: int, verb: str, in_place: bool = False) -> None:
    _VERBS[verb](request, user_id)
    request.post("member", user_id, in_place=in_place, is_struck=verb == "strike")


def _replied_to(request: ChatRequest) -> list[int]:
    replied = request.message.reply_to_message if request.message else None
    # In a topic, any message is a reply to the notice of its making.
    user = author(replied) if replied and not replied.forum_topic_created else None
    return [user.id] if user else []


def _named(request: ChatRequest, typed: str) -> tuple[list[int], list[int]]:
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
