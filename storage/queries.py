"""The database queries that are too complex for `Transaction`'s look-ups by column value.

Each query is answered from an index.

Two idioms recur. A range such as `contest_id > 0` stands in for IS NOT NULL, because it follows the
index. An `IN` list of ids is padded with 0, because an empty list would become a subquery.
"""

from collections.abc import Iterable
from typing import get_args

import sqlalchemy as sa

from storage.schema import (
    Assist,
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
from storage.transaction import MissingRow, Transaction

# Each of these names stands for the columns of a table.
_assist = Assist.table.c
_bar = Bar.table.c
_challenge = Challenge.table.c
_chat = Chat.table.c
_contest = Contest.table.c
_credit = Credit.table.c
_deal = Deal.table.c
_game = Game.table.c
_member = Member.table.c
_picture = StoredPicture.table.c
_player = Player.table.c
_scoreboard = Scoreboard.table.c
_slide = Slide.table.c
_total = Total.table.c
_upload = Upload.table.c
# These are the table of games under other names, for subqueries within a query of games.
_attempt = Game.table.alias("attempts").c
_other = Game.table.alias("other_games").c
# This is the table of members under another name, for comparing two members of one group.
_fellow = Member.table.alias("fellows").c


def _credited(contest_id: int | sa.BindParameter[int]) -> sa.Exists:
    """Build the SQL condition that a group has a record of a member's result in this contest.

    That record is a `Credit` row.
    """
    return sa.exists().where(
        _credit.contest_id == contest_id,
        _credit.chat_id == _member.chat_id,
        _credit.player_id == _member.player_id,
    )


# This is the condition that the outer query's member is barred from their group, or from the whole
# bot. Their row stays, so that lifting the bar puts them back on the group's scoreboards.
_IS_BARRED = sa.exists().where(
    _player.id == _member.player_id,
    _bar.user_id == _player.telegram_id,
    sa.func.coalesce(_bar.chat_id, _member.chat_id) == _member.chat_id,
)
# This is the condition that the outer query's game was won after its player had moved in another
# game on the same deal, or had given one up and so seen the solution.
_IS_RETRY = sa.exists().where(
    _other.deal_id == _game.deal_id,
    _other.starter_id == _game.starter_id,
    _other.id != _game.id,
    (_other.id < _game.id) | (_other.created_at < _game.touched_at),
    (_other.revision > 0) | (_other.status == "given_up"),
)

# These queries are built once, since every slide on a shared board or in a contest needs them.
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
            ~_IS_BARRED,
        )
    ),
)
_GROUPS_OF = sa.select(Chat.table).where(
    _player.telegram_id == sa.bindparam("user"),
    _member.player_id == _player.id,
    _member.chat_id == _chat.id,
    ~sa.exists().where(_bar.user_id == _player.telegram_id, _bar.chat_id == _chat.id),
)
_PLAYERS = sa.select(Player.table).where(_player.id.in_(sa.bindparam("ids", expanding=True)))
# These are the other players who have a given name, and share a group or a race with a given
# player.
_NAMESAKES = sa.select(Player.table).where(
    _player.name == sa.bindparam("name"),
    _player.id != sa.bindparam("player"),
    sa.exists().where(
        _member.player_id == _player.id,
        _fellow.chat_id == _member.chat_id,
        _fellow.player_id == sa.bindparam("player"),
    )
    | sa.exists().where(
        _game.starter_id == _player.id,
        _game.contest_id > 0,
        _contest.id == _game.contest_id,
        sa.func.coalesce(_contest.day, "") == "",
        _other.contest_id == _game.contest_id,
        _other.starter_id == sa.bindparam("player"),
    ),
)


def picture_id(tx: Transaction, content_hash: str) -> int | None:
    """Return the id of the stored picture that has this hash, or None if there is none."""
    query = sa.select(_picture.id).where(_picture.hash == content_hash)
    return tx.connection.execute(query).scalar()


