"""Handles /takedown, which removes a player's photo from the bot's games and messages.

An admin or the person who posted the photo may ask for that.
"""

from telegram import Message

from bot import play
from bot.chat import button_data as data
from bot.chat.buttons import button
from bot.chat.features import photos, questions
from bot.chat.features.words import Words
from bot.chat.messages.content import Content, ViewContext
from bot.chat.request import ChatRequest, Toast
from bot.chat.updates.decode import replied_to
from bot.play.refusals import NoPhoto
from bot.texts.markup import bold, lines, quoted
from storage.schema import OwnPicture, Question


def on_takedown(request: ChatRequest, _: Words) -> None:
    """Handle /takedown by finding which photo the user means and asking them to confirm its
    removal.

    The command may come with a photo, or reply to a photo or to one of the bot's messages. If it
    does neither, it means the latest photo that was dealt here.
    """
    message = request.message
    if photo_message := photos.attached(request):
        play.receive_takedown(request, photos.sent_file(request, photo_message))
    elif replied := replied_to(message):
        is_here = isinstance(replied, Message) or (
            replied.chat is not None and replied.chat.id == request.chat.telegram_id
        )
        if not (is_here and replied.message_id):
            raise NoPhoto
        play.ask_about_message(request, replied.message_id)
    elif message and message.reply_to_story:
        raise NoPhoto
    else:
        play.ask_about_latest_photo(request)


def on_press(request: ChatRequest, press: data.TakeDown) -> None:
    """Handle a button that picks a photo to remove, by asking the user to confirm the removal.

    The buttons are "Take the photo down" and "An earlier photo".
    """
    play.ask_about_deal(request, press.deal_id)


def show_question(context: ViewContext, question: Question) -> Content:
    """Show the message that asks a user to confirm the removal of a photo."""
    say = context.say
    own_pictures = context.tx.all(OwnPicture, chat_id=context.chat.id)
    names = [own.name for own in own_pictures if own.picture_hash == question.picture_hash]
    text = lines(
        bold(say("Take down this photo?")),
        questions.posted_by(context, question) if context.chat.is_group else None,
        *(say("It is the group’s picture “{name}”.", name=quoted(name, 48)) for name in names),
        say("I’ll delete my copy, and take it off my messages. This can’t be undone."),
    )
    yes, cancel = questions.answers(context, question, say("🗑 Take the photo down"))
    # The question's subject is the deal of an earlier photo to offer, or 0 if there is none.
    earlier = [button(say("⏮ An earlier photo"), data.TakeDown(question.subject))]
    keyboard = [yes, earlier, cancel] if question.subject else [yes, cancel]
    return Content(text, keyboard, questions.photo_of(context, question))


def on_confirmed(request: ChatRequest, question: Question) -> Toast:
    """Remove a photo from the bot's games and messages, once the user has confirmed the removal."""
    play.take_down(request, question.id)
    say = request.say_to_player
    return Toast(say("I’m taking it off my messages, and will say here when that is done."))


def on_allow(request: ChatRequest, press: data.AllowPhoto) -> Toast:
    """Handle the "Allow this photo again" button, which lifts a group's ban on a photo."""
    play.allow_photo(request, press.takedown_id)
    say = request.say_to_player
    return Toast(say("That photo may be played here again."), is_alert=True)
