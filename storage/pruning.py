"""Finds and deletes expired data, in batches small enough not to delay players' moves."""

from collections.abc import Collection, Mapping
from itertools import accumulate

import sqlalchemy as sa

from storage.schema import (
    FIRST_VENUE,
    Card,
    Chat,
    Contest,
    Deal,
    Game,
    Job,
    JobKind,
    Listing,
    OutboxMessage,
    OwnPicture,
    Scoreboard,
    Slide,
    StoredPicture,
    Total,
)
from storage.tables import R, Row
from storage.transaction import Transaction

BATCH = 200
# One transaction deletes or changes about this many slides at most.
SLIDE_BATCH = 5000

_contest, _deal, _game = Contest.table.c, Deal.table.c, Game.table.c
_job, _scoreboard, _total = Job.table.c, Scoreboard.table.c, Total.table.c
# This is the condition that the outer query's contest has a scoreboard in some chat.
_IS_SHOWN = sa.exists().where(_scoreboard.contest_id == _contest.id)
# This is the condition that a job has yet to pay the points for the places on the outer query's
# scoreboard. After a long downtime, pruning may run before that job.
_AWAITS_PAY = sa.exists().where(_job.kind == "places", _job.subject == _scoreboard.id)


def remove_older(
    tx: Transaction, row_type: type[Row], column: str, time: int, *only: sa.ColumnElement[bool]
) -> int:
    """Delete a batch of the rows whose `column` is earlier than `time`, and return their count.

    The rows must also meet the conditions in `only`.
    """
    table = row_type.table
    batch = sa.select(table.c.id).where(table.c[column] < time, *only).limit(BATCH * 10)
    return tx.connection.execute(sa.delete(table).where(table.c.id.in_(batch))).rowcount


def remove_expired_totals(tx: Transaction, now: int, needed_by: Mapping[JobKind, str]) -> int:
    """Delete a batch of the expired totals that no waiting job needs, and return their count.

    `needed_by` maps a kind of job to the SQL pattern of the periods whose totals it reads. Each of
    those jobs has a chat as its subject, and needs only that chat's totals.
    """
    are_needed = (
        _total.period.like(pattern)
        & sa.exists().where(_job.kind == kind, _job.subject == _total.chat_id)
        for kind, pattern in needed_by.items()
    )
    return remove_older(tx, Total, "expires_at", now, ~sa.or_(*are_needed))


def remove_expired_listings(tx: Transaction, now: int) -> int:
    """Delete a batch of the expired listings whose places are paid, and return their count."""
    listing = Listing.table.c
    is_shown = (
        _scoreboard.contest_id == listing.contest_id,
        _scoreboard.chat_id == listing.group_id,
    )
    return remove_older(tx, Listing, "expires_at", now, ~sa.exists().where(*is_shown, _AWAITS_PAY))


def remove_old_messages(tx: Transaction, before: int) -> int:
    """Delete a batch of old outbox rows that have nothing waiting to be sent, and return how many.

    A row is old if its message was last sent or edited before the time `before`. The messages
    themselves stay in their chats.
    """
    message = OutboxMessage.table.c
    is_not_due = message.due_at.is_(None) & (sa.func.coalesce(message.spare_at, 0) < before)
    batch = sa.select(message.id).where(message.painted_at < before, is_not_due).limit(BATCH)
    deletion = sa.delete(OutboxMessage.table).where(message.id.in_(batch))
    return tx.connection.execute(deletion).rowcount


def abandoned_games(tx: Transaction, before: int) -> list[Game]:
    """Return a batch of the games that were never won, and not touched since the time `before`.

    A contest's game is kept until the places are paid, since it counts as a rival that the winners
    beat.
    """
    still_counts = sa.exists().where(_scoreboard.contest_id == _game.contest_id, _AWAITS_PAY)
    is_unfinished = _game.status.in_(("playing", "stopped", "given_up"))
    return _with_few_slides(
        _batch(tx, Game, is_unfinished, _game.touched_at < before, ~still_counts)
    )


def remove_some_games(tx: Transaction, chat_id: int) -> bool:
    """Delete a batch of a chat's games, if the chat has too many to delete in one transaction.

    The result tells whether it had too many. Games in play and first attempts at open contests are
    kept, since other players may still see them.
    """
    is_open = sa.exists().where(
        _scoreboard.contest_id == _game.contest_id, ~_scoreboard.is_paid_out
    )
    is_past = (_game.status != "playing") & (_game.earns_nothing | ~is_open)
    games = _batch(tx, Game, _game.chat_id == chat_id, is_past)
    if len(games) < BATCH and sum(game.revision for game in games) < SLIDE_BATCH:
        return False
    for game in _with_few_slides(games):
        tx.remove(Game, id=game.id)
    remove_unused_deals(tx, {game.deal_id for game in games})
    return True


def disown_some_slides(tx: Transaction, player_id: int) -> bool:
    """Take a player's id off a batch of their slides, and tell whether there may be more."""
    slide = Slide.table.c
    own = sa.select(slide.id).where(slide.player_id == player_id).limit(SLIDE_BATCH)
    change = sa.update(Slide.table).where(slide.id.in_(own)).values(player_id=None)
    return tx.connection.execute(change).rowcount == SLIDE_BATCH


