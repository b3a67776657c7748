"""Asks a user to confirm an action that can't be undone, and handles their yes or no."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from markupsafe import Markup

from bot import play
from bot.chat import button_data as data
from bot.chat.buttons import Keyboard, button
from bot.chat.messages.content import Content, Media, ShownPhoto, ViewContext
from bot.chat.request import ChatRequest, Toast
from bot.pictures.boards import draw_whole
from bot.texts.markup import bold, lines, name_of
from storage import queries
from storage.schema import Player, Question, QuestionKind


@dataclass(frozen=True)
class QuestionForm:
    """The two functions behind one kind of "are you sure?" question: one shows it, and the other
    acts on a yes.
    """

    show: Callable[[ViewContext, Question], Content | None]
    carry_out: Callable[[ChatRequest, Question], Toast | None]


QuestionForms = Mapping[QuestionKind, QuestionForm]


def view(context: ViewContext, forms: QuestionForms) -> Content | None:
    """Show an "are you sure?" question, using the function that `forms` holds for its kind."""
    question = context.tx.find(Question, id=context.message.subject)
    if question is None:
        return None
    content = forms[question.kind].show(context, question)
    if content is None:
        return None
    # A question about a photo should show the photo or reply to it, or else say that it can't.
    if question.picture_hash and not (content.media or question.reply_to):
        say = context.say
        content = replace(content, text=lines(content.text, say("I can’t show the photo here.")))
    return replace(content, reply_to=question.reply_to, is_over=True)


def on_answer(request: ChatRequest, press: data.Answer, forms: QuestionForms) -> Toast | None:
    """Handle the yes or Cancel button of an "are you sure?" question.

    A yes carries out the action, and either answer closes the question.
    """
    say = request.say_to_player
    question = play.check_may_answer(request, press.question_id)
    if press.is_yes:
        toast = forms[question.kind].carry_out(replace(request, topic=question.topic), question)
    else:
        toast = Toast(say("Cancelled."))
    play.close_question(request, question.id)
    return toast


def answers(context: ViewContext, question: Question, yes: str) -> Keyboard:
    """Return the keyboard for an "are you sure?" question: a button labelled `yes`, and Cancel."""
    say = context.say
    return [
        [button(yes, data.Answer(question.id, is_yes=1), "danger")],
        [button(say("Cancel"), data.Answer(question.id, is_yes=0))],
    ]


def photo_of(context: ViewContext, question: Question) -> Media | None:
    """Return the photo to show when a user is asked to confirm its removal.

    The result is None if the photo isn't stored or can't be sent.
    """
    picture_hash = question.picture_hash
    if picture_hash is None or context.was_refused(picture_hash):
        return None
    if queries.picture_id(context.tx, picture_hash) is None:
        return None
    picture = context.photo(ShownPhoto(picture_hash, question.user_id))
    return Media(picture_hash, partial(draw_whole, picture))


def posted_by(context: ViewContext, question: Question) -> Markup:
    """Return the "Posted by ..." line for a message that asks whether to remove a photo.

    The bot keeps no name for someone who has never played, so the line links to their profile.
    """
    say, user_id = context.say, question.user_id
    if user_id is None:
        return say("I don’t know who posted it.")
    if player := context.tx.find(Player, telegram_id=user_id):
        return say("Posted by {name}.", name=bold(name_of(context.tx, say, player.id)))
    link = Markup('<a href="tg://user?id={}">{}</a>').format(user_id, say("this member"))
    return say("Posted by {name}.", name=link)
