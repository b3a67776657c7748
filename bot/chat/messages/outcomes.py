"""This module records the result of a call to Telegram, such as sending or editing a message.

Each call holds a lease, which reserves the chat for that call alone. The database transaction that
records the result also releases the lease, so that the chat's next call can be made.
"""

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

# The painter gives up on a message after this many failures in a row, which take some five hours.
MOST_FAILURES = 1000
# A chat that has refused an animation is sent none for this long.
NO_ANIMATIONS_FOR = 6 * HOUR
# This is the wait before another send, by the number of sends that may have landed. The long last
# wait is for an outage in which Telegram answers other calls, and only sending is broken.
RESEND_AFTER = {1: SECOND, 2: 5 * SECOND, 3: 30 * SECOND, 4: HOUR}
# A message's `shown_media` holds this once its chat has been told that the bot may not send photos,
# so that a retry doesn't tell the chat again.
DENIED = "denied"


def record_outcome(context: Context, call: Call, outcome: Outcome) -> None:
    """Update a chat and its outbox messages according to how a call to Telegram has ended.

    This also releases the lease that reserved the chat for the call.
    """
    tx, now = context.tx, context.now
    chat = tx.lock(Chat, id=call.chat.id)
    if chat is None:
        return
    held_lease = chat.lease == call.chat.lease
    if held_lease:
        chat = tx.change(chat, lease=None, lease_until=0)
    if outcome.result is Result.FLOODED:
        chat = pacing.wait_out(tx, chat, now, outcome.wait, call.is_bot_busy)
    if chat.telegram_id != call.chat.telegram_id:
        # The group was upgraded during the call, and its messages are being posted anew.
        return
    _record_copies(tx, call, outcome, held_lease)
    for claimed in call.messages:
        message = tx.lock(OutboxMessage, id=claimed.id)
        if message is None:
            # The row was deleted during the call. If a live message was just sent, it is unwanted.
            if claimed.is_live and outcome.sent_id:
                outbox.delete_sent(tx, chat.id, outcome.sent_id, now)
        elif outcome.result is Result.DONE:
            if message.is_live and call.action == "draw":
                _record_live_drawn(context, call, message, outcome.sent_id, held_lease)
            else:
                _record_reply_done(tx, call, message, outcome.sent_id, now)
            _follow_up(tx, chat, call, outcome.sent_id, now)
        elif message.telegram_id == claimed.telegram_id:
            _record_failure(tx, chat, call, message, outcome, now)
    if outcome.result is Result.UPGRADED:
        follow_upgrade(context, chat.telegram_id, outcome.new_chat_id)


def _record_copies(tx: Transaction, call: Call, outcome: Outcome, held_lease: bool) -> None:
    """Update the record of which messages show a player's photo, after a call to Telegram.

    Only what the call is known to have done is recorded.
    """
    if call.action in ("pin", "unpin") or outcome.result is Result.UNKNOWN:
        return
    if outcome.sent_id:
        photo_copies.place(tx, call.copies, outcome.sent_id)
    elif call.message.telegram_id is None:
        # The send failed, so no message shows these copies.
        photo_copies.strike_off(tx, call.copies)
    elif outcome.result is Result.MESSAGE_GONE and len(call.messages) == 1:
        photo_copies.keep_only(tx, call.chat, call.message.telegram_id, [])
    # A call that outlived its lease proves nothing, since a newer call may have landed after it.
    elif outcome.result is Result.DONE and held_lease:
        for telegram_id in call.telegram_ids:
            photo_copies.keep_only(tx, call.chat, telegram_id, call.copies)


def _record_reply_done(
    tx: Transaction, call: Call, message: OutboxMessage, sent_id: int | None, now: int
) -> None:
    """Record that Telegram has accepted a one-off message, normally by deleting its outbox row.

    The row stays if the reply is kept, or if it was asked for again during the call and so must be
    drawn once more.
    """
    is_current = message.wanted == call.message.wanted
    if message.is_kept:
        tx.change(
            message,
            telegram_id=sent_id or message.telegram_id,
            drawn=call.message.wanted,
            due_at=None if is_current else now,
            unsure_sends=0,
        )
    elif is_current or call.action != "draw":
        tx.remove(OutboxMessage, id=message.id)
    else:
        tx.change(message, unsure_sends=0, due_at=now)


def _record_live_drawn(
    context: Context, call: Call, message: OutboxMessage, sent_id: int | None, held_lease: bool
) -> None:
    """Record a successful send or edit of a message that the bot keeps up to date, such as a board.

    This also schedules its next edit, if it needs one. `message` is its row as it is after the
    call. `held_lease` is False if the call outlived its lease, so that another worker may have
    drawn the message meanwhile.
    """
    tx, now = context.tx, context.now
    claimed, content = call.message, call.content
    assert content is not None
    if sent_id and not message.is_sent:
        message = outbox.note_sent(tx, message, sent_id, now)
    elif sent_id:
        outbox.adopt_or_delete(tx, message, sent_id, now)
    if not held_lease or message.telegram_id != (sent_id or claimed.telegram_id):
        # The call may have overwritten a newer one, or drawn a Telegram message that the row does
        # not name any more. Either way, we don't know what the row's own message shows.
        tx.change(message, shown_media=None)
        outbox.mark_stale(tx, message.kind, message.subject, now)
        return
    # A message that went out of date during the call is due again, and keeps any later due time.
    is_current = message.wanted == claimed.wanted
    tx.change(
        message,
        drawn=claimed.wanted,
        due_at=None if is_current else max(now, message.due_at or now),
        shown_media=content.media.key if content.media else None,
        failures=0,
    )
    if content.on_shown:
        content.on_shown(context)
    if content.lasts is not None and content.lasts > MINUTE:
        # An edit that is planned far ahead is not urgent. It waits for a call to spare, because
        # every chat's daily ends at the same moment.
        tx.change(message, spare_at=now + content.lasts)
    elif content.lasts is not None:
        outbox.mark_stale(tx, message.kind, message.subject, now + content.lasts)


