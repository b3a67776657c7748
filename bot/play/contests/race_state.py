"""Read-only lookups of how far a race has got, and of a player's part in a match."""

from typing import Literal

from bot.play.contests import rules
from storage import listings
from storage.listings import Table
from storage.schema import Contest, Entrant, Game, Match
from storage.transaction import Transaction

# - "waiting": the player has joined, and the next round is still to open.
# - "playing": the player has joined, and a round is running.
# - "dropped": the player missed a round, and gets no more boards unless they join again.
# - "left": the player has left the match, or has been barred from it.
# - "over": the match has ended. A player who had left with no finished round stays "left".
Part = Literal["waiting", "playing", "dropped", "left", "over"]


def part_of(entrant: Entrant, latest: Contest) -> Part:
    """Return what part a player has in a match, given the match's latest round."""
    has_a_stake = entrant.is_taking_part or entrant.is_dropped or entrant.finishes
    if latest.is_closed and has_a_stake:
        return "over"
    if not entrant.is_taking_part:
        return "dropped" if entrant.is_dropped else "left"
    return "waiting" if rules.is_waiting(latest) else "playing"


def is_taking_part(tx: Transaction, race: Contest, player_id: int) -> bool:
    """Tell whether a player is in the match that a round belongs to, and has not left it."""
    entrant = tx.find(Entrant, match_id=race.match_id, player_id=player_id)
    return entrant is not None and entrant.is_taking_part


def are_all_done(tx: Transaction, contest: Contest) -> bool:
    """Tell whether a race is still open although all its racers have won or given up.

    The result is always False for a daily puzzle, a card's race or a round of a match, because
    those end by themselves.
    """
    if rules.kind_of(contest) != "race" or contest.match_id or contest.is_closed:
        return False
    table = Table(contest.id)
    is_played = listings.order(tx, table, listings.IN_PLAY, most=1)
    return not is_played and bool(listings.order(tx, table, listings.WHOLE, most=1))


def was_never_played(last_round: Contest) -> bool:
    """Tell whether a match was called off before its first round opened, given its last round."""
    return rules.is_called_off(last_round) and last_round.round == 1


def last_call_for(game: Game, race: Contest) -> int | None:
    """Return the time at which a round will end early unless this game has had its first move.

    The result is None if the game has had a move, or if the round is to run its full length.
    """
    return None if game.revision or race.is_closed else race.last_call_at


def is_ended_single_race(tx: Transaction, contest: Contest) -> bool:
    """Tell whether a contest is a race that was played and has ended, and had no other rounds."""
    if not (contest.is_closed and rules.has_opened(contest)):
        return False
    match = tx.find(Match, id=contest.match_id)
    return match is None or match.rounds == 1
