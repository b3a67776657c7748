"""The rate limits on sending and editing messages, and the choice of which message goes next.

A chat's allowance has two lanes. The steady lane allows a call at fixed intervals, and boards get
two of its calls in three while a reply or a scoreboard waits. The extra lane allows a few more
calls a minute. In a group that makes at most 17 + 3 calls in any minute, and Telegram allows 20.

The whole bot has a pace too, which all workers share by booking their calls in one row.
"""

from collections import Counter
from typing import Literal

from bot.base.clock import MINUTE, SECOND
from bot.chat.messages import kinds
from storage.schema import Chat, OutboxMessage, Timestamp
from storage.transaction import Transaction

Lane = Literal["steady", "extra"]

# These are the milliseconds between a chat's steady calls. A private chat starts on the first step
# and a group on the second. Each slowdown moves a chat one step on.
GAPS = (1050, 3550, 7100, 14200)
# A chat may make this many extra calls in any such window.
EXTRAS = 3
EXTRAS_WINDOW = 61 * SECOND
# After this many steady calls for boards, a message of normal priority gets the next one.
BOARDS_IN_A_ROW = 2
# A message is ranked as if it were due this much later for each other one that its requester has.
DELAY_PER_WAITING_REPLY = 30 * SECOND
# A slowdown lasts this long. A chat that recovered sooner would meet the same limit every minute.
SLOW_FOR = 5 * MINUTE
# The whole bot may make this many calls at once.
BURST = 5
# A chat that has lately used an extra call is tidied only after its steady lane is free this long.
IDLE_BEFORE_TIDY = 10 * SECOND
# The whole bot rests this long if it meets a rate limit while at its full pace.
PAUSE_AFTER_429 = 2 * SECOND
# A booking that is further ahead than this is ignored, as it means that the clock has stepped back.
LONGEST_BOOKING = 10 * SECOND


def choose(chat: Chat, waiting: list[OutboxMessage], now: int) -> tuple[OutboxMessage, Lane] | int:
    """Choose which of a chat's waiting messages gets the next call to Telegram.

    Return the message and its lane, which is the part of the chat's rate limit that the call counts
    against. If no call is allowed yet, return the time at which one will be.
    """
    earliest = min(_earliest_call(chat, message) for message in waiting)
    if earliest > now:
        return earliest
    due = _in_order([message for message in waiting if _due_at(message) <= now])
    high = [message for message in due if kinds.of(message).priority == "high"]
    normal = [message for message in due if kinds.of(message).priority == "normal"]
    extra = next(filter(_may_use_extra, due), None) if _next_extra_at(chat) <= now else None
    # If the steady lane is free and a message of high priority is due, that message goes first.
    if extra and (chat.steady_at > now or not high):
        return extra, "extra"
    # The boards need not give up a steady call if an extra call can serve another message.
    must_boards_yield = extra is None and chat.boards_in_a_row >= BOARDS_IN_A_ROW
    ranked = normal + high if must_boards_yield else high + normal
    return (ranked[0] if ranked else due[0]), "steady"


def spend(tx: Transaction, chat: Chat, message: OutboxMessage, lane: Lane, at: int) -> Chat:
    """Count a call to Telegram against a chat's rate limit, and return the chat's updated row.

    `at` is the time at which the call is to be made.
    """
    if lane == "extra":
        return tx.change(chat, extras_at=[*chat.extras_at, at][-EXTRAS:])
    in_a_row = min(chat.boards_in_a_row + 1, BOARDS_IN_A_ROW) if kinds.of(message).is_board else 0
    gap = steady_gap(chat.is_group, _slowdown(chat, at))
    return tx.change(chat, steady_at=at + gap, boards_in_a_row=in_a_row)


def steady_gap(is_group: bool, slowdown: int = 0) -> int:
    """Return the usual interval between calls to Telegram in one chat, in milliseconds.

    This is the interval of the steady lane. Each step of `slowdown` makes it longer.
    """
    return GAPS[_first_step(is_group) + slowdown]


def _first_step(is_group: bool) -> int:
    """Return the index in `GAPS` of a chat's normal interval between calls to Telegram."""
    return 1 if is_group else 0


def book_call(tx: Transaction, now: int, per_second: int) -> int:
    """Reserve a slot for a call to Telegram under the bot-wide rate limit, and return its time.

    The booking is stored, so the pace holds across all workers.
    """
    booked, gap = _booked(tx), SECOND / per_second
    free_at = booked.at if now < booked.at < now + LONGEST_BOOKING else now
    tx.change(booked, at=free_at + round(gap))
    return max(now, free_at - round((BURST - 1) * gap))


