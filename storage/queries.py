"""The questions that need more than equal columns. Each is answered from an index."""

from collections.abc import Iterable
from typing import get_args

import sqlalchemy as sa

from storage.schema import (
    Bar,
    Challenge,
    Chat,
    Contest,
    Credit,
    Deal,
    Game,
    Member,
    Player,
    Scoreboard,
    Slide,
    Status,
    StoredPicture,
    Total,
    Upload,
)
from storage.transaction import Transaction

_scoreboard, _chat, _contest, _deal = (
    Scoreboard.table.c,
    Chat.table.c,
    Contest.table.c,
    Deal.table.c,
)
_game, _member, _picture = Game.table.c, Member.table.c, StoredPicture.table.c
_player, _total, _upload = Player.table.c, Total.table.c, Upload.table.c
_attempt = Game.table.alias("attempts").c
_slide, _credit = Slide.table.c, Credit.table.c


def _credited(contest_id: int | sa.BindParameter[int]) -> sa.Exists:
    """Whether a member has a credit for this contest in their group."""
    return sa.exists().where(
        _credit.contest_id == contest_id,
        _credit.chat_id == _member.chat_id,
        _credit.player_id == _member.player_id,
    )


# Built once, since every slide on a shared board or in a contest needs them.
_SLIDES = (
    sa.select(Slide.table)
    .where(_slide.game_id == sa.bindparam("game"))
    .where(_slide.revision > sa.bindparam("after"), _slide.revision <= sa.bindparam("last"))
    .order_by(_slide.revision)
)
_SCOREBOARDS_SEEN = sa.select(Scoreboard.table).where(
    _scoreboard.contest_id == sa.bindparam("contest"),
    _scoreboard.chat_id.in_(
        sa.select(_member.chat_id).where(
            _member.player_id == sa.bindparam("player"),
            _member.guest_of.is_(None) | _credited(sa.bindparam("contest")),
        )
    ),
)
_GROUPS_OF = sa.select(Chat.table).where(
    _player.telegram_id == sa.bindparam("user"),
    _member.player_id == _player.id,
    _member.chat_id == _chat.id,
)
_NAMES = sa.select(_player.id, _player.name).where(
    _player.id.in_(sa.bindparam("ids", expanding=True))
)


def picture_id(tx: Transaction, content_hash: str) -> int | None:
    query = sa.select(_picture.id).where(_picture.hash == content_hash)
    return tx.connection.execute(query).scalar()


def square(tx: Transaction, content_hash: str) -> bytes:
    query = sa.select(_picture.square).where(_picture.hash == content_hash)
    return bytes(tx.connection.execute(query).scalar_one())


def slides(tx: Transaction, game_id: int, after: int, last: int) -> list[Slide]:
    """Those that led from one revision to another."""
    return tx.prepared_rows(Slide, _SLIDES, {"game": game_id, "after": after, "last": last})


def names(tx: Transaction, player_ids: Iterable[int | None]) -> dict[int | None, str]:
    ids = list(set(filter(None, player_ids)))
    return {row.id: row.name for row in tx.connection.execute(_NAMES, {"ids": ids})} if ids else {}


def last_picture_name(tx: Transaction, chat_id: int, topic: int) -> str | None:
    deal = last_deal(tx, chat_id, topic)
    return deal.picture_name if deal else None


def last_deal(tx: Transaction, chat_id: int, topic: int) -> Deal | None:
    """That of the newest game or scoreboard here."""
    deal_ids = [query.limit(1).scalar_subquery() for query in _newest_deal_ids(chat_id, topic)]
    query = sa.select(Deal.table).where(_deal.id.in_(deal_ids))
    return next(iter(tx.rows(Deal, query.order_by(_deal.id.desc()).limit(1))), None)


def recent_photo_deals(tx: Transaction, chat_id: int, topic: int, among: int) -> list[Deal]:
    """Find the deals on photos, newest first, `among` so many of the latest games and scoreboards."""
    ids = {
        deal_id
        for query in _newest_deal_ids(chat_id, topic)
        for deal_id in tx.connection.execute(query.limit(among)).scalars()
    }
    dealt = tx.rows(Deal, sa.select(Deal.table).where(_deal.id.in_([0, *ids])))
    return sorted((d for d in dealt if d.photo_used_at is not None), key=lambda d: -d.id)


