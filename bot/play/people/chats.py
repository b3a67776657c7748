"""Adds, changes, merges and deletes the database rows of chats, players and group members."""

from dataclasses import replace
from typing import Any

from bot.play import questions
from bot.play.act import Act, Context
from bot.play.changes import GameReplaced, RightsChanged
from bot.play.contests import tables
from bot.play.games import lifecycle, turns
from bot.play.people import membership, namesakes
from bot.play.photos import own_pictures
from bot.play.points import payouts, wins
from bot.play.refusals import MemberUnknown, PlayerUnknown
from storage import pruning, queries
from storage.schema import (
    Bar,
    Chat,
    Clearing,
    Contest,
    Credit,
    Game,
    Listing,
    Match,
    Member,
    OwnPicture,
    PhotoCopy,
    Player,
    Question,
    Rating,
    Scoreboard,
    Seat,
    Takedown,
    Total,
    Upload,
)
from storage.transaction import Transaction

# When two chats are merged, these rows of the newer chat are moved to the older.
_MOVED_IN_A_MERGE: tuple[type[Any], ...] = (
    Game,
    Scoreboard,
    Upload,
    Match,
    Question,
    Clearing,
    PhotoCopy,
    Bar,
)
# These are unique within a chat, so each is copied unless the older chat has an equivalent.
_COPIED_IN_A_MERGE: tuple[type[Any], ...] = (Member, Credit, Takedown)


def ensure_chat(
    tx: Transaction, telegram_id: int, is_group: bool, language: str | None, has_written: bool
) -> Chat:
    """Return a chat's database row, creating it if the chat is new.

    The row is locked until the transaction ends. A private chat follows its player's language. A
    group keeps the first language that it meets. `has_written` says that the chat itself has been
    heard from, so that the bot may write there.
    """
    new = Chat(
        telegram_id=telegram_id,
        is_group=is_group,
        detected_language=language or "en",
        may_write=has_written,
        is_tidy=is_group,
    )
    chat = membership.find_chat(tx, telegram_id) or tx.ensure(new, "telegram_id")
    if has_written and not chat.may_write:
        chat = tx.change(chat, may_write=True)
    if not is_group and language and language != chat.detected_language:
        return tx.change(chat, detected_language=language)
    return chat


def note_title(tx: Transaction, chat_id: int, title: str) -> Chat:
    """Store a group's title, by which the Mini App lists the group for its members."""
    return tx.change(tx.get(Chat, chat_id), title=title)


def ensure_player(context: Context, group_id: int | None, telegram_id: int, name: str) -> Player:
    """Return a player's database row, creating it if they are new and updating their name.

    Someone who acts in a group is on record as its member from then on.
    """
    tx = context.tx
    player = tx.find(Player, telegram_id=telegram_id) or tx.ensure(
        Player(telegram_id=telegram_id, name=name), "telegram_id"
    )
    if player.name != name:
        tx.change(player, name=name, tag="")
        player = namesakes.note_namesakes(tx, player.id)
    if group_id and not membership.is_member(tx, group_id, player.id):
        member = tx.ensure(Member(chat_id=group_id, player_id=player.id), "chat_id", "player_id")
        tx.change(member, guest_of=None)
        tables.relist(tx, player.id)
        payouts.credit_player(context, player.id)
        payouts.redraw_for(tx, group_id, player.id)
        player = namesakes.note_namesakes(tx, player.id)
    return player


def admit(context: Context, group_telegram_id: int, user_id: int, name: str, language: str) -> None:
    """Record that Telegram has confirmed a user is in a group where they have not used the bot.

    They become the group's guest rather than its member, so that none of their results is shown
    there unless they ask. A group that is new to the bot gets their `language`.
    """
    tx = context.tx
    group = membership.peek_at_chat(tx, group_telegram_id) or ensure_chat(
        tx, group_telegram_id, is_group=True, language=language, has_written=True
    )
    player = ensure_player(context, None, user_id, name)
    tx.add_if_new(Member(chat_id=group.id, player_id=player.id, guest_of=0))


def find_player(tx: Transaction, chat_id: int, user_id: int | None) -> tuple[Chat, Player]:
    """Look up a chat and a player by their Telegram ids, and return both rows.

    The request is refused if either is unknown, or if the chat is a group of which the player is
    not a recorded member. Nothing is stored.
    """
    chat, player = membership.find_chat(tx, chat_id), tx.find(Player, telegram_id=user_id)
    if chat and chat.is_group and not (player and membership.is_member(tx, chat.id, player.id)):
        raise MemberUnknown
    if chat is None or player is None:
        raise PlayerUnknown
    return chat, player


def drop_member(act: Act, telegram_id: int) -> None:
    """Remove a user from the bot's list of a group's members, and from the group's
    turn queues and scoreboards.
    """
    if player := act.tx.find(Player, telegram_id=telegram_id):
        act.tx.remove(Member, chat_id=act.chat.id, player_id=player.id)
        shut_out(act, player)


