"""The background job that removes photos from the bot's messages, and reports any that remain.

Play has already asked for those messages to be redrawn with another picture. A message that still
shows the photo after that is blanked, which works however old it is. If that fails too, the message
is deleted.
"""

from collections.abc import Callable
from functools import cache
from math import inf

from markupsafe import Markup

from bot import play
from bot.base.clock import SECOND
from bot.chat import buttons
from bot.chat.botapi.client import SUPERGROUP_BASE
from bot.chat.buttons import Keyboard
from bot.chat.messages.claim import LEASE
from bot.chat.messages.content import Content, Media, ViewContext, notice_args
from bot.chat.messages.pacing import LONGEST_BOOKING
from bot.engine.engine import Engine
from bot.engine.scheduler import JobHandler, finish
from bot.pictures.sheet import draw_sheet
from bot.play.act import Context
from bot.texts.language import Language, language
from bot.texts.markup import lines
from storage import jobs, outbox
from storage.schema import Chat, Clearing, Job, JobKind, PhotoCopy, Takedown

# The job checks a clearing's progress this often.
LOOK_EVERY = SECOND
# A check takes longer when many messages still show the photo, so each such message delays the
# next check by this many milliseconds.
WAIT_PER_COPY = 10
# A report links to at most this many messages that could not be cleared.
MOST_LINKS = 20
# Where messages have no links, the bot replies to at most this many to point them out.
MOST_POINTERS = 5


def blank(context: ViewContext) -> Content:
    """Show a blank image in one of the bot's messages, in place of a photo that has been removed.

    Telegram can't turn a message with a picture into one of plain text.
    """
    say = context.say
    return Content(
        say("The photo has been removed."), [], Media("blank", lambda: draw_sheet([], []))
    )


def tell(
    context: Context, clearing: Clearing, text: str, keyboard: Keyboard, stays: bool = False
) -> None:
    """Queue a message on the progress of a photo's removal, for the chat that asked for the
    removal.

    If the clearing names a message, the notice replaces that message's text. Waiting notices for
    one message merge, so only the latest is shown.
    """
    outbox.reply(
        context.tx,
        clearing.chat_id,
        clearing.topic,
        "notice",
        context.now,
        subject=0 if clearing.message_id else clearing.id,
        args=notice_args(text, keyboard, stays),
        editing=clearing.message_id,
    )


def forget_chat_soon(context: Context, chat_id: int) -> None:
    """Schedule a job to delete a private chat's data once its pending messages are sent."""
    jobs.request(context.tx, "forget_chat", chat_id, context.now + LOOK_EVERY)


async def _clear(engine: Engine, job: Job) -> None:
    """Run one pass of the background job that removes a photo from the bot's messages."""

    def look(context: Context) -> None:
        for clearing in context.tx.all(Clearing, id=job.subject):
            _advance(context, clearing)

    await finish(engine, job, look, lambda tx: tx.all(Clearing, id=job.subject))


async def _forget_chat(engine: Engine, job: Job) -> None:
    """Run the background job that deletes a private chat's data after /forgetme.

    If the chat still has messages to send, the job is put off.
    """

    def forget(context: Context) -> None:
        if outbox.pending(context.tx, job.subject):
            forget_chat_soon(context, job.subject)
        else:
            play.forget_chat(context, job.subject)

    await finish(engine, job, forget, lambda tx: tx.all(Chat, id=job.subject))


JOB_HANDLERS: dict[JobKind, JobHandler] = {
    "clearing": JobHandler(_clear, at_once=1, most_attempts=inf),
    "forget_chat": JobHandler(_forget_chat, at_once=1, most_attempts=inf),
}


def _advance(context: Context, clearing: Clearing) -> None:
    """Take one more step towards removing a photo from each message that may still show it.

    When nothing is left to try, the outcome is reported to the chat. The painter deletes a copy's
    row when its message stops showing the photo, so the rows that remain are the work that is left.
    """
    tx = context.tx

    @cache
    def busy_in(chat_id: int) -> set[int | None]:
        """Return the Telegram ids of a chat's messages that await an edit, repost or deletion."""
        waiting = outbox.pending(tx, chat_id)
        return {each for message in waiting for each in (message.telegram_id, message.replaces)}

    copies = filter(None, (tx.find(PhotoCopy, id=each) for each in clearing.copy_ids))
    left = [_take_next_step(context, copy, busy_in) for copy in copies]
    if any(copy.step != "unreachable" for copy in left):
        tx.change(clearing, copy_ids=[copy.id for copy in left])
        again_at = context.now + LOOK_EVERY + WAIT_PER_COPY * len(left)
        jobs.request(tx, "clearing", clearing.id, again_at)
        return
    _report(context, clearing, left)
    tx.remove(Clearing, id=clearing.id)
    if clearing.forgotten_chat_id:
        forget_chat_soon(context, clearing.forgotten_chat_id)


