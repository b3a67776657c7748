"""Starts, stops, restarts and brings back games, and checks who may do so."""

from dataclasses import replace

from bot.play.act import Act, Context
from bot.play.cards import card_state
from bot.play.changes import (
    ClockStarted,
    GameChanged,
    GameChosen,
    GameEnded,
    GameReplaced,
    GameStarted,
    GameStopped,
    StartedInApp,
)
from bot.play.contests import entrants, scoreboards, tables
from bot.play.games import deals, hints, pasting, sources, state, turns
from bot.play.games.deals import DealtPicture, GameOptions
from bot.play.points import progress
from bot.play.refusals import (
    AdminsOnly,
    AtTheStart,
    CardWithdrawn,
    DeadLink,
    EndedForGood,
    GameHasMoves,
    GameOver,
    GameRunning,
    InvalidRequest,
    MayNotWrite,
    NeedsGroup,
    NeedsPrivateChat,
    NotYourGame,
)
from storage import jobs, queries
from storage.schema import Contest, Deal, Game, Level, Seat
from storage.transaction import Transaction

# This many of a photo's latest deals are searched for a game that was stopped in objection to it.
RECENT_DEALS = 200


def start_game(act: Act, options: GameOptions) -> Game:
    """Start a new game with these options, stopping the chat's running game if there is one."""
    check_may_replace(act, options)
    return replace_game(act, deals.choose_picture(act, options), options)


def start_instead(act: Act, options: GameOptions, replacing: int) -> Game:
    """Start a new game in place of the chat's running game.

    Refuse if the running game has moves and the player has not agreed to lose it. The app uses the
    refusal to ask them. `replacing` is the id of the game that they have agreed to lose.
    """
    check_may_start_instead(act, options, replacing)
    return start_game(act, options)


def play_again(act: Act, game_id: int, level: Level | None = None) -> Game:
    """Start a new game of the same size and level as one that has ended, or refuse
    if another is running.

    `level` overrides the old game's. An uploaded photo is played again if it may be. Otherwise the
    picture is a new one.
    """
    game = state.game_here(act, game_id)
    act = replace(act, topic=game.topic)
    if state.running(act):
        raise GameRunning
    deal = act.tx.get(Deal, game.deal_id)
    options = replace(
        deals.options_like(deal), has_roster=game.has_roster, level=level or deal.level
    )
    if sources.source_of(deal) == "upload" and _may_reuse_photo(act, game, deal):
        check_may_start(act, options)
        return replace_game(act, deals.picture_of(act.tx, deal), options)
    return start_game(act, options)


def play_next(act: Act, game_id: int) -> Game:
    """Start the game that should follow a won one, or refuse if another is running."""
    game = state.game_here(act, game_id)
    act = replace(act, topic=game.topic)
    if state.running(act):
        raise GameRunning
    if game.status != "won":
        raise InvalidRequest
    latest = queries.last_deal(act.tx, game.chat_id, game.topic)
    if act.front_end == "app" and latest and latest.id == game.deal_id:
        # The deal that follows a win doesn't count against the player's budget, since the limit on
        # slides already limits how often they can win.
        act = replace(act, spend=lambda what, cost: None)
    return start_game(act, progress.next_after(act, game))


def restart(act: Act, game_id: int) -> Game:
    """Restart a game from its starting board, as a new game that earns no points."""
    game = check_may_restart(act, game_id)
    roster = state.seats(act.tx, game) if game.has_roster else []
    challenge = state.challenge_of(act.tx, game)
    act.spend("deals", 1)
    # The old game earns nothing either. The player could give the new one up to see the solution,
    # and then bring the old one back.
    end(act, act.tx.change(game, earns_nothing=True))
    fresh = replace(
        new_game(act, act.tx.get(Deal, game.deal_id)),
        topic=game.topic,
        starter_id=game.starter_id,
        has_roster=game.has_roster,
        earns_nothing=True,
    )
    fresh = add_game(act, fresh, [seat.player_id for seat in roster])
    # An attempt at a challenge goes on, since a restart equals undoing every slide.
    if challenge:
        act.tx.change(challenge, game_id=fresh.id)
    return fresh


def resume(act: Act, game_id: int) -> Game:
    """Switch to one of a private chat's unfinished games, so that typed commands act on that game.

    Commands act on the game that was active last, so this marks the game as active now.
    """
    # In a group, touching a game would keep it from ever counting as idle.
    if act.chat.is_group:
        raise NeedsPrivateChat
    return act.tx.change(state.game_in_play(act, game_id), touched_at=act.now)


