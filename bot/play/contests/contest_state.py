"""Read-only lookups about stored races and daily puzzles, such as a game's place in one."""

from datetime import date

from bot.play.act import Act, Context
from bot.play.contests import rules
from storage import listings, queries
from storage.listings import Table
from storage.schema import Chat, Contest, Entrant, Game, Player, Scoreboard
from storage.transaction import Transaction


def live_race(act: Act) -> Contest | None:
    """Return the race that is running in the actor's chat and topic, or None.

    A round of a match does not count.
    """
    return next((race for race in _live_races(act) if race.match_id is None), None)


def live_round(act: Act) -> Contest | None:
    """Return the current round of the match in the actor's chat and topic, or None
    if there is none.

    The round may be running, or still waiting to begin.
    """
    return next((race for race in _live_races(act) if race.match_id is not None), None)


def _live_races(act: Act) -> list[Contest]:
    """Return the unclosed races and rounds in the actor's chat and topic, newest first."""
    unpaid = act.tx.all(Scoreboard, chat_id=act.chat.id, is_paid_out=False)
    here = (act.tx.get(Contest, each.contest_id) for each in unpaid if each.topic == act.topic)
    return [race for race in here if not (rules.is_daily(race) or race.is_closed)][::-1]


def latest_round(tx: Transaction, contest: Contest) -> Contest:
    """Return the latest round of a contest's match, or the contest itself if it has no match."""
    return tx.find(Contest, match_id=contest.match_id) or contest


def open_round(tx: Transaction, game: Game) -> Contest | None:
    """Return the current round of the match that a game belongs to, or None if there is none.

    The round may be running, or still waiting to begin.
    """
    contest = tx.find(Contest, id=game.contest_id)
    if contest is None:
        return None
    return tx.find(Contest, match_id=contest.match_id, is_closed=False)


def entrants_taking_part(tx: Transaction, race: Contest) -> list[Entrant]:
    """Return the players who have joined a race's match, and have not left or missed a round."""
    return [each for each in tx.all(Entrant, match_id=race.match_id) if each.is_taking_part]


def scoreboard_of(tx: Transaction, token: str | None) -> Scoreboard | None:
    """Return the scoreboard that a link's token leads to, or None if the link is dead.

    The link of any round of a match leads to the scoreboard of its latest round.
    """
    if (scoreboard := tx.find(Scoreboard, token=token)) is None:
        return None
    latest = latest_round(tx, tx.get(Contest, scoreboard.contest_id))
    if latest.id == scoreboard.contest_id:
        return scoreboard
    return tx.find(Scoreboard, contest_id=latest.id)


def daily_of(tx: Transaction, day: date) -> Contest | None:
    return tx.find(Contest, day=day.isoformat())


def is_secret(context: Context, game: Game) -> bool:
    """Tell whether a game's solution must stay hidden because others can still
    compete on the same deal.

    The game's starting board and its moves are hidden too.
    """
    return secrecy_left(context, game) > 0


def secrecy_left(context: Context, game: Game) -> int:
    """Return how many more milliseconds a contest game's solution must stay hidden,
    or 0 if it may be shown.
    """
    contest = context.tx.find(Contest, id=game.contest_id)
    return max(0, rules.ranks_until(contest) - context.now) if contest else 0


def table_in(contest: Contest, chat_id: int) -> Table:
    """Return the table of a contest that a chat's scoreboard shows.

    A daily puzzle's scoreboard lists only its group's members. A race's lists everyone who plays.
    """
    match rules.of(contest).scope:
        case "one_chat":
            return Table(contest.id)
        case "every_chat":
            return Table(contest.id, chat_id)


def place(tx: Transaction, table: Table, player_id: int | None) -> tuple[int, int] | None:
    """Return a player's place in a table and the number of its ranked games, or None if unranked.

    Games with equal scores share a place.
    """
    if (own := listings.ranked_line(tx, table, player_id)) is None:
        return None
    first = listings.place_of(tx, table, own)
    return first, first - 1 + listings.count(tx, table, range(own.position, listings.PLAYING))


def group_scoreboards(tx: Transaction, game: Game) -> list[Scoreboard]:
    """Return the scoreboards of a game's contest in its player's groups, one for each group.

    The scoreboard whose link the player followed comes first, and the rest follow, oldest first.
    The Mini App shows the first scoreboard's table.
    """
    if game.contest_id is None or game.starter_id is None:
        return []
    seen = queries.scoreboards_seen_by(tx, game.contest_id, game.starter_id)
    by_chat: dict[int, Scoreboard] = {}
    for scoreboard in sorted(seen, key=lambda each: (each.id != game.scoreboard_id, each.id)):
        by_chat.setdefault(scoreboard.chat_id, scoreboard)
    return list(by_chat.values())


def table_of(tx: Transaction, scoreboard: Scoreboard) -> Table:
    """Return the table that a scoreboard shows."""
    return table_in(tx.get(Contest, scoreboard.contest_id), scoreboard.chat_id)


def unfinished_entries(tx: Transaction, player: Player) -> list[Game]:
    """Return a player's contest games that are still in play, practice included."""
    private = tx.find(Chat, telegram_id=player.telegram_id)
    games = tx.all(Game, chat_id=private.id, status="playing") if private else []
    return [game for game in games if game.contest_id is not None]


def ranked_game(tx: Transaction, contest: Contest, player_id: int | None) -> Game | None:
    """Return a player's first game in a contest if that game earned a place, and otherwise None."""
    games = tx.all(Game, starter_id=player_id, contest_id=contest.id)
    return games[0] if games and games[0].score is not None else None


def first_attempts(tx: Transaction, round_: Contest) -> list[Game]:
    """Return each player's first game in a round of a match, whether finished or not."""
    return tx.all(Game, contest_id=round_.id, earns_nothing=False)


def scoreboard_ids(tx: Transaction, game: Game) -> list[int]:
    """Return the ids of the scoreboards on which a contest's game is listed.

    These are the one whose link its player followed, and those in the player's groups.
    """
    if game.contest_id is None or game.starter_id is None:
        return []
    in_groups = queries.scoreboards_seen_by(tx, game.contest_id, game.starter_id)
    ids = {scoreboard.id for scoreboard in in_groups}
    if game.scoreboard_id is not None:
        ids.add(game.scoreboard_id)
    return sorted(ids)
