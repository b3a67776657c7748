"""The database queries that are too complex for `Transaction`'s look-ups by column value.

Each query is answered from an index.

Two idioms recur. A range such as `contest_id > 0` stands in for IS NOT NULL, because it follows the
index. An `IN` list of ids is padded with 0, because an empty list would become a subquery.
"""

from typing import NamedTuple, get_args

import sqlalchemy as sa

from storage import listings
from storage.schema import (
    Assist,
    Bar,
    Card,
    Challenge,
    Chat,
    Contest,
    Credit,
    Deal,
    Game,
    Listing,
    Member,
    Player,
    Scoreboard,
    Slide,
    Status,
    StoredPicture,
    Total,
    Upload,
    Viewer,
)
from storage.transaction import MissingRow, Transaction

# An `IN` list holds at most this many ids. With more, it is quicker to read all the rows and filter
# them in Python.
MOST_IDS = 500

# Each of these names stands for the columns of a table.
_assist = Assist.table.c
_bar = Bar.table.c
_card = Card.table.c
_challenge = Challenge.table.c
_chat = Chat.table.c
_contest = Contest.table.c
_credit = Credit.table.c
_deal = Deal.table.c
_game = Game.table.c
_listing = Listing.table.c
_member = Member.table.c
_picture = StoredPicture.table.c
_player = Player.table.c
_scoreboard = Scoreboard.table.c
_slide = Slide.table.c
_total = Total.table.c
_upload = Upload.table.c
_viewer = Viewer.table.c
# This is the table of games under another name, for a subquery within a query of games.
_other = Game.table.alias("other_games").c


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
_GROUPS_LISTING = sa.select(_member.chat_id).where(
    _member.player_id == sa.bindparam("player"),
    _member.guest_of.is_(None) | _credited(sa.bindparam("contest")),
    ~_credited(sa.bindparam("contest")).where(_credit.is_struck),
    ~_IS_BARRED,
)
_ANY_CHALLENGE = (
    sa.select(_challenge.id).where(_challenge.rival_id == sa.bindparam("rival")).limit(1)
)
_LATEST_CONTESTS = (
    sa.select(_listing.contest_id)
    .where(_listing.player_id == sa.bindparam("player"))
    .where(sa.func.coalesce(_listing.group_id, 0) == 0)
    .order_by(_listing.contest_id.desc())
    .limit(sa.bindparam("most", type_=sa.Integer))
)
_VIEWERS = (
    sa.select(_viewer.player_id).where(_viewer.game_id == sa.bindparam("game")).order_by(_viewer.id)
)
_LOG = (
    sa.select(_slide.player_id, _slide.path, _slide.is_undo, _slide.at)
    .where(_slide.game_id == sa.bindparam("game"), _slide.revision > sa.bindparam("after"))
    .order_by(_slide.revision)
)


def _named_among(ids: sa.Select[int]) -> sa.Select[*tuple[object, ...]]:
    """Build a query for the players who have a given name, among the first few that `ids` lists."""
    fellows = ids.limit(sa.bindparam("most", type_=sa.Integer)).subquery()
    has_name = _player.name == sa.bindparam("name")
    return sa.select(Player.table).where(_player.id == fellows.c.player_id, has_name)


_NAMED_IN_GROUP = _named_among(
    sa.select(_member.player_id)
    .where(_member.chat_id == sa.bindparam("among"))
    .order_by(_member.player_id.desc())
)
_NAMED_IN_RACE = _named_among(
    sa.select(_listing.player_id)
    .where(_listing.contest_id == sa.bindparam("among"), _listing.group_id.is_(None))
    .order_by(_listing.position)
)


class LoggedSlide(NamedTuple):
    """The part of a `Slide` that says who moved what, and when."""

    player_id: int | None
    path: str
    is_undo: bool
    at: int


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


def log(tx: Transaction, game_id: int, after: int = 0) -> list[LoggedSlide]:
    """Return a game's slides after a revision, in order, as tuples that are quick to load."""
    return list(map(LoggedSlide._make, tx.run(_LOG, {"game": game_id, "after": after})))


