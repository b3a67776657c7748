"""Enforces the ALLOWED_CHATS setting, with which an operator restricts the bot to some chats.

The listed chats are allowed, and so are the private chats of people who are in a listed group.
"""

from collections.abc import Callable

from bot import play
from bot.play import contest_state, rules
from bot.play.act import Context, act_in
from bot.play.refusals import ChatNotAllowed, LinkNotEnough
from storage import queries
from storage.schema import Chat, Contest

# Such a function asks Telegram whether one person is in a group. None means that it won't say.
IsInGroup = Callable[[Chat], bool | None]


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
) -> ChatNotAllowed | None:
    """Return a refusal if the ALLOWED_CHATS setting shuts this chat out, or else None.

    A chat that is shut out is marked as removed, so that its data is pruned in time.
    """
    refusal = _refusal_for(context, listed, chat, link, is_in)
    if refusal:
        context.tx.change(chat, removed_at=chat.removed_at or context.now)
    return refusal


def _refusal_for(
    context: Context, listed: frozenset[int], chat: Chat, link: str | None, is_in: IsInGroup
) -> ChatNotAllowed | None:
    if not listed or _is_listed(chat, listed):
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
