"""What happens to chats and the people in them."""

from dataclasses import replace
from typing import Any

from bot.play import contests, games, kinds, queue, scores
from bot.play.act import Act
from bot.play.refusals import AdminsOnly
from storage import outbox, pruning
from storage.schema import (
    Card,
    Chat,
    Contest,
    Game,
    Member,
    OutboxMessage,
    Player,
    Seat,
    Total,
    Upload,
)
from storage.transaction import Transaction


def find_chat(tx: Transaction, telegram_id: int) -> Chat | None:
    """Locked. An upgraded group still answers to its former id."""
    return tx.lock(Chat, telegram_id=telegram_id) or tx.lock(Chat, former_id=telegram_id)


def ensure_chat(tx: Transaction, telegram_id: int, is_group: bool, language: str | None) -> Chat:
    """A private chat follows its player's language; a group keeps the first that it meets."""
    chat = find_chat(tx, telegram_id) or tx.ensure(
        Chat(telegram_id=telegram_id, is_group=is_group, detected_language=language or "en"),
        "telegram_id",
    )
    if not is_group and language and language != chat.detected_language:
        return tx.change(chat, detected_language=language)
    return chat


def ensure_player(tx: Transaction, chat: Chat, telegram_id: int, name: str) -> Player:
    player = tx.find(Player, telegram_id=telegram_id) or tx.ensure(
        Player(telegram_id=telegram_id, name=name), "telegram_id"
    )
    if chat.is_group:
        member = tx.ensure(Member(chat_id=chat.id, player_id=player.id), "chat_id", "player_id")
        if member.guest_of is not None:
            tx.change(member, guest_of=None)
    return player if player.name == name else tx.change(player, name=name)


def retry_stalled(tx: Transaction, chat: Chat, now: int, topic: int | None = None) -> Chat:
    """We have heard from a chat, or one topic, so what could not be sent there gets another try.

    Other topics are left alone: a deleted one would eat the calls of the one that is played in.
    """
    if not chat.is_stalled and chat.removed_at is None:
        return chat
    stalled = outbox.stalled(tx, chat.id)
    here = [message for message in stalled if topic in (None, message.topic)]
    for message in here:
        outbox.mark_stale(tx, message.kind, message.subject, now)
    return tx.change(chat, is_stalled=len(here) < len(stalled), removed_at=None)


def drop_member(act: Act, telegram_id: int) -> None:
    if player := act.tx.find(Player, telegram_id=telegram_id):
        act.tx.remove(Member, chat_id=act.chat.id, player_id=player.id)
        for seat in act.tx.all(Seat, player_id=player.id):
            if act.tx.get(Game, seat.game_id).chat_id == act.chat.id:
                queue.leave(act.tx, seat, act.now)


def change_settings(act: Act, **changes: Any) -> Chat:
    if not act.is_admin():
        raise AdminsOnly
    chat = act.tx.change(act.chat, **changes)
    for game in act.tx.all(Game, chat_id=chat.id, status="playing"):
        outbox.mark_stale(act.tx, kinds.BOARD, game.id, act.now)
        if chat.turn_seconds != act.chat.turn_seconds:
            queue.reset_clock(act.tx, game)
    return chat


def upgrade(tx: Transaction, old_id: int, new_id: int, now: int) -> None:
    """Carry a group over to its supergroup. Doing so again changes nothing."""
    chat = tx.lock(Chat, telegram_id=old_id)
    if chat is None:
        if (upgraded := tx.lock(Chat, telegram_id=new_id)) and upgraded.former_id is None:
            tx.change(upgraded, former_id=old_id)
        return
    for message in tx.all(OutboxMessage, chat_id=chat.id):
        _carry_over(tx, message, now)
    if newcomer := tx.lock(Chat, telegram_id=new_id):
        _absorb(tx, chat, newcomer, now)
    retry_stalled(tx, tx.change(chat, telegram_id=new_id, former_id=old_id, is_stalled=True), now)
    tx.stale_chats.add(chat.id)


def _carry_over(tx: Transaction, message: OutboxMessage, now: int) -> None:
    """Message ids mean nothing in the new chat, so whatever is still in play is posted anew."""
    if message.kind == kinds.BOARD:
        is_wanted = tx.find(Game, id=message.subject, status="playing") is not None
    elif message.kind == kinds.CARD:
        card = tx.find(Card, id=message.subject)
        is_wanted = card is not None and contests.is_open(tx.get(Contest, card.contest_id), now)
    else:
        is_wanted = message.telegram_id is None
    if is_wanted or (message.is_live and message.wanted > message.drawn):
        outbox.repost(tx, message, now, is_gone=True)
    else:
        tx.remove(OutboxMessage, id=message.id)


def _absorb(tx: Transaction, chat: Chat, newcomer: Chat, now: int) -> None:
    """The supergroup was used before we heard of the upgrade: make one chat of the two."""
    for message in outbox.pending(tx, newcomer.id):
        if not message.is_live and message.kind != outbox.REMOVAL:
            tx.remove(
                OutboxMessage, id=message.id
            )  # it would greet, or turn away, a chat that we know
    for row_type in (Game, Card, Upload, OutboxMessage):
        for row in tx.all(row_type, chat_id=newcomer.id):
            tx.change(row, chat_id=chat.id)
    for member in tx.all(Member, chat_id=newcomer.id):
        tx.add_if_new(replace(member, chat_id=chat.id))
    for total in tx.all(Total, chat_id=newcomer.id):
        scores.add_points(tx, replace(total, chat_id=chat.id))
    tx.remove(Chat, id=newcomer.id)
    tx.change(chat, paused_until=max(chat.paused_until, newcomer.paused_until))
    # Only topic 0 can have two: a group has no topics before its upgrade.
    rivals = tx.all(Game, chat_id=chat.id, topic=0, status="playing")
    for game in sorted(rivals, key=lambda game: (game.revision > 0, game.touched_at))[:-1]:
        games.end(tx, game, now)


def delete(tx: Transaction, chat: Chat) -> None:
    deal_ids = {game.deal_id for game in tx.all(Game, chat_id=chat.id)}
    deal_ids |= {tx.get(Contest, card.contest_id).deal_id for card in tx.all(Card, chat_id=chat.id)}
    tx.remove(Chat, id=chat.id)
    for deal_id in deal_ids:
        pruning.remove_deal_if_unused(tx, deal_id)