def viewers(tx: Transaction, game_id: int) -> list[int]:
    """Return the ids of the players who have a shared board open, each once, the earliest first."""
    return list(dict.fromkeys(player_id for (player_id,) in tx.run(_VIEWERS, {"game": game_id})))


def lapsed_viewers(tx: Transaction, game_id: int, now: int) -> list[Viewer]:
    """Return a shared board's Viewer rows that were not renewed in time."""
    query = sa.select(Viewer.table).where(_viewer.game_id == game_id, _viewer.until < now)
    return tx.rows(Viewer, query)


def named_in_group(tx: Transaction, chat_id: int, name: str, most: int) -> list[Player]:
    """Return the players who have this first name, among the `most` newest of a group's players."""
    values = {"among": chat_id, "name": name, "most": most}
    return tx.prepared_rows(Player, _NAMED_IN_GROUP, values)


def named_in_race(tx: Transaction, race_id: int, name: str, most: int) -> list[Player]:
    """Return the players who have this first name, among the first `most` in a race's table."""
    values = {"among": race_id, "name": name, "most": most}
    return tx.prepared_rows(Player, _NAMED_IN_RACE, values)


def latest_contests(tx: Transaction, player_id: int, most: int) -> list[Contest]:
    """Return the newest `most` of the contests whose table of everyone lists a player."""
    found = tx.run(_LATEST_CONTESTS, {"player": player_id, "most": most})
    return [tx.get(Contest, contest_id) for (contest_id,) in found]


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
    of_contests = (
        sa.select(_contest.deal_id)
        .join(Scoreboard.table)
        .where(_scoreboard.chat_id == chat_id, _scoreboard.topic == topic)
        .order_by(_scoreboard.id.desc())
    )
    return [*of_games, of_contests]


def _count(tx: Transaction, *conditions: sa.ColumnElement[bool]) -> int:
    return tx.connection.execute(sa.select(sa.func.count()).where(*conditions)).scalar_one()


def groups_listing(tx: Transaction, contest_id: int, player_id: int) -> list[int]:
    """Return the ids of the groups whose tables of a daily puzzle should list a player.

    A guest counts only with a Credit for the puzzle, and a struck or barred player doesn't count.
    """
    values = {"contest": contest_id, "player": player_id}
    return [chat_id for (chat_id,) in tx.run(_GROUPS_LISTING, values)]


def paid_players(tx: Transaction, contest_id: int, chat_id: int, ids: list[int]) -> set[int]:
    """Return the ids of those players whom a chat has paid for solving a contest's puzzle."""
    query = sa.select(_credit.player_id).where(
        _credit.contest_id == contest_id, _credit.chat_id == chat_id, _credit.is_paid
    )
    if len(ids) <= MOST_IDS:
        query = query.where(_credit.player_id.in_([0, *ids]))
    return set(tx.connection.execute(query).scalars()).intersection(ids)


def unpaid_winners(tx: Transaction, contest_id: int, chat_id: int, most: int) -> list[int]:
    """Return the ids of up to `most` players who rank in a group's table, and are unpaid."""
    is_paid = sa.exists().where(
        _credit.contest_id == contest_id,
        _credit.chat_id == chat_id,
        _credit.player_id == _listing.player_id,
        _credit.is_paid,
    )
    query = sa.select(_listing.player_id).where(
        _listing.contest_id == contest_id,
        _listing.group_id == chat_id,
        _listing.position < listings.PLAYING,
        ~is_paid,
    )
    return list(tx.connection.execute(query.limit(most)).scalars())


def unpaid_entries(tx: Transaction, player_id: int, chat_id: int | None) -> list[Game]:
    """Return a player's games in the contests whose scoreboards in a chat are not yet paid out.

    A `chat_id` of None stands for every chat.
    """
    unpaid = sa.select(_scoreboard.contest_id).where(~_scoreboard.is_paid_out)
    if chat_id is not None:
        unpaid = unpaid.where(_scoreboard.chat_id == chat_id)
    own = (_game.starter_id == player_id, _game.contest_id.in_(unpaid))
    return tx.rows(Game, sa.select(Game.table).where(*own))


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