def _newest_deal_ids(chat_id: int, topic: int) -> list[sa.Select[int]]:
    """Make one query for the scoreboards here, and one for the games of each status.

    A query for one status follows the index, where one for all would read every game here.
    """
    here = (_game.chat_id == chat_id, _game.topic == topic)
    of_games = [
        sa.select(_game.deal_id).where(*here, _game.status == status).order_by(_game.id.desc())
        for status in get_args(Status)
    ]
    return [*of_games, _contests_at(chat_id, topic).with_only_columns(_contest.deal_id)]


def newest_race(tx: Transaction, chat_id: int, topic: int, is_round: bool) -> Contest | None:
    """Of those that are a round of a match, or of those that are not."""
    is_of_kind = (sa.func.coalesce(_contest.match_id, 0) > 0) == is_round
    query = _contests_at(chat_id, topic).where(_contest.day.is_(None), is_of_kind).limit(1)
    return next(iter(tx.rows(Contest, query)), None)


def _contests_at(chat_id: int, topic: int) -> sa.Select[*tuple[object, ...]]:
    return (
        sa.select(Contest.table)
        .join(Scoreboard.table)
        .where(_scoreboard.chat_id == chat_id, _scoreboard.topic == topic)
        .order_by(_scoreboard.id.desc())
    )


def best_ranked(
    tx: Transaction, contest_id: int, most: int, among: int | None = None
) -> list[Game]:
    """The best ranked games, of everyone or of the members of the chat `among`."""
    query = sa.select(Game.table).where(*_ranked(contest_id, among))
    return tx.rows(Game, query.order_by(_game.score, _game.id).limit(most))


def count_ranked(
    tx: Transaction, contest_id: int, *, among: int | None = None, below: int | None = None
) -> int:
    ahead = [] if below is None else [_game.score < below]
    return _count(tx, *ahead, *_ranked(contest_id, among))


def count_playing(tx: Transaction, contest_id: int, among: int | None = None) -> int:
    entered = _game.contest_id == contest_id if among is None else _entered(contest_id, among)
    return _count(tx, entered, _game.status == "playing", ~_game.earns_nothing)


def first_attempts(tx: Transaction, contest_id: int, among: int | None) -> list[Game]:
    entered = _game.contest_id == contest_id if among is None else _entered(contest_id, among)
    return tx.rows(Game, sa.select(Game.table).where(entered, ~_game.earns_nothing))


def open_attempts(tx: Transaction, player_id: int) -> list[Game]:
    """A player's first attempts at contests that are still being played."""
    own = (_game.starter_id == player_id, _game.contest_id > 0, _game.status == "playing")
    return tx.rows(Game, sa.select(Game.table).where(*own, ~_game.earns_nothing))


def _ranked(contest_id: int, among: int | None) -> list[sa.ColumnElement[bool]]:
    if among is None:
        return [_game.contest_id == contest_id, _game.status == "won", _game.score.is_not(None)]
    return [_entered(contest_id, among), _game.score.is_not(None)]


def _entered(contest_id: int, chat_id: int) -> sa.ColumnElement[bool]:
    """First attempts, found member by member: a daily has far more players than any one group."""
    first = sa.select(sa.func.min(_attempt.id)).where(
        _attempt.starter_id == _member.player_id, _attempt.contest_id == contest_id
    )
    belongs = _member.guest_of.is_(None) | _credited(contest_id)
    is_struck = _credited(contest_id).where(_credit.is_struck)
    return _game.id.in_(
        sa.select(first.scalar_subquery()).where(_member.chat_id == chat_id, belongs, ~is_struck)
    )


def _count(tx: Transaction, *conditions: sa.ColumnElement[bool]) -> int:
    return tx.connection.execute(sa.select(sa.func.count()).where(*conditions)).scalar_one()


