"""Starting and ending games."""

from dataclasses import replace

from bot.play.act import Act, Context
from bot.play.changes import ClockStarted, GameChanged, GameReplaced, GameStarted, GameStopped
from bot.play.contests import scoreboards
from bot.play.games import deals, hints, sources, state, turns
from bot.play.games.deals import DealtPicture, GameOptions
from bot.play.refusals import (
    AdminsOnly,
    AtTheStart,
    EndedForGood,
    GameHasMoves,
    GameOver,
    GameRunning,
    NeedsGroup,
    NeedsPrivateChat,
    NotYourGame,
)
from storage import jobs
from storage.schema import Contest, Deal, Game, Level, Seat
from storage.transaction import Transaction


def start_game(act: Act, options: GameOptions) -> Game:
    """Deal a gallery picture, in place of the running game."""
    check_may_replace(act, options)
    return replace_game(act, deals.choose_picture(act, options), options)


def start_instead(act: Act, options: GameOptions, replacing: int) -> Game:
    """Like `start_game`, but a game with moves in it is given up only if `replacing` names it."""
    game = check_may_replace(act, options)
    if game and game.revision and game.id != replacing:
        raise GameHasMoves(game.id)
    return start_game(act, options)


def play_again(act: Act, game_id: int, size: int | None = None, level: Level | None = None) -> Game:
    """Another game like an ended one. It never replaces a game."""
    game = state.game_here(act, game_id)
    act = replace(act, topic=game.topic)
    if state.running(act):
        raise GameRunning
    deal = act.tx.get(Deal, game.deal_id)
    options = replace(deals.options_like(deal), has_roster=game.has_roster)
    options = replace(options, size=size or deal.size, level=level or deal.level)
    if sources.source_of(deal) == "upload" and _may_reuse_photo(act, game, deal):
        check_may_start(act, options)
        return replace_game(act, deals.picture_of(act.tx, deal), options)
    return start_game(act, options)


def restart(act: Act, game_id: int) -> Game:
    """The same deal from its start, as a new game that earns nothing."""
    game = check_may_restart(act, game_id)
    roster = state.seats(act.tx, game) if game.has_roster else []
    challenge = state.challenge_of(act.tx, game)
    act.spend("deals", 1)
    end(act, act.tx.change(game, earns_nothing=True))  # its copy may be given up for the solution
    fresh = replace(
        new_game(act, act.tx.get(Deal, game.deal_id)),
        topic=game.topic,
        starter_id=game.starter_id,
        has_roster=game.has_roster,
        earns_nothing=True,
    )
    fresh = add_game(act, fresh, [seat.player_id for seat in roster])
    if challenge:  # the attempt goes on, since a restart equals undoing every slide
        act.tx.change(challenge, game_id=fresh.id)
    return fresh


def resume(act: Act, game_id: int) -> Game:
    """Make this the game that commands act on."""
    if act.chat.is_group:  # there it would keep an idle game from being replaced
        raise NeedsPrivateChat
    return act.tx.change(state.game_in_play(act, game_id), touched_at=act.now)


def stop_game(act: Act, game_id: int) -> Game:
    return _stop_by_player(act, check_may_end(act, game_id))


def bring_back(act: Act, game_id: int) -> Game:
    """Undo the stopping of a game. It takes the place of the running one."""
    game = state.game_here(act, game_id)
    act = replace(act, topic=game.topic)
    state.check_ordinary(game)
    if game.status != "stopped":
        raise GameRunning if game.status == "playing" else GameOver
    if not (game.may_return or act.has_posted(act.tx.get(Deal, game.deal_id)) or act.is_admin()):
        raise EndedForGood
    check_may_start(act, GameOptions())
    if (running := state.running(act)) and running.revision:
        check_may_end(act, running.id)
    stop_running_game(act)
    if game.has_roster and act.player:
        act.tx.add(Seat(game_id=game.id, player_id=act.player.id))
    if game.revision:
        hints.request_par(act, game.deal_id)
    act.tx.emit(GameStarted(game.id, game.chat_id))
    return act.tx.change(game, status="playing", touched_at=act.now, panel=None)


def give_up(act: Act, game_id: int) -> Game:
    """End a game and work out its solution. A contest's is just stopped: others still play it."""
    game = check_may_end(act, game_id)
    if game.contest_id is not None:
        return end(act, game)
    turns.disband(act.tx, game)
    _cancel_par(act.tx, game)
    if game.plan is None:
        jobs.request(act.tx, "plan", game.id, act.now, act.requester)
    act.tx.emit(GameChanged(game.id))
    return act.tx.change(game, status="given_up", touched_at=act.now)


