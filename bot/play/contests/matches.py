"""Runs a match: alerts its players, begins each round, and decides when a round is over.

A match is a series of races, which are its rounds.
"""

from dataclasses import replace

from bot.base.clock import SECOND
from bot.play.act import Act, Context, act_in
from bot.play.changes import (
    EntrantCalled,
    EntrantChanged,
    GameChanged,
    MatchCalled,
    RoundOpened,
    ScoreboardChanged,
    ScoreboardOpened,
)
from bot.play.contests import contest_state, entrants, entries, races, rules
from bot.play.games import deals
from bot.play.games.deals import GameOptions
from bot.play.people import membership
from storage import jobs
from storage.schema import Chat, Contest, Deal, Match, Player, Scoreboard

# The next round opens this long after one has ended.
BREAK = 20 * SECOND
# Once a round has a winner and waits only for players who have not moved, those players get this
# long to make a first move.
TIME_TO_SHOW = 30 * SECOND
# A running round is checked this often. Each finish asks for a check too, but two finishes at the
# same moment can each miss the other.
LOOK_EVERY = 30 * SECOND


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
        due_at = min(_set_end(context, race, receiving_since), now + LOOK_EVERY)
    elif now < rules.opening_time(race):
        due_at = rules.opening_time(race)
        _call(context, match, race)
    elif _is_deserted(context, race):
        due_at = now
    else:
        _open(context, match, race, scoreboard)
        due_at = now + LOOK_EVERY
    if due_at > now:
        jobs.schedule(tx, "round_clock", race.id, due_at)
    else:
        _finish(act_in(context, tx.get(Chat, scoreboard.chat_id), scoreboard.topic), match, race)


def _call(context: Context, match: Match, race: Contest) -> None:
    """Tell a match's group and its entrants that the match is about to begin. This is done once."""
    tx = context.tx
    if not match.was_called:
        tx.change(match, was_called=True)
        tx.emit(MatchCalled(race.id))
        for entrant in contest_state.entrants_taking_part(tx, race):
            entrants.announce(tx, entrant, EntrantCalled)


def _is_deserted(context: Context, race: Contest) -> bool:
    """Tell whether every player of a match has left it since its first round.

    A first round is never deserted, since its players may still be on their way.
    """
    return race.round > 1 and not contest_state.entrants_taking_part(context.tx, race)


def _open(context: Context, match: Match, race: Contest, scoreboard: Scoreboard) -> None:
    """Begin a round of a match, and start a game for each of its players who plays in the chat.

    A player in the Mini App gets their game when their page asks for it.
    """
    tx = context.tx
    taking_part = contest_state.entrants_taking_part(tx, race)
    in_chat = [tx.get(Player, each.player_id) for each in taking_part if each.front_end == "chat"]
    chats = [membership.peek_at_chat(tx, player.telegram_id) for player in in_chat]
    tx.lock_chats(chat.id for chat in chats if chat)
    race = tx.change(race, opens_at=None, ends_at=context.now + rules.length_of(race))
    tx.change(match, was_called=True)
    for entrant in taking_part:
        entrants.announce(tx, entrant, EntrantChanged)
    for player, chat in zip(in_chat, chats, strict=True):
        if chat and chat.removed_at is None:
            entries.enter(act_in(context, chat, player=player), race, scoreboard.id)
    if race.round == 1:
        # The first round's scoreboard may have been posted hours ago, so it is posted anew.
        tx.emit(ScoreboardOpened(scoreboard.id))
    else:
        tx.emit(ScoreboardChanged(scoreboard.id))
    tx.emit(RoundOpened(race.id))


def _set_end(context: Context, race: Contest, receiving_since: int) -> int:
    """Work out when a match's running round should end, and return that time.

    A round ends at once if none of its players has a board left to play. It runs its full time
    while someone who has moved is still playing, or while nobody has won, since a player who has
    not moved may be studying the board. Otherwise those who have not moved get a last call, which
    is stored and shown to them.
    """
    tx, now = context.tx, context.now
    games = {game.starter_id: game for game in contest_state.first_attempts(tx, race)}
    taking_part = contest_state.entrants_taking_part(tx, race)
    done = {player_id for player_id, game in games.items() if game.status != "playing"}
    awaited = [each for each in taking_part if each.player_id not in done]
    running = [games[each.player_id] for each in awaited if each.player_id in games]
    if not awaited:
        return now if games or _is_deserted(context, race) else race.ends_at
    last_call_at = None
    is_won = any(game.status == "won" for game in games.values())
    if is_won and not any(game.revision for game in running):
        shown_at = [game.started_at or game.created_at for game in running]
        joined_at = [each.joined_at for each in awaited]
        earliest = max([receiving_since, *shown_at, *joined_at]) + TIME_TO_SHOW
        last_call_at = min(race.ends_at, max(earliest, race.last_call_at or now + TIME_TO_SHOW))
    if last_call_at != race.last_call_at:
        tx.change(race, last_call_at=last_call_at)
        for game in running:
            tx.emit(GameChanged(game.id))
        for entrant in awaited:
            entrants.announce(tx, entrant, EntrantChanged)
    return last_call_at or race.ends_at


def _finish(act: Act, match: Match, race: Contest) -> None:
    """End a round of a match, and set up the next round if there is one and anyone is left for it.

    A player who neither moved nor gave up is dropped, and gets no more boards until they join
    again. That doesn't apply to someone who has only just joined.
    """
    tx = act.tx
    played = contest_state.first_attempts(tx, race)
    present = {game.starter_id for game in played if game.revision or game.status != "playing"}
    taking_part = contest_state.entrants_taking_part(tx, race)
    present |= {each.player_id for each in taking_part if act.now < each.joined_at + TIME_TO_SHOW}
    if race.round == match.rounds or not any(each.player_id in present for each in taking_part):
        races.close(act, race)
        return
    races.close_round(act, race)
    for entrant in taking_part:
        if entrant.player_id in present:
            entrants.announce(tx, entrant, EntrantChanged)
        else:
            tx.change(entrant, front_end=None, is_dropped=True)
            entrants.announce(tx, entrant, EntrantCalled)
    last = tx.get(Deal, race.deal_id)
    options = GameOptions(size=last.size, level=last.level)
    if match.keeps_picture:
        picture = deals.picture_of(tx, last)
    else:
        picture = deals.choose_picture(act, options)
    deal = deals.deal(act, picture, options)
    fresh = replace(race, deal_id=deal.id, round=race.round + 1, last_call_at=None)
    races.add_round(act, fresh, act.now + BREAK)
