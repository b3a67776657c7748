"""A match's clock: the call, the opening of each round, and its end. A round is a race."""

from dataclasses import replace

from bot.base.clock import MINUTE, SECOND
from bot.play.act import Act, Context, act_in
from bot.play.changes import MatchCalled, RoundOpened, ScoreboardChanged, ScoreboardOpened
from bot.play.contests import entries, races, rules
from bot.play.games import deals
from bot.play.games.deals import GameOptions
from bot.play.people import membership
from bot.play.refusals import ContestOver
from storage import jobs, queries
from storage.schema import Chat, Contest, Deal, Entrant, Match, Player, Scoreboard

BREAK = 20 * SECOND  # between two rounds
TIME_TO_SHOW = 30 * SECOND  # whoever has not moved by then is not waited for
LOOK_EVERY = 30 * SECOND  # each finish asks for a look too, but two at once can miss each other


def leave_match(act: Act, match_id: int) -> None:
    """The points of the rounds that they finished stay."""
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
    """Nobody is a no-show for time in which the bot could not hear them."""
    tx, now = context.tx, context.now
    race, scoreboard = (
        tx.lock(Contest, id=race_id, is_closed=False),
        tx.find(Scoreboard, contest_id=race_id),
    )
    if race is None or scoreboard is None or (match := tx.find(Match, id=race.match_id)) is None:
        return
    if race.opens_at is None:
        due_at = min(_ends_at(context, race, receiving_since), now + LOOK_EVERY)
    elif now >= race.opens_at:
        _open(context, race, scoreboard)
        due_at = now + TIME_TO_SHOW
    else:
        due_at = race.opens_at
        if not match.was_called:
            tx.change(match, was_called=True)
            tx.emit(MatchCalled(race.id))
    if due_at > now:
        jobs.schedule(tx, "round_clock", race.id, due_at)
    else:
        _finish(act_in(context, tx.get(Chat, scoreboard.chat_id), scoreboard.topic), match, race)


def _open(context: Context, race: Contest, scoreboard: Scoreboard) -> None:
    """Those on buttons are sent their boards. A page asks for its own."""
    tx = context.tx
    race = tx.change(race, opens_at=None, ends_at=context.now + (race.minutes or 0) * MINUTE)
    tx.change(tx.get(Match, race.match_id or 0), was_called=True)
    for entrant in tx.all(Entrant, match_id=race.match_id, front_end="chat"):
        player = tx.get(Player, entrant.player_id)
        if (chat := membership.find_chat(tx, player.telegram_id)) and chat.removed_at is None:
            entries.enter(act_in(context, chat, player=player), race, scoreboard.id)
    # The first scoreboard may be hours up the chat.
    tx.emit(
        ScoreboardOpened(scoreboard.id) if race.round == 1 else ScoreboardChanged(scoreboard.id)
    )
    tx.emit(RoundOpened(race.id))


def _ends_at(context: Context, race: Contest, receiving_since: int) -> int:
    """By its games so far. It runs its full time while one is under way, or until one ends."""
    played = queries.first_attempts(context.tx, race.id, None)
    running = [game for game in played if game.status == "playing"]
    if any(game.revision for game in running) or len(running) == len(played):
        return race.ends_at
    waited_since = [game.started_at or game.created_at for game in running]
    entrants = context.tx.all(Entrant, match_id=race.match_id)
    if {each.player_id for each in entrants if each.is_taking_part} - {
        g.starter_id for g in played
    }:
        waited_since.append(race.ends_at - (race.minutes or 0) * MINUTE)
    if not waited_since:
        return context.now
    return min(race.ends_at, max(*waited_since, receiving_since) + TIME_TO_SHOW)


def _finish(act: Act, match: Match, race: Contest) -> None:
    """A no-show is sent no more boards until they join again. An empty round ends the match."""
    tx = act.tx
    races.close(act, race)
    present = {g.starter_id for g in queries.first_attempts(tx, race.id, None) if g.revision}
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