def show_in_chat(act: Act, game_id: int) -> None:
    """Have the chat show a private game that is being played in the Mini App."""
    game = resume(act, game_id)
    if not act.chat.may_write:
        raise MayNotWrite
    act.tx.emit(GameStarted(game.id, game.chat_id))


def stop_game(act: Act, game_id: int) -> Game:
    """End a game without showing its solution, if the actor may end it."""
    return _stop_by_player(act, check_may_end(act, game_id))


def bring_back(act: Act, game_id: int) -> Game:
    """Put a stopped game back in play, stopping the chat's running game if there is one."""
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
    act.tx.emit(GameChosen(act.player_id))
    return act.tx.change(skip_time_stopped(act, game), status="playing", panel=None)


def give_up(act: Act, game_id: int) -> Game:
    """End a game that the player gives up, and arrange for its solution to be shown.

    A contest's game is only stopped, since others are still playing the same deal.
    """
    game = check_may_end(act, game_id)
    if game.contest_id is not None:
        return end(act, game)
    pasting.note_solver_used(act, game)
    turns.disband(act.tx, game)
    _cancel_par(act.tx, game)
    if game.plan is None:
        jobs.request(act.tx, "plan", game.id, act.now, act.requester)
    act.tx.emit(GameChanged(game.id))
    act.tx.emit(GameEnded(game.chat_id))
    return act.tx.change(game, status="given_up", touched_at=act.now)


def note_seen(context: Context, game_id: int, revision: int, holder_id: int | None) -> None:
    """Start a game's timer, now that its board has been shown to the players.

    This starts the turn timer of the player `holder_id` if one is given, and otherwise the solving
    time of a contest's game. Any other game is left as it is.
    """
    game = context.tx.find(Game, id=game_id, revision=revision, status="playing")
    if game and holder_id:
        turns.start_clock(context, game, holder_id)
    elif game and game.contest_id and game.started_at is None:
        context.tx.change(game, started_at=context.now)
        context.tx.emit(ClockStarted(game.id))


def check_may_end(act: Act, game_id: int) -> Game:
    """Return an unfinished game by its id, or refuse if the actor may not end it.

    Its starter, its photo's poster and an admin may. Anyone may once it has been idle for long.
    """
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
    """Refuse unless the actor may start a new game, which includes being allowed to
    end the running one.

    The result is the running game, or None if there is none.
    """
    check_may_start(act, options)
    game = state.running(act)
    return check_may_end(act, game.id) if game else None


# The functions below are internal to `bot.play`. Their callers must check the game's rules first.


def check_may_start_instead(act: Act, options: GameOptions, replacing: int) -> None:
    """Refuse a new game if the running game has moves, unless its id is given as `replacing`."""
    game = check_may_replace(act, options)
    if game and game.revision and game.id != replacing:
        raise GameHasMoves(game.id)


def check_may_start(act: Act, options: GameOptions) -> None:
    """Refuse a new game if the actor may not start one in this chat.

    The chat's settings may let only admins start games, and turns mode needs a group. In a venue,
    the game needs a Together card that has not been withdrawn.
    """
    if act.chat.is_venue:
        card = card_state.card_in(act.tx, act.chat.id, act.topic)
        if card is None or card.kind != "together":
            raise DeadLink
        if card.is_withdrawn:
            raise CardWithdrawn
    if options.has_roster and not act.chat.is_group:
        raise NeedsGroup
    if act.chat.who_starts != "all" and not act.is_admin():
        raise AdminsOnly


def replace_game(act: Act, picture: DealtPicture, options: GameOptions) -> Game:
    """Stop the chat's running game, and start one on a new deal of this picture."""
    stop_running_game(act)
    game = replace(
        new_game(act, deals.deal(act, picture, options)),
        has_roster=options.has_roster,
        shows_shuffle=act.chat.shows_shuffle and act.front_end == "chat",
    )
    return add_game(act, game, [act.player.id] if options.has_roster and act.player else [])


def new_game(act: Act, deal: Deal) -> Game:
    """Build a new Game row on a deal, for the actor in their chat, without storing it."""
    return Game(
        chat_id=act.chat.id,
        topic=act.topic,
        deal_id=deal.id,
        starter_id=act.player_id,
        board=deal.board,
        earns_nothing=deal.is_pasted or act.chat.is_venue,
        created_at=act.now,
        touched_at=act.now,
    )


