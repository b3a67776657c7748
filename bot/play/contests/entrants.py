"""Adds players to a match, takes them out of it, and announces what concerns each of them."""

from bot.play.act import Act, Context
from bot.play.changes import EntrantCalled, EntrantChanged, ScoreboardChanged
from bot.play.contests import contest_state, rules
from bot.play.refusals import ContestOver, MatchFull
from storage import jobs
from storage.schema import Contest, Entrant, Scoreboard
from storage.transaction import Transaction

# At most this many players can be in a match at once.
MOST_ENTRANTS = 200


def leave_match(act: Act, match_id: int) -> None:
    """Take the actor out of a match, so that no round waits for them. Their points stay.

    A board that they have already been dealt stays in play, so a stray tap costs them nothing.
    """
    if act.tx.find(Contest, match_id=match_id, is_closed=False) is None:
        raise ContestOver
    if entrant := act.tx.find(Entrant, match_id=match_id, player_id=act.known_player.id):
        take_out(act, entrant, EntrantChanged)


# The functions below are internal to `bot.play`. Their callers must check the game's rules first.


def join(act: Act, race: Contest) -> None:
    """Add the actor to the match that a round belongs to, on the front end that they are using."""
    assert race.match_id is not None
    tx, player_id = act.tx, act.known_player.id
    new = Entrant(match_id=race.match_id, player_id=player_id, front_end=None)
    entrant = tx.ensure(new, "match_id", "player_id")
    if not entrant.is_taking_part:
        if len(contest_state.entrants_taking_part(tx, race)) >= MOST_ENTRANTS:
            raise MatchFull
        tx.change(entrant, joined_at=act.now, is_dropped=False)
    tx.change(entrant, front_end=act.front_end)
    # Call a player who joins from the chat before the round opens, as they would otherwise get no
    # reply. Anyone else is shown a board or the Mini App's lobby.
    needs_answer = act.front_end == "chat" and rules.is_waiting(race)
    announce(tx, entrant, EntrantCalled if needs_answer else EntrantChanged)


def take_out(context: Context, entrant: Entrant, change: type[EntrantChanged]) -> None:
    """Take a player out of a match, stop its round from waiting for them, and announce `change`.

    The entrant's row stays, with their points, and is used again if they come back.
    """
    tx = context.tx
    if race := tx.find(Contest, match_id=entrant.match_id, is_closed=False):
        # Schedule the round's job before changing the entrant. The running job locks its own row
        # before any entrant's, and taking the locks in the same order avoids a deadlock.
        request_round_check(context, race)
        for scoreboard in tx.all(Scoreboard, contest_id=race.id):
            tx.emit(ScoreboardChanged(scoreboard.id))
    announce(tx, tx.change(entrant, front_end=None, is_dropped=False), change)


def announce(tx: Transaction, entrant: Entrant, change: type[EntrantChanged]) -> None:
    """Emit a change that concerns one player of a match."""
    tx.emit(change(entrant.id, entrant.player_id, entrant.match_id))


def request_round_check(context: Context, race: Contest | None) -> None:
    """Schedule an immediate check of whether a match's running round can now end.

    Anything other than a running round is ignored.
    """
    if race and race.match_id and rules.has_opened(race) and not race.is_closed:
        jobs.schedule(context.tx, "round_clock", race.id, context.now)
