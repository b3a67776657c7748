"""Decides whether someone may act in a chat at all, before play looks at what they ask for.

Two things can keep a person out: the operator's ALLOWED_CHATS, and a bar. Neither keeps anyone
from reading or deleting their own data in a private chat.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from bot import play
from bot.base.clock import HOUR
from bot.engine import allowed_chats
from bot.engine.allowed_chats import IsInGroup
from bot.play import contest_state, membership
from bot.play.act import Context
from bot.play.refusals import AdminsUnknown, Barred, Refusal
from storage.schema import Bar, Chat, FrontEnd, Player
from storage.transaction import Transaction

# An audience says whom a command or button serves in a private chat.
# - "allowed": only people who pass ALLOWED_CHATS and the bars. Nearly everything is for them.
# - "on_record": also anyone who has a player's row, since they must be able to see to their data.
# - "anyone": everyone. Nobody is put on record, since they may have been forgotten a moment ago.
Audience = Literal["allowed", "on_record", "anyone"]


@dataclass(frozen=True, kw_only=True)
class Actor:
    """Who is acting and in which chat, as a front end reports it. The ids are Telegram's."""

    chat_id: int
    is_group: bool = False
    topic: int = 0
    # The user id is None for someone who writes as the group or as a channel.
    user_id: int | None
    name: str = ""
    language: str | None = None
    front_end: FrontEnd = "chat"
    # This is called only for a group, and only when a rule depends on the answer.
    is_admin: Callable[[Chat], bool] = lambda chat: False
    # This is called only on a bot that has ALLOWED_CHATS.
    is_in_group: IsInGroup = allowed_chats.no_answer
    # A button press, or an answer from Telegram, has just shown that the person is in the group.
    is_present: bool = False
    # This is the token of the scoreboard whose link the person is following, if there is one.
    link: str | None = None
    # Telegram's own notices, such as "a member has left", are handled whichever chat they are of.
    is_service: bool = False
    # The person must already be on record in this chat, and is not added. An open page sets this,
    # because its player may have left the group or been forgotten since the page signed in.
    must_be_known: bool = False
    audience: Audience = "allowed"


@dataclass(frozen=True)
class Decision:
    """The rows of an actor's chat and player, and the refusal if the actor may not act."""

    chat: Chat
    player: Player | None
    refusal: Refusal | None


def decide(context: Context, actor: Actor, listed: frozenset[int]) -> Decision:
    """Lock the actor's chat, decide whether they may act, and put them on record if they may.

    `listed` holds the ids in ALLOWED_CHATS. The refusal is returned and not raised, so that the
    chat's row is kept and the front end can answer there.
    """
    is_barred = _is_barred(context.tx, actor)
    chat, player = _find_rows(context.tx, actor, is_barred)
    refusal = _refusal_of_chat(context, actor, chat, listed)
    if refusal is None and is_barred:
        refusal = Barred()
    if refusal is None and not actor.is_service:
        chat = _note_use(context, chat)
        player = _record_player(context, actor, chat, player)
    return Decision(_keep_if_played_in_app(context.tx, actor, chat), player, refusal)


def _is_barred(tx: Transaction, actor: Actor) -> bool:
    """Tell whether the actor is barred from the bot, this group, or their link's group."""
    if actor.is_service or _is_about_own_data(actor):
        return False
    barred_from = {bar.chat_id for bar in tx.all(Bar, user_id=actor.user_id)}
    if not barred_from:
        return False
    # The operator's bar names no chat, and holds everywhere.
    if None in barred_from:
        return True
    scoreboard = contest_state.scoreboard_of(tx, actor.link)
    if scoreboard and scoreboard.chat_id in barred_from:
        return True
    chat = membership.find_chat(tx, actor.chat_id)
    if chat is None or chat.id not in barred_from:
        return False
    # A group's admins may act there despite a bar, since they could lift it themselves.
    try:
        return not actor.is_admin(chat)
    except AdminsUnknown:
        return True


def _is_about_own_data(actor: Actor) -> bool:
    """Tell whether the actor is only asking, in private, to see or delete their own data."""
    return actor.audience != "allowed" and not actor.is_group


def _find_rows(tx: Transaction, actor: Actor, is_barred: bool) -> tuple[Chat, Player | None]:
    """Return the actor's chat, locked, with their player if they have to be on record already."""
    # A bar removes a member from the record, and they should hear of the bar and not of that.
    if actor.must_be_known and not is_barred:
        return play.find_player(tx, actor.chat_id, actor.user_id)
    chat = play.ensure_chat(tx, actor.chat_id, actor.is_group, actor.language, actor.front_end)
    return chat, None


def _refusal_of_chat(
    context: Context, actor: Actor, chat: Chat, listed: frozenset[int]
) -> Refusal | None:
    """Return why ALLOWED_CHATS keeps the actor from acting in this chat, or None if it doesn't."""
    if actor.is_service:
        return None
    refusal = allowed_chats.apply(context, listed, chat, actor.link, actor.is_in_group)
    if refusal and _is_about_own_data(actor) and _is_in_audience(context.tx, actor, chat):
        return None
    return refusal


def _is_in_audience(tx: Transaction, actor: Actor, chat: Chat) -> bool:
    """Tell whether a request serves the person in a private chat that ALLOWED_CHATS shuts out."""
    match actor.audience:
        case "allowed":
            return False
        case "on_record":
            return tx.find(Player, telegram_id=chat.telegram_id) is not None
        case "anyone":
            return True


def _note_use(context: Context, chat: Chat) -> Chat:
    """Record that a chat is in use, so that its daily post is not stopped as ignored.

    The time is written at most once an hour, which spares nearly every move a write.
    """
    if chat.posts_daily and context.now > chat.used_at + HOUR:
        return context.tx.change(chat, used_at=context.now)
    return chat


def _record_player(
    context: Context, actor: Actor, chat: Chat, known: Player | None
) -> Player | None:
    """Return the actor's player, adding it and its membership of the group if need be.

    The result is None for an anonymous sender, and for a stranger who must not be put on record.
    """
    player = known
    if actor.audience == "anyone":
        player = context.tx.find(Player, telegram_id=actor.user_id)
    elif player is None and actor.user_id:
        group_id = chat.id if chat.is_group else None
        player = play.ensure_player(context, group_id, actor.user_id, actor.name)
    if player and chat.is_group and actor.is_present:
        play.note_present(context, chat.id, player.id)
    return player


def _keep_if_played_in_app(tx: Transaction, actor: Actor, chat: Chat) -> Chat:
    """Save a private chat from pruning if its player has blocked the bot but still uses the app."""
    if actor.front_end == "app" and chat.removed_at and not chat.is_group:
        return tx.change(chat, removed_at=None)
    return chat
