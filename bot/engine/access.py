"""Decides whether a person may use the bot in a chat, before any rule of the game is applied.

Two things can keep a person out: the operator's ALLOWED_CHATS setting, and a bar. Neither
keeps anyone from reading or deleting their own data in a private chat.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from bot import play
from bot.base.clock import HOUR
from bot.engine import allowed_chats
from bot.engine.allowed_chats import FindGroup, IsInGroup
from bot.play import contest_state, membership, tags
from bot.play.act import Context
from bot.play.refusals import AdminsUnknown, Barred, ChatNotAllowed, Refusal
from storage.schema import Bar, Chat, FrontEnd, Player
from storage.transaction import Transaction

# An audience says whom a command or button serves in a private chat.
# - "allowed": only people who pass ALLOWED_CHATS and the bars. Nearly everything is for them.
# - "on_record": also anyone who has a player's row, who must be able to manage their own data.
# - "anyone": everyone. Nobody is put on record, since they may have been forgotten a moment ago.
Audience = Literal["allowed", "on_record", "anyone"]


@dataclass(frozen=True, kw_only=True)
class Actor:
    """The person who is making a request, and the chat in which they make it.

    A front end (the chat or the Mini App) fills this in. The ids are Telegram's.
    """

    chat_id: int
    is_group: bool = False
    # This is the group's title, if the front end knows it.
    title: str = ""
    topic: int = 0
    # The user id is None for someone who writes as the group or as a channel.
    user_id: int | None
    name: str = ""
    # The last name is used only for a tag: its first letters tell the person from a namesake.
    last_name: str = ""
    language: str | None = None
    front_end: FrontEnd = "chat"
    # This is called only for a group, and only when a rule depends on the answer.
    is_admin: Callable[[Chat], bool] = lambda chat: False
    # These two functions ask Telegram which groups the person is in. They are called only if
    # ALLOWED_CHATS is set.
    is_in_group: IsInGroup = allowed_chats.no_answer
    find_group: FindGroup = lambda group_ids: None
    # A button press, or an answer from Telegram, has just shown that the person is in the group.
    is_present: bool = False
    # The app's launch data says that the bot may write to the person.
    allows_writing: bool = False
    # The person acted through inline mode, in a chat that the bot may not be in. That does not give
    # the bot permission to write to them.
    is_elsewhere: bool = False
    # This is the token of the scoreboard whose link the person is following, if there is one.
    link: str | None = None
    # Telegram's own notices, such as "a member has left", are handled in every chat.
    is_service: bool = False
    # The person must already be on record in this chat, and is not added. An open page sets this,
    # because its player may have left the group or been forgotten since the page signed in.
    must_be_known: bool = False
    audience: Audience = "allowed"


@dataclass(frozen=True)
class Decision:
    """The outcome of checking whether a person may use the bot in a chat.

    It holds the rows of the chat and the player, and a refusal that is None if the person may act.
    """

    chat: Chat
    player: Player | None
    refusal: Refusal | None


def decide(context: Context, actor: Actor, listed: frozenset[int]) -> Decision:
    """Decide whether a person may use the bot in a chat, and record them as a player if so.

    The chat's row is locked for the rest of the transaction. `listed` holds the ids in
    ALLOWED_CHATS. The refusal is returned and not raised, so that the chat's row is kept and the
    front end can answer there.
    """
    is_barred = _is_barred(context.tx, actor)
    chat, player = _find_rows(context.tx, actor, is_barred)
    refusal = _refusal_of_chat(context, actor, chat, listed)
    if refusal is None and is_barred:
        refusal = Barred()
    if refusal is None and not actor.is_service:
        chat = _note_use(context, chat)
        if actor.title and actor.title != chat.title:
            chat = play.note_title(context.tx, chat.id, actor.title)
        player = _record_player(context, actor, chat, player)
        if actor.allows_writing and not chat.may_write and not chat.is_group:
            chat = context.tx.change(chat, may_write=True)
    return Decision(_keep_if_played_in_app(context.tx, actor, chat), player, refusal)


def _is_barred(tx: Transaction, actor: Actor) -> bool:
    """Tell whether this person is barred, and so may not act.

    They may be barred from the whole bot, from the group that they are acting in, or from the group
    whose link they are following.
    """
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
    """Tell whether a person is in a private chat and only wants to see or delete their data."""
    return actor.audience != "allowed" and not actor.is_group


def _find_rows(tx: Transaction, actor: Actor, is_barred: bool) -> tuple[Chat, Player | None]:
    """Lock the row of the chat that a person acts in, and return it with their Player row.

    The Player row is looked up only if `actor.must_be_known` is set and the person is not barred.
    In any other case it is None, and the chat's row is created if it is missing.
    """
    # A barred person may have no rows. They should be told that they are barred, and not that they
    # are unknown.
    if actor.must_be_known and not is_barred:
        return play.find_player(tx, actor.chat_id, actor.user_id)
    has_written = actor.front_end == "chat" and not actor.is_elsewhere
    chat = play.ensure_chat(tx, actor.chat_id, actor.is_group, actor.language, has_written)
    return chat, None


def _refusal_of_chat(
    context: Context, actor: Actor, chat: Chat, listed: frozenset[int]
) -> Refusal | None:
    """Return a refusal if the ALLOWED_CHATS setting keeps the person out of this chat, or None."""
    if actor.is_service:
        return None
    if chat.is_venue:
        is_admitted = allowed_chats.has_admitted(context.tx, listed, actor.user_id or 0)
        return None if is_admitted else ChatNotAllowed()

    def admit() -> bool:
        # Someone who only wants to see or delete their data must not be put on record for it.
        return actor.audience == "allowed" and allowed_chats.admit_newcomer(
            context, listed, chat, actor.name, actor.find_group
        )

    refusal = allowed_chats.apply(context, listed, chat, actor.link, actor.is_in_group, admit)
    if refusal and not actor.is_group and _is_in_audience(context.tx, actor, chat):
        return None
    return refusal


def _is_in_audience(tx: Transaction, actor: Actor, chat: Chat) -> bool:
    """Tell whether a person may make their request even though ALLOWED_CHATS shuts them out.

    The answer depends on `actor.audience`, which says who may use the requested command or button
    in a private chat.
    """
    match actor.audience:
        case "allowed":
            return False
        case "on_record":
            return tx.find(Player, telegram_id=chat.telegram_id) is not None
        case "anyone":
            return True


def _note_use(context: Context, chat: Chat) -> Chat:
    """Record that a chat is in use, so that the daily puzzle keeps being posted in it.

    The daily post is switched off in an idle chat. The time is written at most once an hour, so
    that hardly any move needs this write.
    """
    if chat.posts_daily and context.now > chat.used_at + HOUR:
        return context.tx.change(chat, used_at=context.now)
    return chat


def _record_player(
    context: Context, actor: Actor, chat: Chat, known: Player | None
) -> Player | None:
    """Return the acting person's Player row, creating it and their group membership if need be.

    The result is None for an anonymous sender, and for a stranger who must not be put on record.
    """
    player = known
    if actor.audience == "anyone":
        player = context.tx.find(Player, telegram_id=actor.user_id)
    elif player is None and actor.user_id:
        group_id = chat.id if chat.is_group else None
        player = play.ensure_player(context, group_id, actor.user_id, actor.name)
    if player and tags.is_due(player, actor.last_name):
        player = play.choose_tag(context.tx, player.id, actor.last_name)
    if player and chat.is_group and actor.is_present:
        play.note_present(context, chat.id, player.id)
    return player


def _keep_if_played_in_app(tx: Transaction, actor: Actor, chat: Chat) -> Chat:
    """Cancel the pending deletion of a private chat if its player is using the Mini App.

    The chat was marked as removed, as happens when the player blocks the bot. Return the chat's row
    as it then stands.
    """
    if actor.front_end == "app" and chat.removed_at and not chat.is_group:
        return tx.change(chat, removed_at=None)
    return chat
