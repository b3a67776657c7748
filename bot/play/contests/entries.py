"""Lets a player into a contest, and ranks their game when they win it."""

from dataclasses import replace

from bot.play.act import Act
from bot.play.changes import EntrantMoved, GameChosen, ScoreboardChanged
from bot.play.contests import contest_state, dailies, entrants, rules, scoreboards, tables
from bot.play.games import lifecycle, state
from bot.play.people import membership, namesakes
from bot.play.points import payouts
from bot.play.refusals import (
    Barred,
    ContestOver,
    DeadLink,
    InvalidRequest,
    NeedsPrivateChat,
    RaceFull,
    TooMuchPractice,
)
from storage import listings
from storage.listings import Table
from storage.schema import Chat, Contest, Deal, Game, Scoreboard

# At most this many players can enter a race.
MOST_RACERS = 10_000
# A player may start this many games in one contest, practice included.
MOST_ATTEMPTS = 100
# A player may have this many contest games in play. Starting another ends the game that has been
# idle for longest.
MOST_IN_PLAY = 40


def contest_to_enter(act: Act, token: str | None) -> Contest | None:
    """Return the contest that the actor is about to enter, or None if they already
    have a game in it.

    It is the contest of the link with this token, or today's daily puzzle if there is no token. A
    contest that takes no more players is refused.
    """
    if token:
        contest = act.tx.get(Contest, _scoreboard(act, token).contest_id)
    else:
        contest = dailies.ensure_daily(act)
    if act.tx.find(Game, starter_id=act.known_player.id, contest_id=contest.id):
        return None
    if not rules.takes_players(contest, act.now):
        raise ContestOver
    _check_room(act, contest)
    return contest


def follow_link(act: Act, token: str) -> Game | Contest:
    """Enter the contest that a scoreboard's link leads to, and return the player's game.

    If it is a round that is still to open, the player joins its match, and the round is returned.
    """
    scoreboard = _scoreboard(act, token)
    contest = act.tx.get(Contest, scoreboard.contest_id)
    game = None if rules.is_waiting(contest) else enter(act, contest, scoreboard.id)
    sign_up(act, token)
    return game or contest


def sign_up(act: Act, token: str) -> None:
    """Put the actor on the scoreboard that a link leads to, and in its match if it has one.

    No game is started, so the app can count down before the player's clock runs.
    """
    if act.chat.is_group:
        raise NeedsPrivateChat
    scoreboard = _scoreboard(act, token)
    contest = act.tx.get(Contest, scoreboard.contest_id)
    if contest.match_id and not contest.is_closed:
        entrants.join(act, contest)
    if rules.kind_of(contest) == "sent":
        # A card's race needs no guest or redraw here. Its table lists everyone who plays, and the
        # card's message names only those who finish.
        return
    if act.tx.get(Chat, scoreboard.chat_id).is_group and rules.takes_players(contest, act.now):
        payouts.add_guest(act, scoreboard, act.known_player.id)
        namesakes.note_namesakes(act.tx, act.known_player.id)
    act.tx.emit(ScoreboardChanged(scoreboard.id))


def note_link(act: Act, token: str) -> None:
    """Record that the actor holds a scoreboard's link, so that the app can offer its contest.

    No game is started, and no match is joined. Someone who has been the group's guest before is
    its guest for this contest too. A dead link is ignored.
    """
    scoreboard = contest_state.scoreboard_of(act.tx, token)
    if scoreboard and rules.takes_players(act.tx.get(Contest, scoreboard.contest_id), act.now):
        payouts.add_credit(act.tx, scoreboard, act.known_player.id)
        tables.relist(act.tx, act.known_player.id)
        act.tx.emit(GameChosen(act.player_id))


def practise(act: Act, game_id: int) -> Game:
    """Start a practice game on the deal of a contest that the player has already played."""
    game = state.game_here(act, game_id)
    if game.contest_id is None:
        raise InvalidRequest
    contest = act.tx.get(Contest, game.contest_id)
    if rules.of(contest).scope == "one_chat":
        scoreboard = act.tx.find(Scoreboard, contest_id=contest.id)
        if scoreboard and membership.is_barred(act.tx, act.user_id, scoreboard.chat_id):
            raise Barred
    return enter(replace(act, topic=game.topic), contest, game.scoreboard_id, again=True)


