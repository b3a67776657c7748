"""Answers questions about stored contests. Nothing here writes."""

from datetime import date

from bot.play.act import Act, Context
from bot.play.contests import rules
from storage import queries
from storage.schema import Contest, Game, Scoreboard
from storage.transaction import Transaction


def live_race(act: Act) -> Contest | None:
    race = queries.newest_race(act.tx, act.chat.id, act.topic, is_round=False)
    return race if race and not race.is_closed else None


def live_round(act: Act) -> Contest | None:
    """Of the match here. It may be still to open."""
    race = queries.newest_race(act.tx, act.chat.id, act.topic, is_round=True)
    return race if race and not race.is_closed else None


def latest_round(tx: Transaction, contest: Contest) -> Contest:
    """The latest round of the contest's match, or else the contest itself."""
    return tx.find(Contest, match_id=contest.match_id) or contest


def open_round(tx: Transaction, game: Game) -> Contest | None:
    """The round that is running or still to open, in the match that a game is part of."""
    contest = tx.find(Contest, id=game.contest_id)
    if contest is None or contest.match_id is None:
        return None
    return tx.find(Contest, match_id=contest.match_id, is_closed=False)


def scoreboard_of(tx: Transaction, token: str | None) -> Scoreboard | None:
    """Any link of a match leads to its latest round."""
    if (scoreboard := tx.find(Scoreboard, token=token)) is None:
        return None
    latest = latest_round(tx, tx.get(Contest, scoreboard.contest_id))
    return (
        scoreboard
        if latest.id == scoreboard.contest_id
        else tx.find(Scoreboard, contest_id=latest.id)
    )


def daily_of(tx: Transaction, day: date) -> Contest | None:
    return tx.find(Contest, day=day.isoformat())


def is_secret(context: Context, game: Game) -> bool:
    """Tell whether a game's start, moves and solution must be withheld, as others can still rank."""
    return secrecy_left(context, game) > 0


def secrecy_left(context: Context, game: Game) -> int:
    """Return how many milliseconds a game stays secret, which is 0 if it is not secret."""
    contest = context.tx.find(Contest, id=game.contest_id)
    return max(0, rules.ranks_until(contest) - context.now) if contest else 0


def rivals_chat_id(contest: Contest, chat_id: int) -> int | None:
    """Return the group whose members a chat's scoreboard lists, or None if it lists everyone."""
    match rules.of(contest).scope:
        case "one_chat":
            return None
        case "every_chat":
            return chat_id


def place(tx: Transaction, game: Game) -> tuple[int, int] | None:
    """A game's place, shared with any equal score, and the number of ranked games."""
    if game.contest_id is None or game.score is None:
        return None
    ahead = queries.count_ranked(tx, game.contest_id, below=game.score)
    return ahead + 1, queries.count_ranked(tx, game.contest_id)


def rivals_of(tx: Transaction, scoreboard: Scoreboard) -> list[Game]:
    """Everyone in a race; of a daily's players, those of the scoreboard's group."""
    contest = tx.get(Contest, scoreboard.contest_id)
    return queries.first_attempts(tx, contest.id, rivals_chat_id(contest, scoreboard.chat_id))


def scoreboard_ids(tx: Transaction, game: Game) -> list[int]:
    """A contest's game shows on the scoreboard that it came by, and in each of its player's groups."""
    if game.contest_id is None or game.starter_id is None:
        return []
    seen = [
        scoreboard.id
        for scoreboard in queries.scoreboards_seen_by(tx, game.contest_id, game.starter_id)
    ]
    return sorted({*seen, game.scoreboard_id or 0} - {0})