def add_game(act: Act, game: Game, roster: list[int]) -> Game:
    """Store a new game, and put the players whose ids are in `roster` into its turn queue."""
    game = act.tx.add(game)
    for player_id in roster:
        act.tx.add(Seat(game_id=game.id, player_id=player_id))
    started = StartedInApp if act.front_end == "app" and not act.chat.is_group else GameStarted
    act.tx.emit(started(game.id, game.chat_id))
    act.tx.emit(GameChosen(act.player_id))
    return game


def end(context: Context, game: Game) -> Game:
    """Mark a game as stopped, empty its turn queue and cancel its background jobs."""
    turns.disband(context.tx, game)
    jobs.cancel(context.tx, "plan", game.id)
    _cancel_par(context.tx, game)
    context.tx.emit(GameStopped(game.id))
    context.tx.emit(GameEnded(game.chat_id))
    scoreboards.emit_scoreboards(context.tx, game)
    entrants.request_round_check(context, context.tx.find(Contest, id=game.contest_id))
    stopped = context.tx.change(game, status="stopped", touched_at=context.now)
    return tables.follow_game(context.tx, stopped)


def skip_time_stopped(act: Act, game: Game) -> Game:
    """Adjust a stopped game's clock so that the pause is not counted, and return the game.

    If the clock had already started, the game can no longer set a record for time, because its
    player could have studied the board during the pause.
    """
    pause = max(0, act.now - game.touched_at)
    if game.started_at is not None:
        game = act.tx.change(game, started_at=game.started_at + pause, has_backlog=True)
    elif not act.chat.is_group:
        # If the game's first moves are typed, its clock will run from `created_at`.
        game = act.tx.change(game, created_at=game.created_at + pause)
    return act.tx.change(game, touched_at=act.now)


def _was_objected_to(act: Act, deal: Deal) -> bool:
    """Tell whether the chat's last game on a picture was stopped by its poster or an admin.

    Such a stop is taken as an objection to the deal's picture. An admin's stop counts only if it
    overruled the game's starter.
    """
    for same_picture in act.tx.latest(Deal, RECENT_DEALS, picture_id=deal.picture_id):
        if last := act.tx.find(Game, deal_id=same_picture.id, chat_id=act.chat.id):
            return last.status == "stopped" and not last.may_return
    return False


def stop_running_game(act: Act) -> None:
    if old := state.running(act):
        _stop_by_player(act, old)
        if old.revision and act.front_end == "chat":
            act.tx.emit(GameReplaced(old.id))


def _may_reuse_photo(act: Act, game: Game, deal: Deal) -> bool:
    """Tell whether the "Play again" button may reuse the uploaded photo of a game that has ended.

    It may not if the photo came by someone else's link, if someone has objected to it, or if the
    actor may not upload photos here.
    """
    may_be_by_link = game.earns_nothing and not act.has_posted(deal)
    if game.contest_id or may_be_by_link or _was_objected_to(act, deal):
        return False
    who = act.chat.who_uploads
    return who == "all" or (who == "admins" and act.is_admin())


def _cancel_par(tx: Transaction, game: Game) -> None:
    """Cancel the solver's search for the best solution of an ended game's starting board.

    The search goes on if the game is in a contest or answers a challenge, since other players have
    the same board.
    """
    if not (game.contest_id or state.challenge_of(tx, game)):
        jobs.cancel(tx, "par", game.deal_id)


def _stop_by_player(act: Act, game: Game) -> Game:
    """Stop a game at the actor's request, and record whether any player may bring it back.

    If an admin has overruled its starter, or its photo's poster has stopped it, only an admin or
    that poster may bring it back.
    """
    is_overruled = not (act.is_one_of(game.starter_id) or _is_idle(act, game))
    is_objection = is_overruled or act.has_posted(act.tx.get(Deal, game.deal_id))
    return end(act, act.tx.change(game, may_return=not is_objection))


def _is_idle(act: Act, game: Game) -> bool:
    """Tell whether a game has gone so long without a slide that anyone may end it."""
    idle_at = game.touched_at + state.idle_limit(act.tx, game)
    return act.now >= max(idle_at, state.turn_ends_at(act.tx, game) or 0)
