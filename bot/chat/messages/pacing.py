"""A chat's allowance of calls, which message gets the next one, and the pace of the whole bot.

A chat has a steady lane, of which boards get two calls in three while a reply or scoreboard waits, and
a few extra calls a minute. In a group that makes at most 17 + 3 in any minute; Telegram allows 20.
"""

from collections import Counter
from typing import Literal

from bot.base.clock import MINUTE, SECOND
from bot.chat.messages import kinds
from storage.schema import Chat, OutboxMessage, Timestamp
from storage.transaction import Transaction

Lane = Literal["steady", "extra"]

# A private chat starts on the first step and a group on the second; each slowdown is one more.
GAPS = (1050, 3550, 7100, 14200)
EXTRAS = 3
EXTRAS_WINDOW = 61 * SECOND
BOARDS_IN_A_ROW = 2
DELAY_PER_WAITING_REPLY = 30 * SECOND  # for each other message that waits for the same person
SLOW_FOR = 5 * MINUTE  # recovering sooner runs into the same limit again every minute
BURST = 5  # calls of the whole bot that may go at once
IDLE_BEFORE_TIDY = 10 * SECOND
PAUSE_AFTER_429 = 2 * SECOND
LONGEST_BOOKING = 10 * SECOND  # more than this means that the clock has stepped back


def choose(chat: Chat, waiting: list[OutboxMessage], now: int) -> tuple[OutboxMessage, Lane] | int:
    """The message to draw now; or else when to ask again."""
    opens_at = min(_opens_at(chat, message) for message in waiting)
    if opens_at > now:
        return opens_at
    due = _in_order([message for message in waiting if (message.due_at or 0) <= now])
    boards = [message for message in due if kinds.of(message).priority == "high"]
    others = [message for message in due if kinds.of(message).priority == "normal"]
    extra = next(filter(_may_use_extra, due), None) if _extra_at(chat) <= now else None
    if extra and (chat.steady_at > now or not boards):
        return extra, "extra"
    is_owed = not extra and chat.boards_in_a_row >= BOARDS_IN_A_ROW
    return ((others + boards if is_owed else boards + others) or due)[0], "steady"


def spend(tx: Transaction, chat: Chat, message: OutboxMessage, lane: Lane, at: int) -> Chat:
    if lane == "extra":
        return tx.change(chat, extras_at=[*chat.extras_at, at][-EXTRAS:])
    in_a_row = min(chat.boards_in_a_row + 1, BOARDS_IN_A_ROW) if kinds.of(message).is_board else 0
    gap = GAPS[chat.is_group + _slowdown(chat, at)]
    return tx.change(chat, steady_at=at + gap, boards_in_a_row=in_a_row)


def book_call(tx: Transaction, now: int, per_second: int) -> int:
    """When the bot's next call may go, whichever worker makes it."""
    booked, gap = _booked(tx), SECOND / per_second
    free_at = booked.at if now < booked.at < now + LONGEST_BOOKING else now
    tx.change(booked, at=free_at + round(gap))
    return max(now, free_at - round((BURST - 1) * gap))


def until_spare(tx: Transaction, now: int) -> int:
    """0 if no call of the whole bot is booked ahead."""
    ahead = _booked(tx).at - now
    return ahead if 0 < ahead < LONGEST_BOOKING else 0


def has_spare(chat: Chat, waiting: list[OutboxMessage], now: int) -> bool:
    """Either no extra call has been wanted for a minute, or no call at all for a while."""
    due = [message for message in waiting if (message.due_at or 0) <= now]
    if max(chat.extras_at, default=0) + EXTRAS_WINDOW <= now:
        return not any(map(_may_use_extra, due))
    return not due and chat.steady_at + IDLE_BEFORE_TIDY <= now


def wait_out(tx: Transaction, chat: Chat, now: int, wait: int, was_bot_busy: bool) -> Chat:
    """After a 429. If the whole bot was at full pace, it rests, and the chat is not slowed."""
    until = now + wait
    if was_bot_busy:
        booked = _booked(tx)
        tx.change(booked, at=max(booked.at, now + PAUSE_AFTER_429))
    else:
        slowdown = min(_slowdown(chat, now) + 1, len(GAPS) - 1 - chat.is_group)
        chat = tx.change(chat, slowdown=slowdown, slow_until=until + SLOW_FOR)
    return tx.change(chat, paused_until=until, steady_at=max(chat.steady_at, until))


def _booked(tx: Transaction) -> Timestamp:
    return tx.ensure(Timestamp(name="calls", at=0), "name")


def _in_order(due: list[OutboxMessage]) -> list[OutboxMessage]:
    """First come, first served, so busy boards take turns; but who asks for much gives way."""
    asked = Counter(message.player_id for message in due if not kinds.of(message).is_board)

    def place(message: OutboxMessage) -> tuple[int, ...]:
        behind = (
            0
            if kinds.of(message).priority == "high"
            else (asked[message.player_id] - 1) * DELAY_PER_WAITING_REPLY
        )
        return (message.due_at or 0) + behind, message.painted_at, message.id

    return sorted(due, key=place)


def _opens_at(chat: Chat, message: OutboxMessage) -> int:
    lane_at = min(chat.steady_at, _extra_at(chat)) if _may_use_extra(message) else chat.steady_at
    return max(lane_at, message.due_at or 0, chat.paused_until, chat.lease_until)


def _may_use_extra(message: OutboxMessage) -> bool:
    return kinds.of(message).may_edit_with_extra or not message.is_sent


def _extra_at(chat: Chat) -> int:
    return chat.extras_at[0] + EXTRAS_WINDOW if len(chat.extras_at) >= EXTRAS else 0


def _slowdown(chat: Chat, now: int) -> int:
    return chat.slowdown if now < chat.slow_until else 0
