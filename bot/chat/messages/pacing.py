"""A chat's allowance of calls, and which message gets the next one.

There is a steady lane, which boards and cards get first, and a few extra calls a minute for
everything else. In a group that makes at most 17 + 3 in any minute; Telegram allows 20.
"""

from dataclasses import replace

from bot.base.clock import MINUTE, SECOND
from storage.schema import Chat, OutboxMessage
from storage.transaction import Transaction

# A private chat starts on the first step and a group on the second; each slowdown is one more.
GAPS = (1050, 3550, 7100, 14200)
EXTRAS = 3
EXTRAS_WINDOW = 61 * SECOND
SLOW_FOR = 5 * MINUTE  # recovering sooner runs into the same limit again every minute


def choose(chat: Chat, waiting: list[OutboxMessage], now: int) -> tuple[OutboxMessage, Chat] | int:
    """The message to draw now and the chat with that call spent; or else when to ask again."""
    opens_at = min(_opens_at(chat, message) for message in waiting)
    if opens_at > now:
        return opens_at
    due = sorted((message for message in waiting if (message.due_at or 0) <= now), key=_order)
    live = [message for message in due if message.is_live]
    steady = replace(chat, steady_at=now + _gap(chat, now))
    if live and chat.steady_at <= now:
        return live[0], steady
    first = next(filter(_may_use_extra, due))
    if _extra_at(chat) <= now:
        return first, replace(chat, extras_at=[*chat.extras_at, now][-EXTRAS:])
    return first, steady


def slow_down(tx: Transaction, chat: Chat, now: int, wait: int) -> Chat:
    """After a 429 with its `wait`, or after a held call, with none."""
    slowdown = min(_slowdown(chat, now) + 1, len(GAPS) - 1 - chat.is_group)
    until = now + (wait or GAPS[chat.is_group + slowdown])
    return tx.change(
        chat, slowdown=slowdown, slow_until=until + SLOW_FOR, paused_until=until, steady_at=until
    )


def _order(message: OutboxMessage) -> tuple[int, ...]:
    """First come, first served: busy boards take turns, and a new one can't push in."""
    return message.due_at or 0, message.painted_at, message.id


def _opens_at(chat: Chat, message: OutboxMessage) -> int:
    lane_at = min(chat.steady_at, _extra_at(chat)) if _may_use_extra(message) else chat.steady_at
    return max(lane_at, message.due_at or 0, chat.paused_until, chat.lease_until)


def _may_use_extra(message: OutboxMessage) -> bool:
    return not message.is_live or message.telegram_id is None


def _extra_at(chat: Chat) -> int:
    return chat.extras_at[0] + EXTRAS_WINDOW if len(chat.extras_at) >= EXTRAS else 0


def _slowdown(chat: Chat, now: int) -> int:
    return chat.slowdown if now < chat.slow_until else 0


def _gap(chat: Chat, now: int) -> int:
    return GAPS[chat.is_group + _slowdown(chat, now)]
