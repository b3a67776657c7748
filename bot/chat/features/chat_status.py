"""Handles Telegram's notices about a chat, such as the bot being added or a member leaving."""

import logging
from dataclasses import replace

from telegram import ChatMemberUpdated

from bot import play
from bot.base.clock import SECOND
from bot.chat.botapi.client import Api
from bot.chat.botapi.members import is_present
from bot.chat.features import help
from bot.chat.messages.follow import follow_upgrade, retry_stalled
from bot.chat.request import ChatRequest
from bot.engine import allowed_chats
from bot.engine.engine import Engine
from bot.engine.scheduler import JobHandler, finish
from bot.play.act import Context
from storage import queries
from storage.schema import Chat, Job
from storage.transaction import Transaction

# An update from a new supergroup can arrive just before the notice that it was upgraded from a
# group that the bot knows. So a new chat is greeted, or turned away, only after this delay.
UPGRADE_GRACE = SECOND

log = logging.getLogger(__name__)


def on_own_status(request: ChatRequest, change: ChatMemberUpdated) -> None:
    """Handle the notice that the bot was added to a chat or removed, or that its rights changed."""
    tx, chat = request.tx, request.chat
    if change.chat.id != chat.telegram_id:
        # The notice is about the group that this chat was before its upgrade.
        return
    if not is_present(change.new_chat_member):
        tx.change(chat, removed_at=request.now, was_greeted=False, was_turned_away=False)
        play.cancel_daily(tx, chat.id)
        return
    if request.engine.refusal_of_chat(request, request.chat):
        tell_not_allowed(request)
        return
    # The bot may have gained rights, so whatever Telegram refused before gets another try.
    chat = retry_stalled(request, chat)
    chat = tx.change(chat, no_animations_until=0)
    if chat.is_group and not chat.was_greeted and not is_present(change.old_chat_member):
        tx.change(chat, was_greeted=True)
        later = replace(request, now=request.now + UPGRADE_GRACE)
        help.greet(later, request.api, chat)


def on_member_left(request: ChatRequest) -> None:
    if request.message and request.message.left_chat_member:
        play.drop_member(request, request.message.left_chat_member.id)


def on_chat_reopened(request: ChatRequest) -> None:
    """Retry the messages that could not be sent to a chat or topic that the bot may write to again.

    Telegram gives notice when a forum topic is reopened, and when a player lets the bot write to
    them from the app. Like any update from a chat, the notice also sets the chat's `may_write`.
    """
    if not request.engine.refusal_of_chat(request, request.chat):
        retry_stalled(request, request.chat, request.topic)


def on_upgrade(request: ChatRequest) -> None:
    """Carry a group's games and messages over to the supergroup that it has become.

    Telegram sends a notice in each of the two chats, and each notice names the other chat.
    """
    if message := request.message:
        old_id = message.migrate_from_chat_id or message.chat_id
        follow_upgrade(request, old_id, message.migrate_to_chat_id or message.chat_id)


def tell_not_allowed(request: ChatRequest) -> None:
    """Tell a chat that is not in ALLOWED_CHATS that the bot is private, and log the chat's id.

    The notice includes the id, so that someone can pass it to the bot's owner. A chat is told only
    once.
    """
    say, chat = request.say, request.chat
    if chat.was_turned_away:
        return
    request.tx.change(chat, was_turned_away=True)
    kind = "group" if chat.is_group else "private chat"
    log.info("Refused the %s %d, which is not in ALLOWED_CHATS", kind, chat.telegram_id)
    if chat.is_group:
        text = say(
            "This bot is private. To play here, give its owner this chat’s id: <code>{id}</code>",
            id=chat.telegram_id,
        )
    else:
        text = say(
            "This bot is private. If we share a group, send me a command there first."
            " Or give my owner this chat’s id: <code>{id}</code>",
            id=chat.telegram_id,
        )
    later = replace(request, now=request.now + UPGRADE_GRACE)
    later.tell("turned away", text, stays=True)


def greeting_job(api: Api) -> JobHandler:
    """Return the handler of the job that greets each turned-away group that is now allowed.

    ALLOWED_CHATS changes only when the bot starts, so the job runs then.
    """

    async def run(engine: Engine, job: Job) -> None:
        def newly_allowed(tx: Transaction) -> list[Chat]:
            groups = queries.turned_away_groups(tx)
            return [each for each in groups if allowed_chats.allows(engine.allowed_chats, each)]

        def greet_all(context: Context) -> None:
            for group in newly_allowed(context.tx):
                context.tx.change(group, was_turned_away=False)
                help.greet(context, api, retry_stalled(context, group))

        await finish(engine, job, greet_all, newly_allowed)

    return JobHandler(run, at_once=1)
