"""ALLOWED_CHATS: the listed chats, and the private chats of those who play in a listed group."""

from collections.abc import Callable

from bot import play
from bot.play import contest_state, rules
from bot.play.act import Context, act_in
from bot.play.refusals import ChatNotAllowed, LinkNotEnough
from storage import queries
from storage.schema import Chat, Contest

# Whether someone is in a group, by Telegram's word. None if Telegram won't say.
IsInGroup = Callable[[Chat], bool | None]


def refusal_for(
    context: Context, listed: frozenset[int], chat: Chat, link: str | None, is_in: IsInGroup
) -> ChatNotAllowed | None:
    """Return why a chat is shut out, or None if it is let in."""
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
    """A group answers to its id before an upgrade too."""
    return not listed.isdisjoint((chat.telegram_id, chat.former_id))


def _group_of_link(context: Context, link: str | None) -> Chat | None:
    """Return the group whose open race or daily puzzle a link leads to, if there is one."""
    tx, scoreboard = context.tx, contest_state.scoreboard_of(context.tx, link)
    if scoreboard is None or not rules.takes_players(
        tx.get(Contest, scoreboard.contest_id), context.now
    ):
        return None
    return tx.find(Chat, id=scoreboard.chat_id, is_group=True)