def _follow_up(tx: Transaction, chat: Chat, call: Call, sent_id: int | None, now: int) -> None:
    """Queue any pin, unpin or later deletion that is needed after a successful call to Telegram."""
    message = call.message
    if call.action == "pin":
        unpin(tx, chat, now)
        tx.change(chat, pinned_id=message.telegram_id)
    if sent_id and call.content and call.content.is_pinned:
        outbox.reply(
            tx, chat.id, message.topic, "pin", now, editing=sent_id, life=SPARE_LIFE, is_spare=True
        )
    if shown_id := sent_id or message.telegram_id:
        spare.tidy_later(tx, chat, message, shown_id, now)


def _record_failure(
    tx: Transaction, chat: Chat, call: Call, message: OutboxMessage, outcome: Outcome, now: int
) -> None:
    """Retry, repost or give up on an outbox message whose call to Telegram has failed.

    If Telegram refused an animation or an optional picture, the retry goes without it.
    """
    if outcome.result is not Result.UNKNOWN:
        # The claim counted a send as unsure in advance, but this one is known not to have landed.
        message = tx.change(
            message, unsure_sends=min(message.unsure_sends, call.message.unsure_sends)
        )
    traits, is_live_edit = kinds.of(message), message.is_live and message.is_sent
    match outcome.result:
        case Result.FLOODED | Result.UPGRADED:
            # The message stays pending, and `record_outcome` deals with the chat.
            pass
        case Result.UNKNOWN if not message.is_sent:
            tx.change(message, due_at=now + RESEND_AFTER.get(message.unsure_sends, 0))
        case Result.FAILED | Result.UNKNOWN if message.failures < MOST_FAILURES:
            _retry(tx, message, now)
        case Result.REFUSED if len(call.messages) > 1:
            # One removal may have failed the whole batch, so each is retried alone.
            _retry(tx, message, now)
        case Result.NO_ANIMATIONS if call.is_animation:
            tx.change(chat, no_animations_until=now + NO_ANIMATIONS_FOR)
            _tell_of_missing_right(tx, chat, message, outcome.result, now)
        case Result.REFUSED if call.is_animation and call.media:
            tx.change(message, args=message.args | {"refused": call.media.key})
        case Result.NO_PHOTOS if traits.is_picture_optional and call.media:
            tx.change(message, args=message.args | {"refused": call.media.key})
        case Result.MESSAGE_GONE if call.content and call.content.is_over:
            tx.remove(OutboxMessage, id=message.id)
        case _ if message.inline_id:
            _record_inline_refusal(tx, chat, call, message, outcome)
        case Result.MESSAGE_GONE | Result.REFUSED | Result.OTHER_FORM if is_live_edit:
            outbox.repost(tx, message, now, is_gone=outcome.result is Result.MESSAGE_GONE)
        case Result.NO_PHOTOS:
            if call.message.shown_media != DENIED and traits.asks_for_photo_rights:
                _tell_of_missing_right(tx, chat, message, outcome.result, now)
            drop_or_stall(tx, chat, tx.change(message, shown_media=DENIED))
        case Result.REMOVED:
            tx.change(chat, removed_at=chat.removed_at or now)
            play.cancel_daily(tx, chat.id)
            for each in outbox.pending(tx, chat.id):
                drop_or_stall(tx, chat, each)
        case _:
            drop_or_stall(tx, chat, message)


def _record_inline_refusal(
    tx: Transaction, chat: Chat, call: Call, message: OutboxMessage, outcome: Outcome
) -> None:
    """Retry a refused edit of an inline message in another way, or else stall the message.

    An inline message can't be posted anew. Only this message is affected, since the venue's other
    messages may be in other chats.
    """
    if outcome.result is Result.OTHER_FORM and not message.failures:
        args = message.args | {"is_other_form": not message.args.get("is_other_form")}
        tx.change(message, args=args, failures=1)
    elif call.new_media:
        tx.change(message, args=message.args | {"refused": call.new_media.key})
    else:
        drop_or_stall(tx, chat, message)


def _retry(tx: Transaction, message: OutboxMessage, now: int) -> None:
    """Count a failed call for a message, and schedule a retry after a wait that grows each time."""
    tx.change(message, failures=message.failures + 1, due_at=now + backoff(message.failures))


def _tell_of_missing_right(
    tx: Transaction, chat: Chat, message: OutboxMessage, lack: Result, now: int
) -> None:
    """Queue a message telling a chat that the bot lacks permission to send photos or animations."""
    say = language(chat.language)
    if lack is Result.NO_PHOTOS:
        text = say(
            "I need permission to send photos here. An admin can give it in the group’s settings."
        )
    else:
        text = say("I’m not allowed to send GIFs here, so we’ll play without animations.")
    outbox.reply(tx, chat.id, message.topic, "notice", now, args=notice_args(text, [], stays=True))
