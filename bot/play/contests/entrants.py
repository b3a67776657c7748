"""Adds players to a match, takes them out of it, and announces what concerns each of them."""

from bot.play.act import Act, Context
from bot.play.changes import EntrantCalled, EntrantChanged, ScoreboardChanged
from bot.play.contests import race_state, rules
from bot.play.refusals import ContestOver, MatchFull
from storage import jobs
from storage.schema import Contest, Entrant, Scoreboard
from storage.transaction import Transaction

# At most this many players can join a match.
MOST_ENTRANTS = 200


def leave_match(act: Act, match_id: int) -> None:
    """Take the actor out of a match, so that no round waits for them. Their points stay.

    A board that they have already been dealt stays in play, so a stray tap costs them nothing.
    """
    tx = act.tx
    race = tx.find(Contest, match_id=match_id, is_closed=False)
    if race is None:
        raise ContestOver
    entrant = tx.find(Entrant, match_id=match_id, player_id=act.known_player.id)
    if entrant is None:
        return
    if not entrant.finishes and rules.is_waiting(race):
        remove(act, entrant)
    else:
        _note_departure(act, tx.change(entrant, front_end=None, is_dropped=False))


# The functions below are steps for the rest of play, whose callers have checked the rules.


def join(act: Act, race: Contest) -> None:
    """Add the actor to the match that a round belongs to, on the front end that they are using."""
    assert race.match_id is not None
    tx, player_id = act.tx, act.known_player.id
    if race.last_call_at and not race_state.is_taking_part(tx, race, player_id):
        # The round is about to end, and must first give the newcomer time to move.
        request_round_check(act, tx.change(race, last_call_at=None))
    new = Entrant(match_id=race.match_id, player_id=player_id, front_end=act.front_end)
    if tx.add_if_new(new) and len(tx.all(Entrant, match_id=race.match_id)) > MOST_ENTRANTS:
        raise MatchFull
    entrant = tx.ensure(new, "match_id", "player_id")
    tx.change(entrant, front_end=act.front_end, is_dropped=False)
    # Any other joiner gets an answer without this, in the form of a board or the app's lobby.
    needs_answer = act.front_end == "chat" and rules.is_waiting(race)
    announce(tx, entrant, EntrantCalled if needs_answer else EntrantChanged)


def remove(context: Context, entrant: Entrant) -> None:
    """Delete a player from a match, together with their place in its standings."""
    context.tx.remove(Entrant, id=entrant.id)
    _note_departure(context, entrant)


def announce(tx: Transaction, entrant: Entrant, change: type[EntrantChanged]) -> None:
    """Emit a change that concerns one player of a match."""
    tx.emit(change(entrant.id, entrant.player_id, entrant.match_id))


def request_round_check(context: Context, race: Contest | None) -> None:
    """Schedule an immediate check of whether a match's running round can now end.

    Anything other than a running round is ignored.
    """
    if race and race.match_id and rules.has_opened(race) and not race.is_closed:
        jobs.schedule(context.tx, "round_clock", race.id, context.now)


def _note_departure(context: Context, entrant: Entrant) -> None:
    """Announce that a player is out of a match, and stop its round from waiting for them."""
    tx = context.tx
    announce(tx, entrant, EntrantChanged)
    if race := tx.find(Contest, match_id=entrant.match_id, is_closed=False):
        request_round_check(context, race)
        for scoreboard in tx.all(Scoreboard, contest_id=race.id):
            tx.emit(ScoreboardChanged(scoreboard.id))
