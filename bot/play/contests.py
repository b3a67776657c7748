"""Races and the daily puzzle: one deal, a scoreboard in a chat, and a private board for each player."""

import secrets
from dataclasses import replace
from datetime import date, timedelta

from bot.base.clock import DAY, HOUR, MINUTE
from bot.play import calendar, deals, games, payouts, questions, state, takedowns
from bot.play.act import Act, Context
from bot.play.changes import (
    EntrantMoved,
    GameChanged,
    RaceClosed,
    ScoreboardChanged,
    ScoreboardOpened,
)
from bot.play.deals import DealtPicture, GameOptions
from bot.play.refusals import (
    Barred,
    ContestOver,
    DeadLink,
    InvalidRequest,
    MatchFull,
    MatchRunning,
    NeedsPrivateChat,
    NoRace,
    NoSuchDaily,
    NotYourRace,
    RaceRunning,
)
from bot.play.standings import Prize
from storage import jobs, queries
from storage.schema import Chat, Contest, Deal, Entrant, Game, Match, Scoreboard

RACE_MINUTES = 10
LONGEST_RACE_MINUTES = 24 * 60
MOST_ROUNDS = 10
MOST_ENTRANTS = 200
LONGEST_WAIT = DAY + HOUR  # for a match: until any time of day, as summer time ends too
TIME_TO_JOIN = 2 * MINUTE  # if no time is set
CALL_BEFORE = MINUTE
FEW_FINISHERS = 20  # until there are more, each hears at once that their place has changed
PRACTICE_DAYS = 30
SCORE_BASE = 10**9  # A score is what ranks, times this, plus what breaks a tie.
LINK_MARK = "c_"
DAILY = GameOptions(size=3, level="hard")


def start_race(act: Act, options: GameOptions) -> None:
    """On a gallery picture."""
    options = replace(options, race_minutes=options.race_minutes or RACE_MINUTES)
    check_may_race(act, options)
    add_race(act, deals.choose_picture(act, options), options)


def rematch(act: Act, race_id: int) -> None:
    race = _race_here(act, race_id)
    deal = act.tx.get(Deal, race.deal_id)
    rounds = act.tx.get(Match, race.match_id).rounds if race.match_id else None
    start_race(act, replace(deals.options_like(deal), race_minutes=race.minutes, rounds=rounds))


def check_may_end_race(act: Act, race_id: int) -> Contest:
    race = state.latest_round(act.tx, _race_here(act, race_id))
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
    if deal.picture_name is None and not act.is_one_of(race.starter_id):
        # An admin or the poster may object to the photo, and racers would go on seeing it.
        rounds = act.tx.all(Contest, match_id=race.match_id or 0) or [race]
        takedowns.take_out_of_race(act, [act.tx.get(Deal, each.deal_id) for each in rounds])
    close(act, race)


def close_race(context: Context, race_id: int) -> None:
    """Close a race whose time is up, or else set its deadline again."""
    # It is locked, since after a long downtime pruning may be deleting it at this very moment.
    race = context.tx.lock(Contest, id=race_id, day=None, is_closed=False)
    if race and race.ends_at <= context.now:
        close(context, race)
    elif race:
        jobs.schedule(context.tx, "race_clock", race.id, race.ends_at)


def open_daily_scoreboard(act: Act) -> None:
    act.tx.emit(ScoreboardOpened(daily_scoreboard(act).id))


def contest_to_enter(act: Act, token: str | None) -> Contest | None:
    """The contest of a link, or else today's puzzle, if entering it would start a first attempt."""
    contest = act.tx.get(Contest, _scoreboard(act, token).contest_id) if token else _daily(act)
    if act.tx.find(Game, starter_id=act.known_player.id, contest_id=contest.id):
        return None
    if not state.is_open(contest, act.now):
        raise ContestOver
    return contest


def enter_daily(act: Act) -> Game:
    return enter(act, _daily(act))


def practise_daily(act: Act, days_ago: int) -> Game:
    """A past day's puzzle. It never ranks."""
    if not 0 < days_ago <= PRACTICE_DAYS:
        raise NoSuchDaily
    day = calendar.day_of(act.now, act.zone) - timedelta(days_ago)
    return enter(act, _daily(act, day), again=True)


