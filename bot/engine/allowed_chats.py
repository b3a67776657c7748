"""Enforces the ALLOWED_CHATS setting, with which an operator restricts the bot to some chats.

The listed chats are allowed, and so are the private chats of people who are in a listed group.
"""

from collections.abc import Callable

from bot import play
from bot.play import contest_state, membership, rules
from bot.play.act import Context, act_in
from bot.play.refusals import ChatNotAllowed, LinkNotEnough
from storage import queries
from storage.schema import Chat, Contest
from storage.transaction import Transaction

# An `IsInGroup` function asks Telegram whether one person is in a group. It returns None if
# Telegram won't say.
IsInGroup = Callable[[Chat], bool | None]
# A `FindGroup` function asks Telegram which of the given groups one person is in, and returns that
# group's id. All ids are Telegram's. It returns None if the person is in none of the groups, or if
# Telegram won't say.
FindGroup = Callable[[list[int]], int | None]

# A newcomer is looked for in at most this many of the listed groups.
MOST_SEARCHED = 20


def no_answer(group: Chat) -> None:
    """Stand in for a check of group membership, and always return None for "unknown".

    This is the default `IsInGroup`, for when there is no person to ask Telegram about, as in a job.
    """
    return


def apply(
    context: Context,
    listed: frozenset[int],
    chat: Chat,
    link: str | None = None,
    is_in: IsInGroup = no_answer,
    admit: Callable[[], bool] = lambda: False,
) -> ChatNotAllowed | None:
    """Return a refusal if the ALLOWED_CHATS setting shuts this chat out, or else None.

    Before a private chat is shut out, `admit` is called, and the chat is allowed if it returns
    True. A chat that is shut out is marked as removed, so that its data is pruned later.
    """
    refusal = _refusal_for(context, listed, chat, link, is_in)
    if refusal is None or (not chat.is_group and admit()):
        return None
    context.tx.change(chat, removed_at=chat.removed_at or context.now)
    return refusal


def admit_newcomer(
    context: Context, listed: frozenset[int], private: Chat, name: str, find_group: FindGroup
) -> bool:
    """Put a person on record if Telegram says that they are in a listed group.

    The result tells whether they were admitted. A group that has barred them doesn't count.
    """
    # A private chat has the same Telegram id as its person.
    tx, user_id, group_ids = context.tx, private.telegram_id, []
    # Telegram gives groups negative ids.
    for listed_id in sorted(each for each in listed if each < 0)[:MOST_SEARCHED]:
        group = membership.peek_at_chat(tx, listed_id)
        if not membership.is_barred(tx, user_id, group.id if group else None):
            group_ids.append(group.telegram_id if group else listed_id)
    found = find_group(group_ids) if group_ids else None
    if found is None or found not in group_ids:
        return False
    play.admit(context, found, user_id, name, private.language)
    return True


def allows(listed: frozenset[int], chat: Chat) -> bool:
    """Tell whether ALLOWED_CHATS lists this chat itself, or is not set at all."""
    return not listed or _is_listed(chat, listed)


def has_admitted(tx: Transaction, listed: frozenset[int], user_id: int) -> bool:
    """Tell whether ALLOWED_CHATS allows a person, without asking Telegram.

    It does if it is not set, if it lists the person, or if they are on record in a listed group.
    """
    if not listed or user_id in listed:
        return True
    return any(_is_listed(group, listed) for group in queries.groups_of(tx, user_id))


def _refusal_for(
    context: Context, listed: frozenset[int], chat: Chat, link: str | None, is_in: IsInGroup
) -> ChatNotAllowed | None:
    if allows(listed, chat):
        return None
    if chat.is_group:
        return ChatNotAllowed()
    # Telegram need not tell a bot that someone has gone, so our own record is checked against it.
    for group in queries.groups_of(context.tx, chat.telegram_id):
        if _is_listed(group, listed):
            if is_in(group) is not False:
                return None
            play.drop_member(act_in(context, group), chat.telegram_id)
    # A link can be kept or forwarded, so it lets in only someone who is known to be in its group.
    source = _group_of_link(context, link)
    if source is None or not _is_listed(source, listed):
        return ChatNotAllowed()
    if (is_member := is_in(source)) is None:
        return LinkNotEnough()
    return None if is_member else ChatNotAllowed()


def _is_listed(chat: Chat, listed: frozenset[int]) -> bool:
    """Tell whether a chat's Telegram id is in `listed`, the ids of the ALLOWED_CHATS setting.

    The id that a group had before it was upgraded to a supergroup counts too.
    """
    return not listed.isdisjoint((chat.telegram_id, chat.former_id))


def _group_of_link(context: Context, link: str | None) -> Chat | None:
    """Return the group that a link to a race or daily puzzle came from.

    The result is None if the link is not a group's, or if its contest takes no more players.
    """
    tx = context.tx
    if (scoreboard := contest_state.scoreboard_of(tx, link)) is None:
        return None
    if not rules.takes_players(tx.get(Contest, scoreboard.contest_id), context.now):
        return None
    return tx.find(Chat, id=scoreboard.chat_id, is_group=True)