def square(tx: Transaction, content_hash: str) -> bytes:
    """Return the image of the stored picture that has this hash, which must exist."""
    query = sa.select(_picture.square).where(_picture.hash == content_hash)
    if (image := tx.connection.execute(query).scalar()) is None:
        raise MissingRow(StoredPicture.__name__)
    return bytes(image)


def slides(tx: Transaction, game_id: int, after: int, last: int) -> list[Slide]:
    """Return a game's logged slides in order, from number `after + 1` to number `last`.

    A slide is one action of a player, and its number is the revision that it brought the game to.
    """
    return tx.prepared_rows(Slide, _SLIDES, {"game": game_id, "after": after, "last": last})


def players(tx: Transaction, player_ids: Iterable[int | None]) -> dict[int | None, Player]:
    """Return these players' rows by id. None and unknown ids are left out."""
    ids = list(set(filter(None, player_ids)))
    return {row.id: row for row in tx.rows(Player, _PLAYERS, {"ids": ids})} if ids else {}


def namesakes(tx: Transaction, player: Player) -> list[Player]:
    """Return the others who have a player's first name, and are in one of their groups or races."""
    return tx.rows(Player, _NAMESAKES, {"name": player.name, "player": player.id})


def last_picture_name(tx: Transaction, chat_id: int, topic: int) -> str | None:
    """Return the name of the picture in the latest deal of a chat's topic.

    The result is None if that picture was an uploaded photo, or if the topic has no deal.
    """
    deal = last_deal(tx, chat_id, topic)
    return deal.picture_name if deal else None


def last_deal(tx: Transaction, chat_id: int, topic: int) -> Deal | None:
    """Return the newest deal that has a game or a scoreboard in a chat's topic, or None.

    Only the latest scoreboard, and the latest game of each status, are considered.
    """
    deal_ids = [query.limit(1).scalar_subquery() for query in _newest_deal_ids(chat_id, topic)]
    query = sa.select(Deal.table).where(_deal.id.in_(deal_ids))
    found = tx.rows(Deal, query.order_by(_deal.id.desc()).limit(1))
    return found[0] if found else None


def recent_photo_deals(tx: Transaction, chat_id: int, topic: int, among: int) -> list[Deal]:
    """Return the recent deals in a chat's topic whose picture is someone's photo, newest first.

    Only the latest `among` scoreboards, and the latest `among` games of each status, are searched.
    """
    ids = {
        deal_id
        for query in _newest_deal_ids(chat_id, topic)
        for deal_id in tx.connection.execute(query.limit(among)).scalars()
    }
    dealt = tx.rows(Deal, sa.select(Deal.table).where(_deal.id.in_([0, *ids])))
    on_photos = [deal for deal in dealt if deal.photo_used_at is not None]
    return sorted(on_photos, key=lambda deal: deal.id, reverse=True)


def _newest_deal_ids(chat_id: int, topic: int) -> list[sa.Select[int]]:
    """Build queries that list the ids of the deals played in a chat's topic, newest first.

    There is one query for the scoreboards, and one for the games of each status. A query for one
    status follows the index, whereas one for all of them would read every game in the topic.
    """
    here = (_game.chat_id == chat_id, _game.topic == topic)
    of_games = [
        sa.select(_game.deal_id).where(*here, _game.status == status).order_by(_game.id.desc())
        for status in get_args(Status)
    ]
    return [*of_games, _contests_at(chat_id, topic).with_only_columns(_contest.deal_id)]


def newest_race(tx: Transaction, chat_id: int, topic: int, is_round: bool) -> Contest | None:
    """Return the newest race in a chat's topic, even if it has ended, or None if there is none.

    With `is_round`, only rounds of matches are considered. Without it, only other races are.
    """
    is_in_match = sa.func.coalesce(_contest.match_id, 0) > 0
    is_of_kind = is_in_match if is_round else ~is_in_match
    query = _contests_at(chat_id, topic).where(_contest.day.is_(None), is_of_kind).limit(1)
    found = tx.rows(Contest, query)
    return found[0] if found else None