def open_scoreboards(tx: Transaction, chat_id: int, now: int) -> list[Scoreboard]:
    """Return a chat's scoreboards whose race or daily puzzle has not reached its end time."""
    unpaid = tx.all(Scoreboard, chat_id=chat_id, is_paid_out=False)
    return [each for each in unpaid if tx.get(Contest, each.contest_id).ends_at > now]


def leaders(tx: Transaction, chat_id: int, period: str, most: int) -> list[Total]:
    """Return the points totals of a chat's top `most` players for a period, highest first.

    Equal totals always come in the same order, so that the pages of a table don't overlap.
    """
    query = sa.select(Total.table).where(_total.chat_id == chat_id, _total.period == period)
    return tx.rows(Total, query.order_by(_total.points.desc(), _total.id.desc()).limit(most))


def points_of(tx: Transaction, chat_id: int, period: str, ids: list[int]) -> dict[int, int]:
    """Return the points that these players have in a chat for a period, by player id."""
    query = sa.select(_total.player_id, _total.points)
    query = query.where(_total.chat_id == chat_id, _total.period == period)
    if len(ids) <= MOST_IDS:
        query = query.where(_total.player_id.in_([0, *ids]))
    wanted = set(ids)
    return {who: points for who, points in tx.connection.execute(query).all() if who in wanted}


def joint_leaders(tx: Transaction, chat_id: int, period: str, most: int) -> list[Total]:
    """Return up to `most` of the totals that are highest in a chat for a period, oldest first."""
    query = sa.select(Total.table).where(_total.chat_id == chat_id, _total.period == period)
    highest = [total.points for total in leaders(tx, chat_id, period, 1)]
    query = query.where(_total.points == max(highest, default=0))
    return tx.rows(Total, query.order_by(_total.id).limit(most))


def has_champion(tx: Transaction, chat_id: int, period: str) -> bool:
    return _count(tx, _total.chat_id == chat_id, _total.period == period, _total.crowned_at > 0) > 0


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
    if not tx.run(_ANY_CHALLENGE, {"rival": rival_id}):
        return []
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


def standing_cards(tx: Transaction, sender_id: int, most: int | None = None) -> list[Card]:
    """Return up to `most` of the cards that a player has sent and not withdrawn, newest first."""
    query = sa.select(Card.table).where(_card.sender_id == sender_id, ~_card.is_withdrawn)
    return tx.rows(Card, query.order_by(_card.made_at.desc()).limit(most))


def count_cards(tx: Transaction, sender_id: int, since: int) -> int:
    """Count the cards that a player has sent after the time `since`, and not withdrawn."""
    return _count(tx, _card.sender_id == sender_id, _card.made_at > since, ~_card.is_withdrawn)


def has_moves_on(tx: Transaction, deal_id: int) -> bool:
    """Tell whether a tile has been moved in any game on a deal."""
    is_begun = sa.exists().where(_game.deal_id == deal_id, _game.revision > 0)
    return tx.connection.execute(sa.select(is_begun)).scalar_one()


def is_retry(tx: Transaction, game_id: int) -> bool:
    """Tell whether a won game's player had tried its deal in another game, as with a restart."""
    return _count(tx, _game.id == game_id, _IS_RETRY) > 0


def latest_games(tx: Transaction, chat_id: int, status: Status, most: int) -> list[Game]:
    """Return up to `most` of a chat's games with this status, by newest topic, then newest game."""
    query = sa.select(Game.table).where(_game.chat_id == chat_id, _game.status == status)
    return tx.rows(Game, query.order_by(_game.topic.desc(), _game.id.desc()).limit(most))


def games_on_deal(tx: Transaction, deal_id: int, most: int) -> list[int]:
    """Return the ids of up to `most` of the games on a deal."""
    query = sa.select(_game.id).where(_game.deal_id == deal_id).limit(most)
    return sorted(tx.connection.execute(query).scalars())