def follow_link(act: Act, token: str) -> Game | Contest:
    """The player's board; or a round that is still to open, which they have now joined."""
    if act.chat.is_group:
        raise NeedsPrivateChat
    scoreboard = _scoreboard(act, token)
    contest = act.tx.get(Contest, scoreboard.contest_id)
    game = None if state.is_waiting(contest) else enter(act, contest, scoreboard.id)
    if contest.match_id and not contest.is_closed:
        _join(act, contest.match_id)
    if act.tx.get(Chat, scoreboard.chat_id).is_group and state.is_open(contest, act.now):
        payouts.add_guest(act, scoreboard, act.known_player.id)
    act.tx.emit(ScoreboardChanged(scoreboard.id))
    return game or contest


def practise(act: Act, game_id: int) -> Game:
    """Another attempt at a game's contest."""
    game = state.game_here(act, game_id)
    if game.contest_id is None:
        raise InvalidRequest
    contest = act.tx.get(Contest, game.contest_id)
    scoreboard = None if contest.day else act.tx.find(Scoreboard, contest_id=contest.id)
    if scoreboard and state.is_barred(act.tx, act.requester, scoreboard.chat_id):
        raise Barred
    return enter(replace(act, topic=game.topic), contest, game.scoreboard_id, again=True)


# Steps for the other modules of play, which check the rules first.


def check_may_race(act: Act, options: GameOptions) -> None:
    if not 0 <= (options.race_minutes or 0) <= LONGEST_RACE_MINUTES:
        raise InvalidRequest
    if options.rounds is not None and not 1 <= options.rounds <= MOST_ROUNDS:
        raise InvalidRequest
    if (options.starts_at or 0) > act.now + LONGEST_WAIT:
        raise InvalidRequest
    games.check_may_start(act, options)
    check_no_race(act, options)


def check_no_race(act: Act, options: GameOptions) -> None:
    """A match that is set for later leaves room for plain races until it begins."""
    if (race := state.live_race(act)) and not options.is_match:
        raise RaceRunning(race.id)
    race = state.live_round(act)
    if race and (options.is_match or race.round > 1 or not state.is_waiting(race)):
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
        keeps_picture = options.picture is not None or picture.name is None
        match = Match(chat_id=act.chat.id, rounds=options.rounds or 1, keeps_picture=keeps_picture)
        opens_at = options.starts_at or act.now + TIME_TO_JOIN
        add_round(act, replace(race, match_id=act.tx.add(match).id), opens_at)
    else:
        race = act.tx.add(race)
        jobs.schedule(act.tx, "race_clock", race.id, race.ends_at)
        act.tx.emit(ScoreboardOpened(_add_scoreboard(act, race).id))


