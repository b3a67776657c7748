"""Handles /addpicture and /removepicture, by which a group keeps pictures of its own."""

from telegram import Message, MessageEntity

from bot import play
from bot.chat import buttons
from bot.chat.features import photos, questions
from bot.chat.features.arguments import OF_A_RACE, read
from bot.chat.features.words import Words
from bot.chat.messages.content import Content, ViewContext
from bot.chat.request import BadArguments, ChatRequest
from bot.play.refusals import GroupsOnly, NameTaken
from bot.texts.markup import bold, lines, quoted
from storage.schema import OwnPicture, Question


def on_add(request: ChatRequest, words: Words) -> None:
    """Handle /addpicture, which saves a photo under a name as one of a group's own pictures.

    If the command comes with no photo, the bot asks for one.
    """
    say = request.say
    name = words.get("name", "")
    request.check_group_admin()
    if not 0 < len(name) <= play.LONGEST_NAME:
        unnamed = say(
            "Give the picture a name of up to {most} letters:\n<code>{command} Our cat</code>",
            most=play.LONGEST_NAME,
            command=request.command("addpicture"),
        )
        raise BadArguments(unnamed, buttons.pictures(say))
    _, unknown = read(request, "newgame", name, (*OF_A_RACE, "has_roster", "rounds", "time"))
    # A name that /newgame or /race already understands would take over those words.
    if not unknown:
        raise NameTaken
    play.check_may_keep(request, name)
    if photo_message := photos.attached(request):
        _receive(request, photo_message, name)
    else:
        asking = say("Reply to this message with the photo for <code>{name}</code>.", name=name)
        request.tell("ask picture", f"{photos.REQUEST_MARK} " + asking)


def name_asked_for(message: Message) -> str | None:
    """Return the name under which to save a photo that is sent in answer to /addpicture's prompt.

    The result is None if `message` is not a reply to that prompt. The name that was typed after
    /addpicture is stored nowhere else, so it is read back from the prompt's text.
    """
    if not (photos.answers_request(message) and message.reply_to_message):
        return None
    in_code_style = message.reply_to_message.parse_entities([MessageEntity.CODE])
    return next(iter(in_code_style.values()), None)


def on_answer(request: ChatRequest, name: str) -> None:
    """Handle the photo that an admin sends when /addpicture has asked for one."""
    if request.message:
        _receive(request, request.message, name)


def _receive(request: ChatRequest, photo_message: photos.PhotoMessage, name: str) -> None:
    """Queue a message's photo to be downloaded and saved as the group's picture called `name`."""
    is_protected = isinstance(photo_message, Message) and bool(photo_message.has_protected_content)
    file = photos.sent_file(request, photo_message)
    play.receive_own_picture(request, file, name, is_protected)


def on_remove(request: ChatRequest, words: Words) -> None:
    """Handle /removepicture by asking for confirmation before the named picture is removed.

    If the name is missing or unknown, the reply lists the group's own pictures.
    """
    say = request.say
    typed = words.get("name", "")
    if not request.chat.is_group:
        raise GroupsOnly
    if name := request.own_picture(typed):
        play.ask_to_remove_picture(request, name)
        return
    names = ", ".join(quoted(each, 48) for each in request.own_pictures)
    unknown = say("I don’t know “{word}”.", word=quoted(typed)) if typed else None
    if names:
        choices = say("Choose from: {choices}.", choices=names)
    else:
        choices = say("This group has no pictures of its own.")
    raise BadArguments(lines(unknown, choices), buttons.pictures(say))


def show_question(context: ViewContext, question: Question) -> Content | None:
    """Show the message that asks a user to confirm the removal of one of a group's own pictures."""
    say = context.say
    own = context.tx.find(OwnPicture, id=question.subject)
    if own is None:
        return None
    text = lines(
        bold(say("Remove “{name}” from the group’s pictures?", name=quoted(own.name, 48))),
        questions.posted_by(context, question),
        say("This can’t be undone."),
    )
    keyboard = questions.answers(context, question, say("🗑 Remove it"))
    return Content(text, keyboard, questions.photo_of(context, question))


def on_confirmed(request: ChatRequest, question: Question) -> None:
    """Remove one of a group's own pictures, once the user has confirmed /removepicture."""
    say = request.say
    own = play.remove_picture(request, question.subject)
    request.tell("picture", say("Removed “{name}”.", name=quoted(own.name, 48)))