def upgrade_group(context: Context, old_id: int, new_id: int) -> None:
    """Carry a group's data over to the supergroup that Telegram has turned it into.

    The ids are Telegram's. Doing so a second time changes nothing.
    """
    tx = context.tx
    chat, newcomer = tx.lock(Chat, telegram_id=old_id), tx.lock(Chat, telegram_id=new_id)
    if chat:
        # The messages that its questions point at stay behind in the old group.
        questions.close_all(tx, tx.all(Question, chat_id=chat.id))
    if chat and newcomer:
        _merge(context, chat, newcomer)
    if chat:
        tx.change(chat, telegram_id=new_id, former_id=old_id, pinned_id=None)
    elif newcomer and newcomer.former_id is None:
        tx.change(newcomer, former_id=old_id)


def _merge(context: Context, chat: Chat, newcomer: Chat) -> None:
    """Merge the two chat rows of a group that became a supergroup, keeping `chat`
    and deleting `newcomer`.

    The supergroup has a row of its own, `newcomer`, if it was used before we heard of the upgrade.
    """
    tx = context.tx
    for row_type in _MOVED_IN_A_MERGE:
        for row in tx.all(row_type, chat_id=newcomer.id):
            tx.change(row, chat_id=chat.id)
    for copy in tx.all(PhotoCopy, group_id=newcomer.id):
        tx.change(copy, group_id=chat.id)
    for row_type in _COPIED_IN_A_MERGE:
        for row in tx.all(row_type, chat_id=newcomer.id):
            tx.add_if_new(replace(row, chat_id=chat.id))
    for own in tx.all(OwnPicture, chat_id=newcomer.id):
        # If the name is taken, the picture is removed in full, or its image would be kept for ever.
        if not tx.add_if_new(replace(own, chat_id=chat.id)):
            own_pictures.remove(tx, own)
    for listing in tx.all(Listing, group_id=newcomer.id):
        tx.add_if_new(replace(listing, group_id=chat.id))
    for rating in tx.all(Rating, chat_id=newcomer.id):
        wins.keep_if_better(tx, replace(rating, chat_id=chat.id))
    payouts.move_points(tx, newcomer.id, chat.id)
    tx.remove(Chat, id=newcomer.id)
    for bar in tx.all(Bar, chat_id=chat.id):
        for barred in tx.all(Player, telegram_id=bar.user_id):
            tables.relist(tx, barred.id)
    # The chat may now have two running games, though only in topic 0, as a group has no topics
    # before its upgrade. A game with moves is kept in preference to one without, and otherwise the
    # game that was played more recently is kept.
    running = tx.all(Game, chat_id=chat.id, topic=0, status="playing")
    running.sort(key=lambda game: (game.revision > 0, game.touched_at))
    for game in running[:-1]:
        lifecycle.end(context, tx.change(game, may_return=True))
        if game.revision:
            tx.emit(GameReplaced(game.id))


# The functions below are internal to `bot.play`. Their callers must check the game's rules first.


def lock_private_chat(tx: Transaction, user_id: int) -> None:
    """Lock a person's private chat, if they have one, because it holds their contest games."""
    tx.lock_chats(chat.id for chat in tx.all(Chat, telegram_id=user_id))


def lock_chats_of(tx: Transaction, user_id: int) -> None:
    """Lock every chat in which a person may have a game: their own, their groups and venues."""
    chat_ids = [chat.id for chat in tx.all(Chat, telegram_id=user_id)]
    if player := tx.find(Player, telegram_id=user_id):
        chat_ids += [member.chat_id for member in tx.all(Member, player_id=player.id)]
        chat_ids += [card.chat_id for card in queries.standing_cards(tx, player.id)]
    tx.lock_chats(chat_ids)


def shut_out(act: Act, player: Player) -> None:
    """Take a player who has left a group, or is barred from it, out of its games and standings.

    To open the group's boards in the Mini App again, they need new proof of being in the group.
    """
    tx = act.tx
    if member := tx.find(Member, chat_id=act.chat.id, player_id=player.id):
        tx.change(member, present_at=None)
    tables.relist(tx, player.id)
    payouts.redraw_for(tx, act.chat.id, player.id)
    tx.emit(RightsChanged(player.telegram_id))
    for seat in tx.all(Seat, player_id=player.id):
        if tx.get(Game, seat.game_id).chat_id == act.chat.id:
            turns.leave(tx, seat)


def delete(tx: Transaction, chat: Chat) -> None:
    """Delete a chat's row, with all that belongs to it."""
    empty(tx, chat)
    tx.remove(Chat, id=chat.id)


def empty(tx: Transaction, chat: Chat) -> None:
    """Delete a chat's games, scores and photos, but not the chat's own database row.

    The bot needs that row in order to go on sending messages to the chat.
    """
    deal_ids = {game.deal_id for game in tx.all(Game, chat_id=chat.id)}
    deal_ids |= {
        tx.get(Contest, scoreboard.contest_id).deal_id
        for scoreboard in tx.all(Scoreboard, chat_id=chat.id)
    }
    for own in tx.all(OwnPicture, chat_id=chat.id):
        own_pictures.remove(tx, own)
    tx.remove(Game, chat_id=chat.id)
    tx.remove(Scoreboard, chat_id=chat.id)
    tx.remove(Credit, chat_id=chat.id)
    tx.remove(Match, chat_id=chat.id)
    tx.remove(Total, chat_id=chat.id)
    tx.remove(Rating, chat_id=chat.id)
    tx.remove(Upload, chat_id=chat.id)
    pruning.remove_unused_deals(tx, deal_ids)