def add_round(act: Act, race: Contest, opens_at: int) -> None:
    ends_at = opens_at + (race.minutes or 0) * MINUTE
    race = act.tx.add(replace(race, opens_at=opens_at, ends_at=ends_at))
    call_at = opens_at - min(CALL_BEFORE, (opens_at - act.now) // 2)
    jobs.schedule(act.tx, "round_clock", race.id, call_at)
    act.tx.emit(ScoreboardOpened(_add_scoreboard(act, race).id))


def close(context: Context, race: Contest) -> None:
    tx = context.tx
    tx.change(race, is_closed=True, ends_at=min(race.ends_at, context.now))
    jobs.cancel(tx, "round_clock" if race.match_id else "race_clock", race.id)
    last = tx.find(Contest, match_id=race.match_id or 0, round=race.round - 1)
    # Each has its final place, or can no longer rank. A match may end between two rounds.
    for game in tx.all(Game, contest_id=last.id if last and race.opens_at else race.id):
        tx.emit(GameChanged(game.id))
    for scoreboard in tx.all(Scoreboard, contest_id=race.id):
        tx.emit(ScoreboardChanged(scoreboard.id))
        for prize in payouts.pay_out(context, scoreboard):
            _count_round(context, race.match_id or 0, prize)
    tx.emit(RaceClosed(race.id))


def daily_scoreboard(act: Act) -> Scoreboard:
    daily = _daily(act)
    if scoreboard := act.tx.find(
        Scoreboard, contest_id=daily.id, chat_id=act.chat.id, topic=act.topic
    ):
        return scoreboard
    scoreboard = _add_scoreboard(act, daily)
    payouts.credit_scoreboard(act, scoreboard)
    return scoreboard


def rank(act: Act, game: Game) -> Game:
    """Give a won contest game its score, if it is a first attempt that was in time."""
    if game.contest_id is None or game.earns_nothing:
        return game
    contest = act.tx.get(Contest, game.contest_id)
    if contest.day is None:  # so that its end either waits for this win, or is seen here
        contest = act.tx.lock(Contest, id=contest.id) or contest
    if not state.can_rank(contest, act.now):
        return game
    games.request_round_check(act, game)
    time = state.time_taken(game)
    if time is None and contest.day is None:  # A race ranks by time, and a daily only breaks ties.
        games.emit_scoreboards(act.tx, game)
        return game
    tenths = SCORE_BASE - 1 if time is None else time // 100
    first, second = (game.moves, tenths) if contest.day else (tenths, game.moves)
    games.emit_scoreboards(act.tx, game)
    if len(earlier := queries.best_ranked(act.tx, contest.id, FEW_FINISHERS)) < FEW_FINISHERS:
        for rival in earlier:
            act.tx.emit(GameChanged(rival.id))
    return act.tx.change(game, score=first * SCORE_BASE + second)


def _scoreboard(act: Act, token: str) -> Scoreboard:
    if (scoreboard := state.scoreboard_of(act.tx, token)) is None:
        raise DeadLink
    return scoreboard


def _race_here(act: Act, race_id: int) -> Contest:
    is_here = act.tx.find(Scoreboard, contest_id=race_id, chat_id=act.chat.id) is not None
    if not is_here or (race := act.tx.find(Contest, id=race_id, day=None)) is None:
        raise ContestOver
    return race


def _join(act: Act, match_id: int) -> None:
    tx = act.tx
    entrant = Entrant(match_id=match_id, player_id=act.known_player.id, front_end=act.front_end)
    if tx.add_if_new(entrant) and len(tx.all(Entrant, match_id=match_id)) > MOST_ENTRANTS:
        raise MatchFull
    tx.change(tx.ensure(entrant, "match_id", "player_id"), front_end=act.front_end)


def _count_round(context: Context, match_id: int, prize: Prize) -> None:
    if entrant := context.tx.lock(Entrant, match_id=match_id, player_id=prize.player_id):
        context.tx.change(
            entrant,
            points=entrant.points + prize.points,
            finishes=entrant.finishes + 1,
            time=entrant.time + (state.time_taken(prize.game) or 0),
        )


def _daily(act: Act, day: date | None = None) -> Contest:
    """A day's puzzle, dealt at random for whoever asks first and stored for everyone else."""
    today = day or calendar.day_of(act.now, act.zone)
    if contest := state.daily_of(act.tx, today):
        return contest
    avoid = queries.last_daily_pictures(act.tx, len(act.gallery.names()) - 1)
    deal = deals.deal(act, deals.from_gallery(act, avoid=avoid), DAILY)
    ends_at = calendar.moment_of(today + timedelta(1), 0, act.zone)
    return act.tx.add(Contest(deal_id=deal.id, day=today.isoformat(), ends_at=ends_at))


def _add_scoreboard(act: Act, contest: Contest) -> Scoreboard:
    token = LINK_MARK + secrets.token_hex(12)
    return act.tx.add(
        Scoreboard(contest_id=contest.id, chat_id=act.chat.id, topic=act.topic, token=token)
    )


def enter(
    act: Act, contest: Contest, scoreboard_id: int | None = None, *, again: bool = False
) -> Game:
    """The player's game or result, or else a new game. Only the first attempt will rank."""
    if act.chat.is_group:
        raise NeedsPrivateChat
    attempts = act.tx.all(Game, starter_id=act.known_player.id, contest_id=contest.id)
    if attempts and (last := attempts[-1]).status == "playing":
        return act.tx.change(
            last, scoreboard_id=last.scoreboard_id or scoreboard_id, touched_at=act.now
        )
    if attempts and attempts[0].status == "won" and not again:
        return attempts[0]
    if state.is_waiting(contest) or not (state.is_open(contest, act.now) or again):
        raise ContestOver
    if attempts:
        act.spend("deals", 1)
    game = replace(
        games.new_game(act, act.tx.get(Deal, contest.deal_id)),
        contest_id=contest.id,
        scoreboard_id=scoreboard_id,
        earns_nothing=again or bool(attempts),
    )
    games.emit_scoreboards(act.tx, game, EntrantMoved)
    return games.add_game(act, game, [])
