"""The transaction after a call: give back the lease, and record what came of it."""

from bot import play
from bot.base.clock import HOUR, MINUTE, SECOND
from bot.chat.botapi.client import backoff
from bot.chat.messages import kinds, pacing, photo_copies, spare
from bot.chat.messages.calls import Outcome, Result
from bot.chat.messages.claim import Call, drop_or_stall
from bot.chat.messages.content import notice_args
from bot.chat.messages.follow import SPARE_LIFE, follow_upgrade, unpin
from bot.play.act import Context
from bot.texts.language import language
from storage import outbox
from storage.schema import Chat, OutboxMessage
from storage.transaction import Transaction

MOST_FAILURES = 1000  # some five hours of trying
NO_ANIMATIONS_FOR = 6 * HOUR
# After each send that may have landed. The last try is for when sending alone was broken.
RESEND_AFTER = {1: SECOND, 2: 5 * SECOND, 3: 30 * SECOND, 4: HOUR}
DENIED = "denied"  # in place of a media key, once the chat has been told that we can't show any


def record_outcome(context: Context, call: Call, outcome: Outcome) -> None:
    tx, now = context.tx, context.now
    chat = tx.lock(Chat, id=call.chat.id)
    if chat is None:
        return
    is_ours = chat.lease == call.chat.lease
    if is_ours:
        chat = tx.change(chat, lease=None, lease_until=0)
    if outcome.result is Result.FLOODED:
        chat = pacing.wait_out(tx, chat, now, outcome.wait, call.is_bot_busy)
    if chat.telegram_id != call.chat.telegram_id:
        return  # the group was upgraded meanwhile, and its messages are posted anew
    _record_copies(tx, call, outcome, is_ours)
    for claimed in call.messages:
        message = tx.lock(OutboxMessage, id=claimed.id)
        if message is None:
            if claimed.is_live and outcome.sent_id:
                outbox.delete_sent(tx, chat.id, outcome.sent_id, now)
        elif outcome.result is Result.DONE:
            _succeed(context, call, message, outcome.sent_id, is_ours)
            _follow_up(tx, chat, call, outcome.sent_id, now)
        elif message.telegram_id == claimed.telegram_id:
            _fail(tx, chat, call, message, outcome, now)
    if outcome.result is Result.UPGRADED:
        follow_upgrade(context, chat.telegram_id, outcome.new_chat_id)


def _record_copies(tx: Transaction, call: Call, outcome: Outcome, is_ours: bool) -> None:
    """Bring the record of photos on messages into line with what a call is known to have done."""
    if call.action in ("pin", "unpin") or outcome.result is Result.UNKNOWN:
        return
    if outcome.sent_id:
        photo_copies.place(tx, call.copies, outcome.sent_id)
    elif call.message.telegram_id is None:
        photo_copies.strike_off(tx, call.copies)
    elif outcome.result is Result.MESSAGE_GONE and len(call.messages) == 1:
        photo_copies.keep_only(tx, call.chat, call.message.telegram_id, [])
    # A call that outlived its lease may have landed before a newer one.
    elif outcome.result is Result.DONE and is_ours:
        for telegram_id in call.telegram_ids:
            photo_copies.keep_only(tx, call.chat, telegram_id, call.copies)


def _succeed(
    context: Context, call: Call, message: OutboxMessage, sent_id: int | None, is_ours: bool
) -> None:
    tx, now = context.tx, context.now
    claimed, content = call.message, call.content
    if content is None or message.is_reply:
        is_current = message.wanted == claimed.wanted
        if message.is_kept:
            tx.change(
                message,
                telegram_id=sent_id or message.telegram_id,
                drawn=claimed.wanted,
                due_at=None if is_current else now,
                unsure_sends=0,
            )
        elif content is None or is_current:
            tx.remove(OutboxMessage, id=message.id)
        else:
            tx.change(message, unsure_sends=0, due_at=now)
        return
    if sent_id and not message.is_sent:
        message = outbox.note_sent(tx, message, sent_id, now)
    elif sent_id:
        outbox.adopt_or_delete(tx, message, sent_id, now)
    if not is_ours or message.telegram_id != (sent_id or claimed.telegram_id):
        # This call may have landed on top of a newer one, or on a copy that is no longer in use.
        tx.change(message, shown_media=None)
        outbox.mark_stale(tx, message.kind, message.subject, now)
        return
    tx.change(
        message,
        drawn=claimed.wanted,
        due_at=None if message.wanted == claimed.wanted else max(now, message.due_at or 0),
        shown_media=content.media.key if content.media else None,
        failures=0,
    )
    if content.on_shown:
        content.on_shown(context)
    if content.lasts is not None and content.lasts > MINUTE:
        tx.change(message, spare_at=now + content.lasts)  # all dailies end at the same moment
    elif content.lasts is not None:
        outbox.mark_stale(tx, message.kind, message.subject, now + content.lasts)


