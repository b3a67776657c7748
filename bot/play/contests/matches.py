"""Runs a match: alerts its players, begins each round, and decides when a round is over.

A match is a series of races, which are its rounds.
"""

from dataclasses import replace

from bot.base.clock import SECOND
from bot.play.act import Act, Context, act_in
from bot.play.changes import MatchCalled, RoundOpened, ScoreboardChanged, ScoreboardOpened
from bot.play.contests import contest_state, entries, races, rules
from bot.play.games import deals
from bot.play.games.deals import GameOptions
from bot.play.people import membership
from bot.play.refusals import ContestOver
from storage import jobs, queries
from storage.schema import Chat, Contest, Deal, Entrant, Match, Player, Scoreboard

# The next round opens this long after one has ended.
BREAK = 20 * SECOND
# Once someone's game has ended, a round waits only this long for a player who has not moved.
TIME_TO_SHOW = 30 * SECOND
# A running round is checked this often. Each finish asks for a check too, but two finishes at the
# same moment can each miss the other.
LOOK_EVERY = 30 * SECOND


def leave_match(act: Act, match_id: int) -> None:
    """Take the actor out of a match's coming rounds. The points they have earned stay."""
    tx = act.tx
    race = tx.find(Contest, match_id=match_id, is_closed=False)
    if race is None:
        raise ContestOver
    if entrant := tx.find(Entrant, match_id=match_id, player_id=act.known_player.id):
        tx.change(entrant, front_end=None)
        if not entrant.finishes and rules.is_waiting(race):
            tx.remove(Entrant, id=entrant.id)
        for scoreboard in tx.all(Scoreboard, contest_id=race.id):
            tx.emit(ScoreboardChanged(scoreboard.id))


def advance_round(context: Context, race_id: int, receiving_since: int) -> None:
    """Advance a match's round to its next stage if that is due: alert its players, begin play, or
    end the round.

    Updates have been reaching the bot since `receiving_since`. Nobody counts as absent for time
    before that, when they could not be heard.
    """
    tx, now = context.tx, context.now
    race = tx.lock(Contest, id=race_id, is_closed=False)
    scoreboard = tx.find(Scoreboard, contest_id=race_id)
    if race is None or scoreboard is None or (match := tx.find(Match, id=race.match_id)) is None:
        return
    if rules.has_opened(race):
        due_at = min(_ends_at(context, race, receiving_since), now + LOOK_EVERY)
    elif now >= rules.opening_time(race):
        _open(context, match, race, scoreboard)
        due_at = now + TIME_TO_SHOW
    else:
        due_at = rules.opening_time(race)
        if not match.was_called:
            tx.change(match, was_called=True)
            tx.emit(MatchCalled(race.id))
    if due_at > now:
        jobs.schedule(tx, "round_clock", race.id, due_at)
    else:
        _finish(act_in(context, tx.get(Chat, scoreboard.chat_id), scoreboard.topic), match, race)


def _open(context: Context, match: Match, race: Contest, scoreboard: Scoreboard) -> None:
    """Begin a round of a match, and start a game for each of its players who plays in the chat.

    A player in the Mini App gets their game when their page asks for it.
    """
    tx = context.tx
    race = tx.change(race, opens_at=None, ends_at=context.now + rules.length_of(race))
    tx.change(match, was_called=True)
    for entrant in tx.all(Entrant, match_id=race.match_id, front_end="chat"):
        player = tx.get(Player, entrant.player_id)
        if (chat := membership.find_chat(tx, player.telegram_id)) and chat.removed_at is None:
            entries.enter(act_in(context, chat, player=player), race, scoreboard.id)
    if race.round == 1:
        # The first round's scoreboard may have been posted hours ago, so it is posted anew.
        tx.emit(ScoreboardOpened(scoreboard.id))
    else:
        tx.emit(ScoreboardChanged(scoreboard.id))
    tx.emit(RoundOpened(race.id))


def _ends_at(context: Context, race: Contest, receiving_since: int) -> int:
    """Work out when a match's running round should end, from the state of its games.

    It runs its full time while someone who has moved is still playing, and until at least one game
    has ended. Otherwise it waits a short while for those who have not moved.
    """
    played = queries.first_attempts(context.tx, race.id, None)
    running = [game for game in played if game.status == "playing"]
    if any(game.revision for game in running) or len(running) == len(played):
        return race.ends_at
    waited_since = [game.started_at or game.created_at for game in running]
    entrants = contest_state.entrants_taking_part(context.tx, race)
    arrived = {game.starter_id for game in played}
    if any(each.player_id not in arrived for each in entrants):
        # An entrant who has no game yet has been waited for since the round opened.
        waited_since.append(race.ends_at - rules.length_of(race))
    if not waited_since:
        return context.now
    return min(race.ends_at, max(*waited_since, receiving_since) + TIME_TO_SHOW)


def _finish(act: Act, match: Match, race: Contest) -> None:
    """End a round of a match, and set up the next round.

    There is no next round if this was the last, or if nobody moved in it. An entrant who made no
    move is sent no more boards until they join again.
    """
    tx = act.tx
    races.close(act, race)
    played = queries.first_attempts(tx, race.id, None)
    present = {game.starter_id for game in played if game.revision}
    for entrant in tx.all(Entrant, match_id=match.id):
        if entrant.player_id not in present:
            tx.change(entrant, front_end=None)
    if present and race.round < match.rounds:
        last = tx.get(Deal, race.deal_id)
        options = GameOptions(size=last.size, level=last.level)
        picture = (
            deals.picture_of(tx, last)
            if match.keeps_picture
            else deals.choose_picture(act, options)
        )
        fresh = replace(race, deal_id=deals.deal(act, picture, options).id, round=race.round + 1)
        races.add_round(act, fresh, act.now + BREAK)