def note_seen(context: Context, game_id: int, revision: int, holder_id: int | None) -> None:
    """Clocks start when the board can be seen: a contestant's, or that of whoever is up."""
    game = context.tx.find(Game, id=game_id, revision=revision, status="playing")
    if game and holder_id:
        turns.start_clock(context, game, holder_id)
    elif game and game.contest_id and game.started_at is None:
        context.tx.change(game, started_at=context.now)
        context.tx.emit(ClockStarted(game.id))


def check_may_end(act: Act, game_id: int) -> Game:
    game = state.game_in_play(act, game_id)
    is_theirs = act.is_one_of(game.starter_id) or act.has_posted(act.tx.get(Deal, game.deal_id))
    if not (is_theirs or _is_idle(act, game) or act.is_admin()):
        raise NotYourGame(state.idle_limit(act.tx, game))
    return game


def check_may_restart(act: Act, game_id: int) -> Game:
    game = check_may_end(act, game_id)
    state.check_ordinary(game)
    if game.revision == 0:
        raise AtTheStart
    return game


def check_may_replace(act: Act, options: GameOptions) -> Game | None:
    """The game that a new one would replace."""
    check_may_start(act, options)
    game = state.running(act)
    return game and check_may_end(act, game.id)


# Steps for the other modules of play, which check the rules first.


def check_may_start(act: Act, options: GameOptions) -> None:
    if options.has_roster and not act.chat.is_group:
        raise NeedsGroup
    if act.chat.who_starts != "all" and not act.is_admin():
        raise AdminsOnly


def replace_game(act: Act, picture: DealtPicture, options: GameOptions) -> Game:
    stop_running_game(act)
    game = replace(
        new_game(act, deals.deal(act, picture, options)),
        has_roster=options.has_roster,
        shows_shuffle=act.chat.shows_shuffle and act.front_end == "chat",
    )
    return add_game(act, game, [act.player.id] if options.has_roster and act.player else [])


def new_game(act: Act, deal: Deal) -> Game:
    """Not yet stored."""
    return Game(
        chat_id=act.chat.id,
        topic=act.topic,
        deal_id=deal.id,
        starter_id=act.player_id,
        board=deal.board,
        earns_nothing=deal.is_pasted,
        created_at=act.now,
        touched_at=act.now,
    )


def add_game(act: Act, game: Game, roster: list[int]) -> Game:
    game = act.tx.add(game)
    for player_id in roster:
        act.tx.add(Seat(game_id=game.id, player_id=player_id))
    act.tx.emit(GameStarted(game.id, game.chat_id))
    return game


def end(context: Context, game: Game) -> Game:
    turns.disband(context.tx, game)
    jobs.cancel(context.tx, "plan", game.id)
    _cancel_par(context.tx, game)
    context.tx.emit(GameStopped(game.id))
    scoreboards.emit_scoreboards(context.tx, game)
    request_round_check(context, game)
    return context.tx.change(game, status="stopped", touched_at=context.now)


def request_round_check(context: Context, game: Game) -> None:
    """A game has ended, and its round of a match may have been waiting only for that."""
    contest = context.tx.find(Contest, id=game.contest_id)
    if contest and contest.match_id and not contest.is_closed:
        jobs.schedule(context.tx, "round_clock", contest.id, context.now)


def _was_objected_to(act: Act, deal: Deal) -> bool:
    """Whether the last game here on this picture was stopped against its starter's will."""
    alike = reversed(act.tx.all(Deal, picture_id=deal.picture_id))
    last = next(filter(None, (act.tx.find(Game, deal_id=d.id, chat_id=act.chat.id) for d in alike)))
    return last.status == "stopped" and not last.may_return


def stop_running_game(act: Act) -> None:
    if old := state.running(act):
        _stop_by_player(act, old)
        if old.revision and act.front_end == "chat":
            act.tx.emit(GameReplaced(old.id))


def _may_reuse_photo(act: Act, game: Game, deal: Deal) -> bool:
    """Not one that came by a link, nor one that someone has objected to."""
    is_at_hand = (act.has_posted(deal) or not game.earns_nothing) and not _was_objected_to(
        act, deal
    )
    who = act.chat.who_uploads
    return (
        is_at_hand
        and not game.contest_id
        and (who == "all" or (who == "admins" and act.is_admin()))
    )


def _cancel_par(tx: Transaction, game: Game) -> None:
    if not (game.contest_id or state.challenge_of(tx, game)):  # else others have the same deal
        jobs.cancel(tx, "par", game.deal_id)


def _stop_by_player(act: Act, game: Game) -> Game:
    is_overruled = not (act.is_one_of(game.starter_id) or _is_idle(act, game))
    is_objection = is_overruled or act.has_posted(act.tx.get(Deal, game.deal_id))
    return end(act, act.tx.change(game, may_return=not is_objection))


def _is_idle(act: Act, game: Game) -> bool:
    idle_at = game.touched_at + state.idle_limit(act.tx, game)
    return act.now >= max(idle_at, state.turn_ends_at(act.tx, game) or 0)
