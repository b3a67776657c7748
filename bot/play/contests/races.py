"""Starts and ends races.

A race has one deal, a scoreboard in the chat that started it, and a private game for each player.
Each round of a match is a race too.
"""

from dataclasses import replace

from bot.base.clock import DAY, HOUR, MINUTE
from bot.play import questions
from bot.play.act import Act, Context
from bot.play.changes import (
    DealChanged,
    EntrantCalled,
    EntrantChanged,
    GameChosen,
    RaceClosed,
    RaceOpened,
    ScoreboardChanged,
    ScoreboardOpened,
)
from bot.play.contests import contest_state, entrants, race_state, rules, scoreboards
from bot.play.games import deals, lifecycle, sources, state
from bot.play.games.deals import DealtPicture, GameOptions
from bot.play.photos import swaps
from bot.play.points import payouts
from bot.play.points.standings import Prize
from bot.play.refusals import (
    ContestOver,
    InvalidRequest,
    MatchRunning,
    NoRace,
    NotYourRace,
    RaceRunning,
)
from storage import jobs
from storage.schema import Contest, Deal, Entrant, Game, Match, Scoreboard
from storage.transaction import NULL

RACE_MINUTES = 10
LONGEST_RACE_MINUTES = 24 * 60
MOST_ROUNDS = 10
# A match can be scheduled this far ahead. The extra hour lets it be set for any time in the coming
# week, even when the clocks go back.
LONGEST_WAIT = 7 * DAY + HOUR
# A match that is given no time to start at begins after this long.
TIME_TO_JOIN = 2 * MINUTE
# A match's entrants are told to get ready this long before it begins.
CALL_BEFORE = MINUTE


def start_race(act: Act, options: GameOptions) -> Scoreboard:
    """Start a race or a match in the actor's chat, and return its scoreboard.

    Its picture is a built-in or saved one, rather than an upload.
    """
    options = replace(options, race_minutes=options.race_minutes or RACE_MINUTES)
    check_may_race(act, options)
    return add_race(act, deals.choose_picture(act, options), options)


def rematch(act: Act, race_id: int) -> Scoreboard:
    """Start a race or match like an earlier one, and return its scoreboard.

    It has the same size, level and length. If the earlier race is still open but all its racers are
    done, that race is ended first.
    """
    race = _race_here(act, race_id)
    if race_state.are_all_done(act.tx, race):
        end_race(act, race.id)
    return start_race(act, _options_like(act, race))


def _options_like(act: Act, race: Contest) -> GameOptions:
    """Return the options that would start another race or match like this one."""
    options = deals.options_like(act.tx.get(Deal, race.deal_id))
    match = act.tx.find(Match, id=race.match_id)
    options = replace(options, race_minutes=race.minutes, rounds=match.rounds if match else None)
    match rules.kind_of(race):
        case "race":
            return options
        case "daily" | "sent":
            raise InvalidRequest


def check_may_end_race(act: Act, race_id: int) -> Contest:
    """Return a race by its id, or refuse if the actor may not end it early.

    For a match the result is its latest round. The starter, the photo's poster and an admin may end
    it.
    """
    race = contest_state.latest_round(act.tx, _race_here(act, race_id))
    if race.is_closed:
        raise NoRace
    is_theirs = act.is_one_of(race.starter_id) or act.has_posted(act.tx.get(Deal, race.deal_id))
    if not (is_theirs or act.is_admin()):
        raise NotYourRace
    return race


def ask_to_end_race(act: Act, race_id: int) -> None:
    """Ask the actor to confirm that they want to end a race for everyone."""
    questions.ask(act, "end_race", subject=check_may_end_race(act, race_id).id)


def end_race(act: Act, race_id: int) -> None:
    """End a race early. If the race is a round of a match, the whole match ends.

    If it is ended by anyone but its starter, an uploaded photo is taken out of it too.
    """
    race = check_may_end_race(act, race_id)
    deal = act.tx.get(Deal, race.deal_id)
    if sources.source_of(deal) == "upload" and not act.is_one_of(race.starter_id):
        # An admin or the poster may object to the photo, and racers would go on seeing it.
        rounds = act.tx.all(Contest, match_id=race.match_id) or [race]
        swaps.take_out_of_race(act, [act.tx.get(Deal, each.deal_id) for each in rounds])
    close(act, race)


def close_race(context: Context, race_id: int) -> None:
    """End a race if its time is up. If it is not, schedule this check again for the
    race's deadline.
    """
    # The race is locked, since after a long downtime pruning may be deleting it at this moment.
    race = context.tx.lock(Contest, id=race_id, day=NULL, is_closed=False)
    if race and race.ends_at <= context.now:
        close(context, race)
    elif race:
        jobs.schedule(context.tx, "race_clock", race.id, race.ends_at)


# The functions below are internal to `bot.play`. Their callers must check the game's rules first.


def check_may_race(act: Act, options: GameOptions) -> None:
    """Refuse a new race if its options are out of range or the actor may not start one now."""
    if not 0 <= (options.race_minutes or 0) <= LONGEST_RACE_MINUTES:
        raise InvalidRequest
    if options.rounds is not None and not 1 <= options.rounds <= MOST_ROUNDS:
        raise InvalidRequest
    if (options.starts_at or 0) > act.now + LONGEST_WAIT:
        raise InvalidRequest
    lifecycle.check_may_start(act, options)
    check_no_race(act, options)


