"""What happens to chats and the people in them."""

from dataclasses import replace
from typing import Any, get_args

from bot.play import questions
from bot.play.act import Act, Context
from bot.play.changes import GameChanged, GameReplaced, RightsChanged, ScoreboardChanged
from bot.play.games import lifecycle, turns
from bot.play.people import membership
from bot.play.photos import own_pictures
from bot.play.points import payouts
from bot.play.refusals import AdminsOnly, InvalidRequest, MemberUnknown, PlayerUnknown
from bot.puzzle.board import SIZES
from storage import pruning, queries
from storage.schema import (
    Bar,
    Chat,
    Clearing,
    Contest,
    Credit,
    FrontEnd,
    Game,
    Level,
    Match,
    Member,
    OwnPicture,
    PhotoCopy,
    Player,
    Question,
    Scoreboard,
    Seat,
    Takedown,
    Total,
    Upload,
    Who,
)
from storage.transaction import Transaction

# The values of each column that a chat may set. A language that we lack is read as English.
SETTINGS: dict[str, tuple[Any, ...]] = {
    "size": SIZES,
    "level": get_args(Level),
    "shows_numbers": (True, False),
    "shows_shuffle": (True, False),
    "turn_seconds": (30, 60, 300, 3600, 0),
    "who_starts": ("all", "admins"),
    "who_uploads": get_args(Who),
    "is_tidy": (True, False),
}


def ensure_chat(
    tx: Transaction, telegram_id: int, is_group: bool, language: str | None, front_end: FrontEnd
) -> Chat:
    """A private chat follows its player's language; a group keeps the first that it meets."""
    has_written = front_end == "chat"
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


def ensure_player(context: Context, group_id: int | None, telegram_id: int, name: str) -> Player:
    """Someone who acts in a group is its member from then on."""
    tx = context.tx
    player = tx.find(Player, telegram_id=telegram_id) or tx.ensure(
        Player(telegram_id=telegram_id, name=name), "telegram_id"
    )
    if group_id and not membership.is_member(tx, group_id, player.id):
        member = tx.ensure(Member(chat_id=group_id, player_id=player.id), "chat_id", "player_id")
        tx.change(member, guest_of=None)
        payouts.credit_player(context, player.id)
    return player if player.name == name else tx.change(player, name=name)


def find_player(tx: Transaction, chat_id: int, user_id: int | None) -> tuple[Chat, Player]:
    """Someone who is on record as belonging in a chat, by Telegram's ids. It stores nothing."""
    chat, player = membership.find_chat(tx, chat_id), tx.find(Player, telegram_id=user_id)
    if chat and chat.is_group and not (player and membership.is_member(tx, chat.id, player.id)):
        raise MemberUnknown
    if chat is None or player is None:
        raise PlayerUnknown
    return chat, player


def drop_member(act: Act, telegram_id: int) -> None:
    if player := act.tx.find(Player, telegram_id=telegram_id):
        act.tx.remove(Member, chat_id=act.chat.id, player_id=player.id)
        for scoreboard in queries.open_scoreboards(act.tx, act.chat.id, act.now):
            if act.tx.find(Game, starter_id=player.id, contest_id=scoreboard.contest_id):
                act.tx.emit(ScoreboardChanged(scoreboard.id))
        act.tx.emit(RightsChanged(telegram_id))
        for seat in act.tx.all(Seat, player_id=player.id):
            if act.tx.get(Game, seat.game_id).chat_id == act.chat.id:
                turns.leave(act.tx, seat)


def change_setting(act: Act, column: str, value: Any) -> Chat:
    if column != "chosen_language" and value not in SETTINGS.get(column, ()):
        raise InvalidRequest
    if not act.is_admin():
        raise AdminsOnly
    chat = act.tx.change(act.chat, **{column: value})
    for game in act.tx.all(Game, chat_id=chat.id, status="playing"):
        act.tx.emit(GameChanged(game.id))
        if chat.turn_seconds != act.chat.turn_seconds:
            turns.reset_clock(act.tx, game)
    if chat.language != act.chat.language:
        for scoreboard in queries.open_scoreboards(act.tx, chat.id, act.now):
            act.tx.emit(ScoreboardChanged(scoreboard.id))
    return chat