def _take_next_step(
    context: Context, copy: PhotoCopy, busy_in: Callable[[int], set[int | None]]
) -> PhotoCopy:
    """Make the next attempt to remove a photo from one of the bot's messages.

    Nothing is tried while the message has an edit or a deletion pending. The steps are to blank the
    message, to delete it, and to give it up as unreachable. The result is the copy as it then
    stands.
    """
    tx, now = context.tx, context.now
    chat_id, message_id = copy.chat_id, copy.telegram_id
    if chat_id is None or message_id is None:
        # A message that is still being sent has no id yet, but may get one.
        is_in_flight = chat_id is not None and now < copy.sent_at + LONGEST_BOOKING + LEASE
        return copy if is_in_flight else tx.change(copy, step="unreachable")
    # The copy is read again, since on PostgreSQL its message may have been redrawn a moment ago.
    if message_id in busy_in(chat_id) or tx.find(PhotoCopy, id=copy.id) is None:
        return copy
    if copy.step is None:
        outbox.reply(tx, chat_id, 0, "blank", now, editing=message_id, life=outbox.REMOVAL_LIFE)
        return tx.change(copy, step="blank")
    if copy.step == "blank":
        outbox.delete_sent(tx, chat_id, message_id, now)
        return tx.change(copy, step="delete")
    return tx.change(copy, step="unreachable")


def _report(context: Context, clearing: Clearing, left: list[PhotoCopy]) -> None:
    """Tell the chat the outcome of removing a photo from the bot's messages.

    `left` lists the messages from which it could not be removed. A photo that was taken out of a
    race is reported only if there are any.
    """
    chat = context.tx.get(Chat, clearing.chat_id)
    say = language(chat.language)
    keyboard = [[buttons.allow_photo(say, clearing.takedown_id)]] if clearing.takedown_id else []
    if left:
        _report_leftovers(context, clearing, chat, left, keyboard)
    elif clearing.cause == "takedown":
        done = say("The photo is taken down. Games on it go on with another picture.")
        tell(context, clearing, lines(done, _note_on_other_posts(context, say, clearing)), keyboard)
    elif clearing.cause == "forget":
        tell(context, clearing, say("Deleted."), keyboard)


def _report_leftovers(
    context: Context, clearing: Clearing, chat: Chat, left: list[PhotoCopy], keyboard: Keyboard
) -> None:
    """Report the messages that may still show a photo, so that someone can delete them by hand.

    Only a supergroup's messages have links. Any other message in this chat is pointed out by a
    reply to it, and the rest are just counted.
    """
    tx = context.tx
    say = language(chat.language)
    # Count each message once, though the gallery's sheet can show several photos. A copy whose
    # message is unknown counts as a message of its own.
    messages = {(copy.chat_id, copy.telegram_id or -copy.id): copy for copy in left}.values()
    links, quoted_ids = [], []
    for copy in messages:
        copy_chat = tx.find(Chat, id=copy.chat_id)
        if copy_chat is None or not copy.telegram_id:
            continue
        # A group is not told which other groups its member plays in.
        if chat.is_group and copy_chat.id != chat.id:
            continue
        if copy_chat.telegram_id < SUPERGROUP_BASE:
            number = SUPERGROUP_BASE - copy_chat.telegram_id
            links.append(f"https://t.me/c/{number}/{copy.telegram_id}")
        elif copy_chat.id == chat.id:
            quoted_ids.append(copy.telegram_id)
    links = links[:MOST_LINKS]
    quoted_ids = quoted_ids[:MOST_POINTERS]
    unlisted = len(messages) - len(links) - len(quoted_ids)
    text = lines(
        _headline(say, clearing, len(messages)),
        *(Markup('<a href="{0}">{0}</a>').format(link) for link in links),
        say("Messages that I can’t point you to: {count}.", count=unlisted) if unlisted else None,
        _note_on_other_posts(context, say, clearing),
    )
    tell(context, clearing, text, keyboard, stays=True)
    for message_id in quoted_ids:
        pointer = say("I couldn’t take the photo off this message. Please delete it.")
        args = notice_args(pointer, [], stays=True, reply_to=message_id)
        outbox.reply(tx, chat.id, 0, "notice", context.now, subject=-message_id, args=args)


def _note_on_other_posts(context: Context, say: Language, clearing: Clearing) -> Markup | None:
    """Return a warning if a removed photo is still shown because another member posted it too.

    Otherwise the result is None. A poster's takedown covers only what they posted themselves.
    """
    ban = context.tx.find(Takedown, id=clearing.takedown_id)
    copies = context.tx.all(PhotoCopy, picture_hash=ban.picture_hash) if ban else []
    if any(copy.group_id == clearing.chat_id and copy.step is None for copy in copies):
        return say("Someone else has posted the same photo here. An admin can take that down too.")
    return None


def _headline(say: Language, clearing: Clearing, count: int) -> Markup:
    """Return the first paragraph of the warning that `count` messages may still show a removed
    photo.
    """
    if clearing.cause == "forget":
        return say.plural(
            "Your data is deleted, but {n} message of mine may still show a photo. Telegram won’t"
            " let me change it, so someone in its chat must delete it.",
            "Your data is deleted, but {n} messages of mine may still show a photo. Telegram won’t"
            " let me change them, so someone in their chats must delete them.",
            count,
        )
    return say.plural(
        "The photo is out of play, but {n} message of mine may still show it. Telegram won’t let me"
        " change it, so someone in its chat must delete it.",
        "The photo is out of play, but {n} messages of mine may still show it. Telegram won’t let"
        " me change them, so someone in their chats must delete them.",
        count,
    )