def check_no_race(act: Act, options: GameOptions) -> None:
    """Refuse a new race or match that would clash with one that the chat already has.

    A match that is set for later leaves room for plain races until it begins.
    """
    if (race := contest_state.live_race(act)) and not options.is_match:
        raise RaceRunning(race.id)
    race = contest_state.live_round(act)
    if race and (options.is_match or race.round > 1 or not rules.is_waiting(race)):
        raise MatchRunning(race.id)


def add_race(act: Act, picture: DealtPicture, options: GameOptions) -> Scoreboard:
    """Create a race or a match on this picture, and return its scoreboard, which gets posted."""
    minutes = options.race_minutes or RACE_MINUTES
    race = Contest(
        deal_id=deals.deal(act, picture, options).id,
        starter_id=act.player_id,
        minutes=minutes,
        ends_at=act.now + minutes * MINUTE,
    )
    if options.is_match:
        keeps_picture = options.picture is not None or picture.source == "upload"
        match = Match(
            chat_id=act.chat.id,
            rounds=options.rounds or 1,
            keeps_picture=keeps_picture,
            zone=options.zone,
        )
        opens_at = options.starts_at or act.now + TIME_TO_JOIN
        return add_round(act, replace(race, match_id=act.tx.add(match).id), opens_at)
    race = act.tx.add(race)
    jobs.schedule(act.tx, "race_clock", race.id, race.ends_at)
    return _open_scoreboard(act, race)


def add_round(act: Act, race: Contest, opens_at: int) -> Scoreboard:
    """Store a round that will begin at `opens_at`, and return its scoreboard, which gets posted."""
    ends_at = opens_at + rules.length_of(race)
    race = act.tx.add(replace(race, opens_at=opens_at, ends_at=ends_at))
    call_at = opens_at - min(CALL_BEFORE, (opens_at - act.now) // 2)
    jobs.schedule(act.tx, "round_clock", race.id, call_at)
    return _open_scoreboard(act, race)


def _open_scoreboard(act: Act, race: Contest) -> Scoreboard:
    scoreboard = scoreboards.add_scoreboard(act, race)
    act.tx.emit(ScoreboardOpened(scoreboard.id))
    act.tx.emit(RaceOpened(scoreboard.chat_id))
    act.tx.emit(GameChosen(act.player_id))
    return scoreboard


def close(context: Context, race: Contest) -> None:
    """End a race and award its points. If the race is a round, its whole match ends with it."""
    race = close_round(context, race)
    for entrant in context.tx.all(Entrant, match_id=race.match_id):
        has_left = race_state.part_of(entrant, race) == "left"
        entrants.announce(context.tx, entrant, EntrantChanged if has_left else EntrantCalled)


def close_all_in(context: Context, chat_id: int) -> None:
    """End every open race and match in a chat, and have their players told."""
    for scoreboard in context.tx.all(Scoreboard, chat_id=chat_id, is_paid_out=False):
        if race := context.tx.lock(Contest, id=scoreboard.contest_id, day=NULL, is_closed=False):
            close(context, race)


def close_round(context: Context, race: Contest) -> Contest:
    """Mark one race as over and begin to pay it out, leaving its match free to have another round.

    If the race is a round of a match, its results are added to the match's standings. The
    closed race is returned.
    """
    tx = context.tx
    closed = tx.change(race, is_closed=True, ends_at=min(race.ends_at, context.now))
    jobs.cancel(tx, "round_clock" if race.match_id else "race_clock", race.id)
    # Every game of the race is redrawn, as it now has its final place or can no longer rank. If a
    # match ends between two rounds, the games to redraw are those of the round before.
    played = race
    if not rules.has_opened(race):
        played = tx.find(Contest, match_id=race.match_id, round=race.round - 1) or race
    tx.emit(DealChanged(played.deal_id))
    for scoreboard in tx.all(Scoreboard, contest_id=race.id):
        tx.emit(ScoreboardChanged(scoreboard.id))
        for prize in payouts.pay_out(context, scoreboard):
            _count_round(context, race.match_id, prize)
    tx.emit(RaceClosed(race.id))
    return closed


def _race_here(act: Act, race_id: int) -> Contest:
    """Return a race by its id, or refuse unless it has a scoreboard in the actor's chat."""
    is_here = act.tx.find(Scoreboard, contest_id=race_id, chat_id=act.chat.id) is not None
    if not is_here or (race := act.tx.find(Contest, id=race_id, day=NULL)) is None:
        raise ContestOver
    return race


def _count_round(context: Context, match_id: int | None, prize: Prize) -> None:
    """Add a player's result in one round to their totals for the match, if there is a match."""
    if entrant := context.tx.lock(Entrant, match_id=match_id, player_id=prize.player_id):
        context.tx.change(
            entrant,
            points=entrant.points + prize.points,
            finishes=entrant.finishes + 1,
            time=entrant.time + (state.time_taken(context.tx.get(Game, prize.game_id)) or 0),
        )