def _follow_up(tx: Transaction, chat: Chat, call: Call, sent_id: int | None, now: int) -> None:
    message = call.message
    if call.action == "pin":
        unpin(tx, chat, now)
        tx.change(chat, pinned_id=message.telegram_id)
    if sent_id and call.content and call.content.is_pinned:
        outbox.reply(
            tx, chat.id, message.topic, "pin", now, editing=sent_id, life=SPARE_LIFE, is_spare=True
        )
    spare.tidy_later(tx, chat, message, sent_id or message.telegram_id or 0, now)


def _fail(
    tx: Transaction, chat: Chat, call: Call, message: OutboxMessage, outcome: Outcome, now: int
) -> None:
    if outcome.result is not Result.UNKNOWN:
        message = tx.change(
            message, unsure_sends=min(message.unsure_sends, call.message.unsure_sends)
        )
    traits, is_live_edit = kinds.of(message), message.is_live and message.is_sent
    match outcome.result:
        case Result.FLOODED | Result.UPGRADED:
            pass
        case Result.UNKNOWN if not message.is_sent:
            tx.change(message, due_at=now + RESEND_AFTER.get(message.unsure_sends, 0))
        case Result.FAILED | Result.UNKNOWN if message.failures < MOST_FAILURES:
            _retry(tx, message, now)
        case Result.REFUSED if len(call.messages) > 1:
            _retry(tx, message, now)
        case Result.NO_ANIMATIONS if call.is_animation:
            tx.change(chat, no_animations_until=now + NO_ANIMATIONS_FOR)
            _explain(tx, chat, message, outcome.result, now)
        case Result.REFUSED if call.is_animation and call.media:
            tx.change(message, args=message.args | {"refused": call.media.key})
        case Result.NO_PHOTOS if traits.is_picture_optional and call.media:
            tx.change(message, args=message.args | {"refused": call.media.key})
        case Result.MESSAGE_GONE if call.content and call.content.is_over:
            tx.remove(OutboxMessage, id=message.id)
        case Result.MESSAGE_GONE | Result.REFUSED if is_live_edit:
            outbox.repost(tx, message, now, is_gone=outcome.result is Result.MESSAGE_GONE)
        case Result.NO_PHOTOS:
            if call.message.shown_media != DENIED and traits.asks_for_photo_rights:
                _explain(tx, chat, message, outcome.result, now)
            drop_or_stall(tx, chat, tx.change(message, shown_media=DENIED))
        case Result.REMOVED:
            tx.change(chat, removed_at=chat.removed_at or now)
            play.cancel_daily(tx, chat.id)
            for each in outbox.pending(tx, chat.id):
                drop_or_stall(tx, chat, each)
        case _:
            drop_or_stall(tx, chat, message)


def _retry(tx: Transaction, message: OutboxMessage, now: int) -> None:
    tx.change(message, failures=message.failures + 1, due_at=now + backoff(message.failures))


def _explain(tx: Transaction, chat: Chat, message: OutboxMessage, lack: Result, now: int) -> None:
    say = language(chat.language)
    if lack is Result.NO_PHOTOS:
        text = say(
            "I need permission to send photos here. An admin can give it in the group’s settings."
        )
    else:
        text = say("I’m not allowed to send GIFs here, so we’ll play without animations.")
    outbox.reply(tx, chat.id, message.topic, "notice", now, args=notice_args(text, [], stays=True))