def upgrade_group(context: Context, old_id: int, new_id: int) -> None:
    """Carry a group over to its supergroup, by Telegram's ids. Doing so again changes nothing."""
    tx = context.tx
    chat, newcomer = tx.lock(Chat, telegram_id=old_id), tx.lock(Chat, telegram_id=new_id)
    if chat:  # What its questions point at stays behind in the old group.
        questions.close_all(tx, tx.all(Question, chat_id=chat.id))
    if chat and newcomer:
        _merge(context, chat, newcomer)
    if chat:
        tx.change(chat, telegram_id=new_id, former_id=old_id, pinned_id=None)
    elif newcomer and newcomer.former_id is None:
        tx.change(newcomer, former_id=old_id)


def _merge(context: Context, chat: Chat, newcomer: Chat) -> None:
    """The supergroup was used before we heard of the upgrade: make one chat of the two."""
    tx = context.tx
    for game in tx.all(Game, chat_id=newcomer.id):
        tx.change(game, chat_id=chat.id)
    for scoreboard in tx.all(Scoreboard, chat_id=newcomer.id):
        tx.change(scoreboard, chat_id=chat.id)
    for upload in tx.all(Upload, chat_id=newcomer.id):
        tx.change(upload, chat_id=chat.id)
    for member in tx.all(Member, chat_id=newcomer.id):
        tx.add_if_new(replace(member, chat_id=chat.id))
    for match in tx.all(Match, chat_id=newcomer.id):
        tx.change(match, chat_id=chat.id)
    for question in tx.all(Question, chat_id=newcomer.id):
        tx.change(question, chat_id=chat.id)
    for clearing in tx.all(Clearing, chat_id=newcomer.id):
        tx.change(clearing, chat_id=chat.id)
    for copy in tx.all(PhotoCopy, chat_id=newcomer.id):
        tx.change(copy, chat_id=chat.id)
    for copy in tx.all(PhotoCopy, group_id=newcomer.id):
        tx.change(copy, group_id=chat.id)
    for bar in tx.all(Bar, chat_id=newcomer.id):
        tx.change(bar, chat_id=chat.id)
    for credit in tx.all(Credit, chat_id=newcomer.id):
        tx.add_if_new(replace(credit, chat_id=chat.id))
    for own in tx.all(OwnPicture, chat_id=newcomer.id):
        tx.add_if_new(replace(own, chat_id=chat.id))
    for takedown in tx.all(Takedown, chat_id=newcomer.id):
        tx.add_if_new(replace(takedown, chat_id=chat.id))
    for total in tx.all(Total, chat_id=newcomer.id):
        payouts.add_points(tx, replace(total, chat_id=chat.id))
    tx.remove(Chat, id=newcomer.id)
    # Only topic 0 can have two: a group has no topics before its upgrade.
    rivals = tx.all(Game, chat_id=chat.id, topic=0, status="playing")
    for game in sorted(rivals, key=lambda game: (game.revision > 0, game.touched_at))[:-1]:
        lifecycle.end(context, tx.change(game, may_return=True))
        if game.revision:
            tx.emit(GameReplaced(game.id))


# Steps for the other modules of play.


def delete(tx: Transaction, chat: Chat) -> None:
    empty(tx, chat)
    tx.remove(Chat, id=chat.id)


def empty(tx: Transaction, chat: Chat) -> None:
    """Delete a chat's games, scores and photos. Its row stays, so it can still be written to."""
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
    tx.remove(Upload, chat_id=chat.id)
    pruning.remove_unused_deals(tx, deal_ids)