def daily_days(tx: Transaction, player_id: int) -> set[str]:
    """The days whose puzzle this player solved at the first attempt, and in time."""
    query = (
        sa.select(_contest.day)
        .join(Game.table, _game.contest_id == _contest.id)
        .where(_game.starter_id == player_id, _game.contest_id > 0, _game.score.is_not(None))
        .where(_contest.day.is_not(None))
    )
    return set(tx.connection.execute(query).scalars())


def last_daily_pictures(tx: Transaction, count: int) -> set[str | None]:
    dailies = sa.select(_deal.picture_name).join(Contest.table).where(_contest.day > "")
    latest = dailies.order_by(_contest.day.desc()).limit(max(count, 0))
    return set(tx.connection.execute(latest).scalars())


def scoreboards_seen_by(tx: Transaction, contest_id: int, player_id: int) -> list[Scoreboard]:
    """A contest's scoreboards in the groups of this player."""
    return tx.prepared_rows(
        Scoreboard, _SCOREBOARDS_SEEN, {"contest": contest_id, "player": player_id}
    )


def open_scoreboards(tx: Transaction, chat_id: int, now: int) -> list[Scoreboard]:
    query = sa.select(Scoreboard.table).join(Contest.table)
    return tx.rows(Scoreboard, query.where(_scoreboard.chat_id == chat_id, _contest.ends_at > now))


def leaders(tx: Transaction, chat_id: int, period: str, most: int) -> list[Total]:
    query = sa.select(Total.table).where(_total.chat_id == chat_id, _total.period == period)
    return tx.rows(Total, query.order_by(_total.points.desc()).limit(most))


def totals_of(tx: Transaction, chat_id: int, period: str, player_ids: Iterable[int]) -> list[Total]:
    query = sa.select(Total.table).where(_total.chat_id == chat_id, _total.period == period)
    return tx.rows(Total, query.where(_total.player_id.in_([0, *player_ids])))


def count_ahead(tx: Transaction, chat_id: int, period: str, points: int) -> int:
    return _count(tx, _total.chat_id == chat_id, _total.period == period, _total.points > points)


def champions(tx: Transaction, chat_id: int, since: int, most: int) -> list[Total]:
    """The latest first."""
    query = sa.select(Total.table).where(_total.chat_id == chat_id, _total.crowned_at > since)
    return tx.rows(Total, query.order_by(_total.crowned_at.desc()).limit(most))


def known_in(tx: Transaction, chat_id: int) -> list[Player]:
    """A group's members, and whoever else has points or a bar there."""
    barred = sa.select(Bar.table.c.user_id).where(Bar.table.c.chat_id == chat_id)
    scorers = sa.select(_total.player_id).where(_total.chat_id == chat_id, _total.period == "all")
    members = sa.select(_member.player_id).where(_member.chat_id == chat_id)
    is_known = _player.id.in_(members) | _player.id.in_(scorers) | _player.telegram_id.in_(barred)
    return tx.rows(Player, sa.select(Player.table).where(is_known))


def groups_of(tx: Transaction, user_id: int) -> list[Chat]:
    """Find the groups in which someone is on record, by Telegram's id for them."""
    return tx.prepared_rows(Chat, _GROUPS_OF, {"user": user_id})


def recent_uploads(tx: Transaction, player_id: int | None, since: int) -> list[Upload]:
    query = sa.select(Upload.table).where(_upload.player_id == player_id, _upload.at > since)
    return tx.rows(Upload, query)


def best_challengers(tx: Transaction, rival_id: int, most: int) -> list[Challenge]:
    columns = Challenge.table.c
    query = sa.select(Challenge.table).where(columns.rival_id == rival_id, columns.moves >= 0)
    return tx.rows(Challenge, query.order_by(columns.moves).limit(most))


def last_wins(tx: Transaction, chat_id: int, most: int) -> list[Game]:
    here = (_game.chat_id == chat_id, _game.status == "won", _game.topic == 0)
    return tx.rows(Game, sa.select(Game.table).where(*here).order_by(_game.id.desc()).limit(most))