def _contests_at(chat_id: int, topic: int) -> sa.Select[*tuple[object, ...]]:
    """Build a query for the contests that have a scoreboard in a topic, newest scoreboard first."""
    return (
        sa.select(Contest.table)
        .join(Scoreboard.table)
        .where(_scoreboard.chat_id == chat_id, _scoreboard.topic == topic)
        .order_by(_scoreboard.id.desc())
    )


def best_ranked(
    tx: Transaction, contest_id: int, most: int, among: int | None = None
) -> list[Game]:
    """Return up to `most` of the best-placed games in a race or daily puzzle, best first.

    `among` is the id of a group whose members alone count, or None to count everyone.
    """
    query = sa.select(Game.table).where(*_ranked(contest_id, among))
    return tx.rows(Game, query.order_by(_game.score, _game.id).limit(most))


def ranked_game(tx: Transaction, contest_id: int, player_id: int, among: int | None) -> Game | None:
    """Return the game by which a player has earned a place in a contest, or None if there is none.

    `among` is the id of a group whose members alone count, or None to count everyone.
    """
    own = sa.select(_attempt.id).where(
        _attempt.starter_id == player_id, _attempt.contest_id == contest_id
    )
    query = sa.select(Game.table).where(_game.id.in_(own), *_ranked(contest_id, among))
    return next(iter(tx.rows(Game, query)), None)


def count_ranked(
    tx: Transaction, contest_id: int, *, among: int | None = None, below: int | None = None
) -> int:
    """Count the games that have earned a place in a race or daily puzzle.

    With `below`, only the games with a lower, and so better, score are counted. `among` is the id
    of a group whose members alone count, or None to count everyone.
    """
    ahead = [] if below is None else [_game.score < below]
    return _count(tx, *ahead, *_ranked(contest_id, among))


def count_ranked_barred(tx: Transaction, contest_id: int, below: int | None = None) -> int:
    """Count the ranked games in a contest whose players are barred from the whole bot.

    With `below`, only the games with a lower, and so better, score are counted.
    """
    barred = sa.select(_player.id).where(
        _bar.chat_id.is_(None), _player.telegram_id == _bar.user_id
    )
    is_ranked = _game.score.is_not(None) if below is None else _game.score < below
    return _count(tx, _game.starter_id.in_(barred), _game.contest_id == contest_id, is_ranked)


def count_playing(tx: Transaction, contest_id: int, among: int | None = None) -> int:
    """Count the players who are still playing their first attempt at a race or daily puzzle.

    `among` is the id of a group whose members alone count, or None to count everyone.
    """
    entered = _game.contest_id == contest_id if among is None else _entered(contest_id, among)
    return _count(tx, entered, _game.status == "playing", ~_game.earns_nothing)


def first_attempts(tx: Transaction, contest_id: int, among: int | None) -> list[Game]:
    """Return each player's first game in a race or daily puzzle, whether finished or not.

    `among` is the id of a group whose members alone count, or None to count everyone.
    """
    entered = _game.contest_id == contest_id if among is None else _entered(contest_id, among)
    return tx.rows(Game, sa.select(Game.table).where(entered, ~_game.earns_nothing))


def open_attempts(tx: Transaction, player_id: int) -> list[Game]:
    """Return a player's unfinished games that are first attempts at a race or daily puzzle."""
    own = (_game.starter_id == player_id, _game.contest_id > 0, _game.status == "playing")
    return tx.rows(Game, sa.select(Game.table).where(*own, ~_game.earns_nothing))


def _ranked(contest_id: int, among: int | None) -> list[sa.ColumnElement[bool]]:
    """Build the SQL conditions that select the games which have earned a place in a contest.

    `among` is the id of a group whose members alone count, or None to count everyone.
    """
    if among is None:
        return [_game.contest_id == contest_id, _game.status == "won", _game.score.is_not(None)]
    return [_entered(contest_id, among), _game.score.is_not(None)]