def note_first_move(act: Act, game: Game) -> None:
    """Update a contest after a player's first move in it.

    The results are redrawn, since each finisher now has one more rival to earn points for. A round
    that is on its last call is checked again, since the move may cancel that call.
    """
    contest = act.tx.find(Contest, id=game.contest_id)
    if contest and contest.last_call_at:
        entrants.request_round_check(act, contest)
    for scoreboard_id in contest_state.scoreboard_ids(act.tx, game):
        payouts.redraw_results(act.tx, act.tx.get(Scoreboard, scoreboard_id))


def rank(act: Act, game: Game) -> Game:
    """Store the score that ranks a won game in its contest, and return the game.

    Only a first attempt that was won in time gets a score.
    """
    if game.contest_id is None or game.is_practice:
        return game
    contest = act.tx.get(Contest, game.contest_id)
    # A race is locked, so that its closing either waits for this win or is seen here.
    if not rules.is_daily(contest):
        contest = act.tx.lock(Contest, id=contest.id) or contest
    if not rules.can_rank(contest, act.now):
        return game
    entrants.request_round_check(act, contest)
    scoreboards.emit_scoreboards(act.tx, game)
    score = rules.score(contest, game.moves, state.time_taken(game))
    if score is None:
        return game
    payouts.redraw_rivals(act.tx, Table(contest.id))
    return act.tx.change(game, score=score)


def _scoreboard(act: Act, token: str) -> Scoreboard:
    """Return the scoreboard that a link's token identifies, or raise DeadLink if there is none."""
    if (scoreboard := contest_state.scoreboard_of(act.tx, token)) is None:
        raise DeadLink
    return scoreboard


def enter(
    act: Act, contest: Contest, scoreboard_id: int | None = None, *, again: bool = False
) -> Game:
    """Return the actor's game in a contest, starting one if they have none in play.

    A player who has won gets their won game, unless `again` asks for practice. Only a first attempt
    can rank.
    """
    if act.chat.is_group:
        raise NeedsPrivateChat
    attempts = act.tx.all(Game, starter_id=act.known_player.id, contest_id=contest.id)
    if attempts and (last := attempts[-1]).status == "playing":
        act.tx.emit(GameChosen(act.player_id))
        return act.tx.change(
            last, scoreboard_id=last.scoreboard_id or scoreboard_id, touched_at=act.now
        )
    if attempts and attempts[0].status == "won" and not again:
        return attempts[0]
    # A race is locked, so that it neither closes nor fills up while the player comes in.
    if not rules.is_daily(contest):
        contest = act.tx.lock(Contest, id=contest.id) or contest
    if rules.is_waiting(contest) or not (rules.takes_players(contest, act.now) or again):
        raise ContestOver
    if len(attempts) >= MOST_ATTEMPTS:
        raise TooMuchPractice
    if attempts:
        act.spend("deals", 1)
    is_practice = again or bool(attempts)
    if not is_practice:
        _check_room(act, contest)
    _make_room(act)
    game = replace(
        lifecycle.new_game(act, act.tx.get(Deal, contest.deal_id)),
        contest_id=contest.id,
        scoreboard_id=scoreboard_id,
        earns_nothing=is_practice,
    )
    scoreboards.emit_scoreboards(act.tx, game, EntrantMoved)
    game = lifecycle.add_game(act, game, [])
    if game.is_first_attempt:
        tables.list_game(act.tx, game, contest)
        if not rules.is_daily(contest):
            namesakes.note_namesakes(act.tx, act.known_player.id)
    return game


def _check_room(act: Act, contest: Contest) -> None:
    """Refuse if a race has no room for another player. A daily puzzle takes everyone."""
    if rules.is_daily(contest):
        return
    if listings.count(act.tx, Table(contest.id), listings.WHOLE) >= MOST_RACERS:
        raise RaceFull


def _make_room(act: Act) -> None:
    """End the contest game that the actor has left alone for longest, if they have too many."""
    in_play = contest_state.unfinished_entries(act.tx, act.known_player)
    if len(in_play) >= MOST_IN_PLAY:
        lifecycle.end(act, min(in_play, key=lambda game: game.touched_at))
