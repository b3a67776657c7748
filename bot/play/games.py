"""Starting and ending games."""

from dataclasses import replace

from bot.play import deals, hints, queue, state
from bot.play.act import Act, Context
from bot.play.changes import (
    CardChanged,
    ClockStarted,
    GameChanged,
    GameReplaced,
    GameStarted,
    GameStopped,
)
from bot.play.deals import DealtPicture, GameOptions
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
from storage import jobs, queries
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
    options = GameOptions(
        size=size or deal.size, level=level or deal.level, has_roster=game.has_roster
    )
    # A contest's photo is another chat's.
    is_photo = deal.picture_name is None and game.contest_id is None
    if is_photo and act.chat.who_uploads != "nobody" and not _was_objected_to(act, deal):
        check_may_start(act, options)
        return replace_game(act, deals.picture_of(act.tx, deal), options)
    return start_game(act, options)


def restart(act: Act, game_id: int) -> Game:
    """The same deal from its start, as a new game that earns nothing."""
    game = check_may_restart(act, game_id)
    roster = state.seats(act.tx, game) if game.has_roster else []
    end(act, game)
    fresh = replace(
        new_game(act, act.tx.get(Deal, game.deal_id)),
        topic=game.topic,
        starter_id=game.starter_id,
        has_roster=game.has_roster,
        is_repeat=True,
    )
    return add_game(act, fresh, [seat.player_id for seat in roster])


def resume(act: Act, game_id: int) -> Game:
    """Make this the game that commands act on."""
    if act.chat.is_group:  # there it would keep an idle game from being replaced
        raise NeedsPrivateChat
    return act.tx.change(state.game_in_play(act, game_id), touched_at=act.now)


def stop_game(act: Act, game_id: int) -> Game:
    return _put_aside(act, check_may_end(act, game_id))


def bring_back(act: Act, game_id: int) -> Game:
    """Undo the stopping of a game. It takes the place of the running one."""
    game = state.game_here(act, game_id)
    act = replace(act, topic=game.topic)
    state.check_ordinary(game)
    if game.status != "stopped":
        raise GameRunning if game.status == "playing" else GameOver
    if not (game.may_return or act.has_posted(act.tx.get(Deal, game.deal_id)) or act.is_admin()):
        raise EndedForGood
    if (going := state.running(act)) and going.revision:
        check_may_end(act, going.id)
    _make_room(act)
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
    queue.disband(act.tx, game)
    jobs.cancel(act.tx, "par", game.deal_id)
    if game.plan is None:
        jobs.request(act.tx, "plan", game.id, act.now, act.asker)
    act.tx.emit(GameChanged(game.id))
    return act.tx.change(game, status="given_up", touched_at=act.now)


def note_seen(context: Context, game_id: int, revision: int, holder_id: int | None) -> None:
    """Clocks start when the board can be seen: a contestant's, or that of whoever is up."""
    game = context.tx.find(Game, id=game_id, revision=revision, status="playing")
    if game and holder_id:
        queue.start_clock(context, game, holder_id)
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
    _make_room(act)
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
    queue.disband(context.tx, game)
    jobs.cancel(context.tx, "plan", game.id)
    if game.contest_id is None:  # else others play the same deal
        jobs.cancel(context.tx, "par", game.deal_id)
    context.tx.emit(GameStopped(game.id))
    emit_cards(context.tx, game)
    ring_round(context, game)
    return context.tx.change(game, status="stopped", touched_at=context.now)


def emit_cards(tx: Transaction, game: Game) -> None:
    """A contest's game shows on the card that it came by, and in each of its player's groups."""
    if game.contest_id is None or game.starter_id is None:
        return
    card_ids = {card.id for card in queries.cards_seen_by(tx, game.contest_id, game.starter_id)}
    for card_id in sorted(card_ids | ({game.card_id} if game.card_id else set())):
        tx.emit(CardChanged(card_id))


def ring_round(context: Context, game: Game) -> None:
    """A game has ended, and its round of a match may have been waiting only for that."""
    contest = context.tx.find(Contest, id=game.contest_id) if game.contest_id else None
    if contest and contest.match_id and not contest.is_closed:
        jobs.schedule(context.tx, "round_clock", contest.id, context.now)


def _was_objected_to(act: Act, deal: Deal) -> bool:
    """Whether the last game here on this picture was stopped against its starter's will."""
    alike = reversed(act.tx.all(Deal, picture_id=deal.picture_id))
    last = next(filter(None, (act.tx.find(Game, deal_id=d.id, chat_id=act.chat.id) for d in alike)))
    return last.status == "stopped" and not last.may_return


def _make_room(act: Act) -> None:
    if old := state.running(act):
        _put_aside(act, old)
        if old.revision and act.front_end == "chat":
            act.tx.emit(GameReplaced(old.id))


def _put_aside(act: Act, game: Game) -> Game:
    is_objection = not act.is_one_of(game.starter_id) and (
        act.has_posted(act.tx.get(Deal, game.deal_id)) or not _is_idle(act, game)
    )
    return end(act, act.tx.change(game, may_return=not is_objection))


def _is_idle(act: Act, game: Game) -> bool:
    idle_at = game.touched_at + state.idle_limit(act.tx, game)
    return act.now >= max(idle_at, state.turn_ends_at(act.tx, game) or 0)
