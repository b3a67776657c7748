"""Races and the daily puzzle: one deal, a scoreboard in a chat, and a private board for each player."""

from dataclasses import replace

from bot.base.clock import DAY, HOUR, MINUTE
from bot.play import questions
from bot.play.act import Act, Context
from bot.play.changes import GameChanged, RaceClosed, ScoreboardChanged, ScoreboardOpened
from bot.play.contests import contest_state, rules, scoreboards
from bot.play.games import deals, lifecycle, sources, state
from bot.play.games.deals import DealtPicture, GameOptions
from bot.play.photos import takedowns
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
LONGEST_WAIT = DAY + HOUR  # for a match: until any time of day, as summer time ends too
TIME_TO_JOIN = 2 * MINUTE  # if no time is set
CALL_BEFORE = MINUTE


def start_race(act: Act, options: GameOptions) -> None:
    """On a gallery picture."""
    options = replace(options, race_minutes=options.race_minutes or RACE_MINUTES)
    check_may_race(act, options)
    add_race(act, deals.choose_picture(act, options), options)


def rematch(act: Act, race_id: int) -> None:
    start_race(act, _options_like(act, _race_here(act, race_id)))


def _options_like(act: Act, race: Contest) -> GameOptions:
    """Return the options that would start another race or match like this one."""
    options = deals.options_like(act.tx.get(Deal, race.deal_id))
    match = act.tx.find(Match, id=race.match_id)
    options = replace(options, race_minutes=race.minutes, rounds=match.rounds if match else None)
    match rules.kind_of(race):
        case "race":
            return options
        case "daily":
            raise InvalidRequest


def check_may_end_race(act: Act, race_id: int) -> Contest:
    race = contest_state.latest_round(act.tx, _race_here(act, race_id))
    if race.is_closed:
        raise NoRace
    is_theirs = act.is_one_of(race.starter_id) or act.has_posted(act.tx.get(Deal, race.deal_id))
    if not (is_theirs or act.is_admin()):
        raise NotYourRace
    return race


def ask_to_end_race(act: Act, race_id: int) -> None:
    questions.ask(act, "end_race", subject=check_may_end_race(act, race_id).id)


def end_race(act: Act, race_id: int) -> None:
    race = check_may_end_race(act, race_id)
    deal = act.tx.get(Deal, race.deal_id)
    if sources.source_of(deal) == "upload" and not act.is_one_of(race.starter_id):
        # An admin or the poster may object to the photo, and racers would go on seeing it.
        rounds = act.tx.all(Contest, match_id=race.match_id) or [race]
        takedowns.take_out_of_race(act, [act.tx.get(Deal, each.deal_id) for each in rounds])
    close(act, race)


def close_race(context: Context, race_id: int) -> None:
    """Close a race whose time is up, or else set its deadline again."""
    # It is locked, since after a long downtime pruning may be deleting it at this very moment.
    race = context.tx.lock(Contest, id=race_id, day=NULL, is_closed=False)
    if race and race.ends_at <= context.now:
        close(context, race)
    elif race:
        jobs.schedule(context.tx, "race_clock", race.id, race.ends_at)


# Steps for the other modules of play, which check the rules first.


def check_may_race(act: Act, options: GameOptions) -> None:
    if not 0 <= (options.race_minutes or 0) <= LONGEST_RACE_MINUTES:
        raise InvalidRequest
    if options.rounds is not None and not 1 <= options.rounds <= MOST_ROUNDS:
        raise InvalidRequest
    if (options.starts_at or 0) > act.now + LONGEST_WAIT:
        raise InvalidRequest
    lifecycle.check_may_start(act, options)
    check_no_race(act, options)


def check_no_race(act: Act, options: GameOptions) -> None:
    """A match that is set for later leaves room for plain races until it begins."""
    if (race := contest_state.live_race(act)) and not options.is_match:
        raise RaceRunning(race.id)
    race = contest_state.live_round(act)
    if race and (options.is_match or race.round > 1 or not rules.is_waiting(race)):
        raise MatchRunning(race.id)


def add_race(act: Act, picture: DealtPicture, options: GameOptions) -> None:
    minutes = options.race_minutes or RACE_MINUTES
    race = Contest(
        deal_id=deals.deal(act, picture, options).id,
        starter_id=act.player_id,
        minutes=minutes,
        ends_at=act.now + minutes * MINUTE,
    )
    if options.is_match:
        keeps_picture = options.picture is not None or picture.source == "upload"
        match = Match(chat_id=act.chat.id, rounds=options.rounds or 1, keeps_picture=keeps_picture)
        opens_at = options.starts_at or act.now + TIME_TO_JOIN
        add_round(act, replace(race, match_id=act.tx.add(match).id), opens_at)
    else:
        race = act.tx.add(race)
        jobs.schedule(act.tx, "race_clock", race.id, race.ends_at)
        act.tx.emit(ScoreboardOpened(scoreboards.add_scoreboard(act, race).id))


def add_round(act: Act, race: Contest, opens_at: int) -> None:
    ends_at = opens_at + (race.minutes or 0) * MINUTE
    race = act.tx.add(replace(race, opens_at=opens_at, ends_at=ends_at))
    call_at = opens_at - min(CALL_BEFORE, (opens_at - act.now) // 2)
    jobs.schedule(act.tx, "round_clock", race.id, call_at)
    act.tx.emit(ScoreboardOpened(scoreboards.add_scoreboard(act, race).id))


def close(context: Context, race: Contest) -> None:
    tx = context.tx
    tx.change(race, is_closed=True, ends_at=min(race.ends_at, context.now))
    jobs.cancel(tx, "round_clock" if race.match_id else "race_clock", race.id)
    last = tx.find(Contest, match_id=race.match_id, round=race.round - 1)
    # Each has its final place, or can no longer rank. A match may end between two rounds.
    for game in tx.all(
        Game, contest_id=last.id if last and not rules.has_opened(race) else race.id
    ):
        tx.emit(GameChanged(game.id))
    for scoreboard in tx.all(Scoreboard, contest_id=race.id):
        tx.emit(ScoreboardChanged(scoreboard.id))
        for prize in payouts.pay_out(context, scoreboard):
            _count_round(context, race.match_id, prize)
    tx.emit(RaceClosed(race.id))


def _race_here(act: Act, race_id: int) -> Contest:
    is_here = act.tx.find(Scoreboard, contest_id=race_id, chat_id=act.chat.id) is not None
    if not is_here or (race := act.tx.find(Contest, id=race_id, day=NULL)) is None:
        raise ContestOver
    return race


def _count_round(context: Context, match_id: int | None, prize: Prize) -> None:
    if entrant := context.tx.lock(Entrant, match_id=match_id, player_id=prize.player_id):
        context.tx.change(
            entrant,
            points=entrant.points + prize.points,
            finishes=entrant.finishes + 1,
            time=entrant.time + (state.time_taken(prize.game) or 0),
        )