def removed_chats(tx: Transaction, before: int) -> list[Chat]:
    """Return a few of the chats that the bot stopped serving before the time `before`.

    Each of them removed or blocked the bot, or was shut out. The batch is small, since deleting a
    chat deletes all of its games too.
    """
    return _batch(tx, Chat, Chat.table.c.removed_at < before, most=5)


def remove_old_cards(tx: Transaction, made_before: int, played_before: int) -> int:
    """Delete a batch of the cards that are old and were not played on lately, and count them."""
    card = Card.table.c
    is_played = sa.exists().where(
        _game.chat_id == card.chat_id, _game.topic == card.id, _game.touched_at >= played_before
    )
    return remove_older(tx, Card, "made_at", made_before, ~is_played)


def empty_venues(tx: Transaction) -> list[Chat]:
    """Return a few of the venues that have no card left."""
    chat = Chat.table.c
    has_card = sa.exists().where(Card.table.c.chat_id == chat.id)
    return _batch(tx, Chat, chat.telegram_id <= FIRST_VENUE, ~has_card, most=5)


def idle_photo_deals(tx: Transaction, before: int) -> list[Deal]:
    """Return a batch of the deals whose photo has not been used since the time `before`.

    A deal that has a running game is never idle.
    """
    is_played = sa.exists().where(
        _game.deal_id == _deal.id, (_game.status == "playing") | (_game.touched_at >= before)
    )
    return _batch(tx, Deal, _deal.photo_used_at < before, ~is_played)


def remove_unused_deals(tx: Transaction, deal_ids: Collection[int]) -> None:
    """Delete each of these deals that no game, scoreboard or daily puzzle still uses.

    A deleted deal's race goes with it, and so does its picture if nothing else uses that.
    """
    is_played = sa.exists().where(_game.deal_id == _deal.id)
    is_kept = sa.exists().where(_contest.deal_id == _deal.id, _contest.day.is_not(None) | _IS_SHOWN)
    ids = sorted(deal_ids)
    picture_ids: set[int] = set()
    for start in range(0, len(ids), BATCH):
        is_in_batch = _deal.id.in_(ids[start : start + BATCH])
        unused = {deal.id: deal for deal in _batch(tx, Deal, is_in_batch, ~is_played, ~is_kept)}
        picture_ids |= {deal.picture_id for deal in unused.values()}
        if unused:
            tx.connection.execute(sa.delete(Contest.table).where(_contest.deal_id.in_(unused)))
            tx.connection.execute(sa.delete(Deal.table).where(_deal.id.in_(unused)))
    for picture_id in picture_ids:
        remove_picture_if_unused(tx, picture_id)


def remove_unplayed_dailies(tx: Transaction, before: int) -> int:
    """Delete a batch of old daily puzzles that have no game or scoreboard, and return how many.

    A daily is old if it ended before the time `before`.
    """
    is_played = sa.exists().where(_game.deal_id == _contest.deal_id)
    # Unlike IS NOT NULL, a range follows the index, and so passes over the races.
    is_past = (_contest.day > "") & (_contest.ends_at < before)
    dailies = _batch(tx, Contest, is_past, ~is_played, ~_IS_SHOWN)
    for daily in dailies:
        tx.remove(Contest, id=daily.id)
    remove_unused_deals(tx, [daily.deal_id for daily in dailies])
    return len(dailies)


def remove_picture_if_unused(tx: Transaction, picture_id: int) -> None:
    """Delete a stored picture, unless a deal uses it or a group has saved it under a name."""
    if not any(_any(tx, each.table.c.picture_id == picture_id) for each in (Deal, OwnPicture)):
        tx.remove(StoredPicture, id=picture_id)


def scoreboards_of_past_contests(tx: Transaction, before: int) -> list[Scoreboard]:
    """Return a batch of the scoreboards whose contests ended before the time `before`.

    A scoreboard stays until its places are paid.
    """
    is_past = (_scoreboard.contest_id == _contest.id) & (_contest.ends_at < before)
    return _batch(tx, Scoreboard, is_past, ~_AWAITS_PAY)


def _with_few_slides(games: list[Game]) -> list[Game]:
    """Return games from the start of the list, until their slides add up to `SLIDE_BATCH`."""
    slides_before = accumulate((game.revision for game in games), initial=0)
    return [game for game, count in zip(games, slides_before, strict=False) if count < SLIDE_BATCH]


def _any(tx: Transaction, condition: sa.ColumnElement[bool]) -> bool:
    """Tell whether any row meets a condition."""
    return tx.connection.execute(sa.select(sa.exists().where(condition))).scalar_one()


def _batch(
    tx: Transaction, row_type: type[R], *conditions: sa.ColumnElement[bool], most: int = BATCH
) -> list[R]:
    """Return up to `most` of the rows that meet the conditions, in no particular order."""
    return tx.rows(row_type, sa.select(row_type.table).where(*conditions).limit(most))