def _entered(contest_id: int, chat_id: int) -> sa.ColumnElement[bool]:
    """Build the SQL condition that selects each group member's first game in a contest.

    A guest counts only with a Credit for the contest, and a struck or barred player doesn't count.
    The games are found member by member, since a daily has far more players than any one group.
    """
    first = sa.select(sa.func.min(_attempt.id)).where(
        _attempt.starter_id == _member.player_id, _attempt.contest_id == contest_id
    )
    belongs = _member.guest_of.is_(None) | _credited(contest_id)
    is_struck = _credited(contest_id).where(_credit.is_struck)
    is_listed = (_member.chat_id == chat_id, belongs, ~is_struck, ~_IS_BARRED)
    return _game.id.in_(sa.select(first.scalar_subquery()).where(*is_listed))


def _count(tx: Transaction, *conditions: sa.ColumnElement[bool]) -> int:
    return tx.connection.execute(sa.select(sa.func.count()).where(*conditions)).scalar_one()


def daily_days(tx: Transaction, player_id: int) -> set[str]:
    """Return the ISO dates of the daily puzzles that a player solved on time at the first try."""
    query = (
        sa.select(_contest.day)
        .join(Game.table, _game.contest_id == _contest.id)
        .where(_game.starter_id == player_id, _game.contest_id > 0, _game.score.is_not(None))
        .where(_contest.day.is_not(None))
    )
    return set(tx.connection.execute(query).scalars())


def last_daily_pictures(tx: Transaction, count: int) -> set[str | None]:
    """Return the names of the pictures of the latest `count` daily puzzles."""
    dailies = sa.select(_deal.picture_name).join(Contest.table).where(_contest.day > "")
    latest = dailies.order_by(_contest.day.desc()).limit(max(count, 0))
    return set(tx.connection.execute(latest).scalars())


def scoreboards_seen_by(tx: Transaction, contest_id: int, player_id: int) -> list[Scoreboard]:
    """Return a contest's scoreboards in the groups where a player is a member.

    A group where the player is only a guest counts if they have a Credit for the contest there. A
    group from which they are barred doesn't count.
    """
    return tx.prepared_rows(
        Scoreboard, _SCOREBOARDS_SEEN, {"contest": contest_id, "player": player_id}
    )


def latest_credits(tx: Transaction, player_id: int, most: int) -> list[Credit]:
    """Return a player's `most` newest Credit rows, newest first."""
    query = sa.select(Credit.table).where(_credit.player_id == player_id)
    return tx.rows(Credit, query.order_by(_credit.id.desc()).limit(most))


def open_scoreboards(tx: Transaction, chat_id: int, now: int) -> list[Scoreboard]:
    """Return a chat's scoreboards whose race or daily puzzle has not reached its end time."""
    query = sa.select(Scoreboard.table).join(Contest.table)
    return tx.rows(Scoreboard, query.where(_scoreboard.chat_id == chat_id, _contest.ends_at > now))


def leaders(tx: Transaction, chat_id: int, period: str, most: int) -> list[Total]:
    """Return the points totals of a chat's top `most` players for a period, highest first.

    Equal totals always come in the same order, so that the pages of a table don't overlap.
    """
    query = sa.select(Total.table).where(_total.chat_id == chat_id, _total.period == period)
    return tx.rows(Total, query.order_by(_total.points.desc(), _total.id.desc()).limit(most))


def totals_of(tx: Transaction, chat_id: int, period: str, player_ids: Iterable[int]) -> list[Total]:
    """Return the points totals of these players in a chat for a period, such as a week."""
    query = sa.select(Total.table).where(_total.chat_id == chat_id, _total.period == period)
    return tx.rows(Total, query.where(_total.player_id.in_([0, *player_ids])))


def count_ahead(tx: Transaction, chat_id: int, period: str, points: int) -> int:
    """Count the players who have earned more than `points` in a chat over a period."""
    return _count(tx, _total.chat_id == chat_id, _total.period == period, _total.points > points)