def until_spare(tx: Transaction, now: int) -> int:
    """Return the milliseconds until the bot-wide rate limit has room for a non-urgent call.

    0 means that it has room now.
    """
    # Read the row without locking it. A chat must be locked before this row, and the caller has not
    # locked one yet.
    booked = tx.find(Timestamp, name="calls")
    ahead = booked.at - now if booked else 0
    return ahead if 0 < ahead < LONGEST_BOOKING else 0


def has_spare(chat: Chat, waiting: list[OutboxMessage], now: int) -> bool:
    """Tell whether a chat is quiet enough to spend a call to Telegram on deleting old messages.

    A chat is quiet if it has made no extra call for a minute and no due message could use one. If
    it has made one, it is quiet only if nothing is due and its steady lane has been free for a
    while.
    """
    due = [message for message in waiting if _due_at(message) <= now]
    if max(chat.extras_at, default=0) + EXTRAS_WINDOW <= now:
        return not any(map(_may_use_extra, due))
    return not due and chat.steady_at + IDLE_BEFORE_TIDY <= now


def wait_out(tx: Transaction, chat: Chat, now: int, wait: int, was_bot_busy: bool) -> Chat:
    """Pause the calls in a chat for as long as Telegram's 429 answer asks, and return the chat.

    If the whole bot was at its full pace, that is the likely cause, so the whole bot rests briefly.
    Otherwise the chat is slowed down for some minutes.
    """
    until = now + wait
    if was_bot_busy:
        booked = _booked(tx)
        tx.change(booked, at=max(booked.at, now + PAUSE_AFTER_429))
    else:
        most_slowdown = len(GAPS) - 1 - _first_step(chat.is_group)
        slowdown = min(_slowdown(chat, now) + 1, most_slowdown)
        chat = tx.change(chat, slowdown=slowdown, slow_until=until + SLOW_FOR)
    return tx.change(chat, paused_until=until, steady_at=max(chat.steady_at, until))


def _booked(tx: Transaction) -> Timestamp:
    """Lock and return the row that stores the next free time under the bot-wide rate limit."""
    return tx.ensure(Timestamp(name="calls", at=0), "name")


def _due_at(message: OutboxMessage) -> int:
    """Return the due time of a message that is known to be pending."""
    assert message.due_at is not None
    return message.due_at


def _in_order(due: list[OutboxMessage]) -> list[OutboxMessage]:
    """Sort due messages by how long they have waited, so that busy boards take turns.

    A requester who has several messages waiting gives way to other people, except with a message
    of high priority.
    """
    asked = Counter(message.player_id for message in due if not kinds.of(message).is_board)

    def place(message: OutboxMessage) -> tuple[int, ...]:
        ranked_at = _due_at(message)
        if kinds.of(message).priority != "high":
            ranked_at += (asked[message.player_id] - 1) * DELAY_PER_WAITING_REPLY
        # New posts that fall due together go oldest first, so a race's result precedes its rematch.
        return ranked_at, message.painted_at if message.is_sent else 0, message.id

    return sorted(due, key=place)


def _earliest_call(chat: Chat, message: OutboxMessage) -> int:
    """Return the earliest time at which the bot may call Telegram about a queued message.

    The message must be due, the chat's rate limit must allow a call, and any pause on the chat must
    be over. No other call may still hold the chat's lease, which reserves the chat for one call.
    """
    lane_at = chat.steady_at
    if _may_use_extra(message):
        lane_at = min(lane_at, _next_extra_at(chat))
    return max(lane_at, _due_at(message), chat.paused_until, chat.lease_until)


def _may_use_extra(message: OutboxMessage) -> bool:
    """Tell whether a message may skip its chat's usual interval between calls to Telegram.

    Such a call is called an extra call, and a chat gets only a few in a minute.
    """
    return kinds.of(message).may_edit_with_extra or not message.is_sent


def _next_extra_at(chat: Chat) -> int:
    """Return when a chat may next skip its usual interval between calls to Telegram.

    Such a call is called an extra call. 0 means that one may be made at any time.
    """
    return chat.extras_at[0] + EXTRAS_WINDOW if len(chat.extras_at) >= EXTRAS else 0


def _slowdown(chat: Chat, now: int) -> int:
    """Return a chat's slowdown level, which rises when Telegram rate-limits the chat.

    Each level is one place further on in `GAPS`. The result is 0 once the slowdown has expired.
    """
    return chat.slowdown if now < chat.slow_until else 0