def uncrowned_periods(tx: Transaction, chat_id: int, pattern: str) -> set[str]:
    """Return the keys of the periods in which a chat has a total that is not a champion's.

    Only the keys that match the SQL pattern `pattern` are returned.
    """
    query = sa.select(_total.period).where(
        _total.chat_id == chat_id, _total.crowned_at.is_(None), _total.period.like(pattern)
    )
    return set(tx.connection.execute(query).scalars())


def champions(tx: Transaction, chat_id: int, since: int, most: int) -> list[Total]:
    """Return the points totals of a chat's weekly and monthly champions, latest first.

    Up to `most` are returned, and only those who became champions after the time `since`.
    """
    query = sa.select(Total.table).where(_total.chat_id == chat_id, _total.crowned_at > since)
    return tx.rows(Total, query.order_by(_total.crowned_at.desc()).limit(most))


def known_in(tx: Transaction, chat_id: int) -> list[Player]:
    """Return the players who belong to a group, have points in it or are barred from it.

    That includes its guests, who have only followed one of the group's links.
    """
    barred = sa.select(_bar.user_id).where(_bar.chat_id == chat_id)
    scorers = sa.select(_total.player_id).where(_total.chat_id == chat_id, _total.period == "all")
    members = sa.select(_member.player_id).where(_member.chat_id == chat_id)
    is_known = _player.id.in_(members) | _player.id.in_(scorers) | _player.telegram_id.in_(barred)
    return tx.rows(Player, sa.select(Player.table).where(is_known))


def groups_of(tx: Transaction, user_id: int) -> list[Chat]:
    """Return the groups that a person is recorded as belonging to, and is not barred from.

    That includes groups where the person is a guest, who has only followed a group's link.
    """
    return tx.prepared_rows(Chat, _GROUPS_OF, {"user": user_id})


def turned_away_groups(tx: Transaction) -> list[Chat]:
    """Return the groups that were told that the bot is private, and have not been served since."""
    is_turned_away = (_chat.removed_at > 0, _chat.is_group, _chat.was_turned_away)
    return tx.rows(Chat, sa.select(Chat.table).where(*is_turned_away))


def recent_uploads(tx: Transaction, player_id: int | None, since: int) -> list[Upload]:
    """Return the photos that a player has submitted after the time `since`.

    A `player_id` of None selects the photos of anonymous senders.
    """
    query = sa.select(Upload.table).where(_upload.player_id == player_id, _upload.at > since)
    return tx.rows(Upload, query)


def best_challengers(tx: Transaction, rival_id: int, most: int) -> list[Game]:
    """Return up to `most` of the games that won the challenge set by the game `rival_id`.

    Wins at the first try and without a hint come before the rest, and then the fewest moves first.
    """
    took_hint = sa.exists().where(
        _assist.deal_id == _game.deal_id, _assist.player_id == _game.starter_id
    )
    won = (
        sa.select(Game.table)
        .where(_challenge.rival_id == rival_id, _challenge.moves >= 0)
        .where(_game.id == _challenge.game_id)
        .order_by(_challenge.moves)
    )
    is_helped = took_hint | _IS_RETRY
    best = tx.rows(Game, won.where(~is_helped).limit(most))
    return best + tx.rows(Game, won.where(is_helped).limit(most - len(best)))


def is_retry(tx: Transaction, game_id: int) -> bool:
    """Tell whether a won game's player had tried its deal in another game, as with a restart."""
    return _count(tx, _game.id == game_id, _IS_RETRY) > 0


def last_wins(tx: Transaction, chat_id: int, most: int) -> list[Game]:
    """Return up to `most` of the games won in a private chat, newest first."""
    here = (_game.chat_id == chat_id, _game.status == "won", _game.topic == 0)
    return tx.rows(Game, sa.select(Game.table).where(*here).order_by(_game.id.desc()).limit(most))
