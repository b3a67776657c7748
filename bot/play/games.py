"""Starting, finding and ending games."""

from typing import Any

from bot.base.clock import MINUTE, SECOND
from bot.play import kinds, queue
from bot.play.act import Act
from bot.play.deals import DealtPicture, GameOptions, deal
from bot.play.refusals import (
    AdminsOnly,
    AtTheStart,
    NeedsGroup,
    NotInContests,
    NotYourGame,
)
from storage import jobs, outbox
from storage.schema import Deal, Game, Seat
from storage.transaction import Transaction

IDLE_LIMIT = 10 * MINUTE
PANEL_LIFE = 15 * SECOND


def running(act: Act) -> Game | None:
    """The ordinary game of this chat or topic."""
    return next((game for game in _playing(act) if game.contest_id is None), None)


def last_touched(act: Act) -> Game | None:
    """The game that commands act on: a private chat may have contest boards too."""
    return max(_playing(act), key=lambda game: (game.touched_at, game.id), default=None)


def _playing(act: Act) -> list[Game]:
    return act.tx.all(Game, chat_id=act.chat.id, topic=act.topic, status="playing")


def check_ordinary(game: Game) -> None:
    if game.contest_id is not None:
        raise NotInContests


def check_may_start(act: Act, options: GameOptions) -> None:
    if options.has_roster and not act.chat.is_group:
        raise NeedsGroup
    if act.chat.who_starts != "all" and not act.is_admin():
        raise AdminsOnly


def check_may_end(act: Act, game: Game) -> None:
    is_theirs = act.is_one_of(game.starter_id) or act.has_posted(act.tx.get(Deal, game.deal_id))
    is_idle = act.now - game.touched_at >= IDLE_LIMIT
    if not (is_idle or is_theirs or act.is_admin()):
        raise NotYourGame


def check_may_replace(act: Act, options: GameOptions) -> Game | None:
    """The game that a new one would replace."""
    check_may_start(act, options)
    if game := running(act):
        check_may_end(act, game)
    return game


def start(act: Act, source: DealtPicture, options: GameOptions) -> Game:
    """Deal a game in place of the running one. The caller has checked that this is allowed."""
    if old := running(act):
        end(act.tx, old, act.now)
    game = create_game(
        act,
        deal(act, source, options),
        has_roster=options.has_roster,
        shows_shuffle=act.chat.shows_shuffle,
    )
    if options.has_roster and act.player:
        act.tx.add(Seat(game_id=game.id, player_id=act.player.id))
    return game


def create_game(act: Act, dealt: Deal, **columns: Any) -> Game:
    game = Game(
        chat_id=act.chat.id,
        topic=act.topic,
        deal_id=dealt.id,
        board=dealt.board,
        created_at=act.now,
        touched_at=act.now,
        **{"starter_id": act.player_id, **columns},
    )
    game = act.tx.add(game)
    post_at_bottom(act, game)
    return game


def post_at_bottom(act: Act, game: Game) -> None:
    outbox.post_at_bottom(act.tx, game.chat_id, game.topic, kinds.BOARD, game.id, act.now)


def resume(act: Act, game: Game) -> None:
    """In a private chat: show this board, and make it the one that commands act on."""
    post_at_bottom(act, act.tx.change(game, touched_at=act.now))


def check_may_start_over(act: Act, game: Game) -> None:
    check_ordinary(game)
    check_may_end(act, game)
    if game.revision == 0:
        raise AtTheStart


def start_over(act: Act, game: Game) -> None:
    check_may_start_over(act, game)
    roster = queue.seats(act.tx, game) if game.has_roster else []
    end(act.tx, game, act.now)
    fresh = create_game(
        act,
        act.tx.get(Deal, game.deal_id),
        starter_id=game.starter_id,
        has_roster=game.has_roster,
        is_repeat=True,
    )
    for seat in roster:
        act.tx.add(Seat(game_id=fresh.id, player_id=seat.player_id))


def stop(act: Act, game: Game) -> None:
    check_may_end(act, game)
    end(act.tx, game, act.now)


def end(tx: Transaction, game: Game, now: int) -> None:
    queue.disband(tx, game)
    tx.change(game, status="stopped", touched_at=now)
    outbox.withdraw(tx, kinds.BOARD, game.id, now)


def give_up(act: Act, game: Game) -> None:
    """End the game, and have its board show the solution."""
    check_ordinary(game)
    check_may_end(act, game)
    queue.disband(act.tx, game)
    show(act, game, status="given_up", touched_at=act.now)
    if game.plan is None:
        jobs.request(act.tx, kinds.PLAN, game.id, act.now)


def open_panel(act: Act, game: Game, panel: str) -> None:
    """Swap the bottom rows of buttons. They come back by themselves, as others may need them."""
    show(act, game, panel=panel, panel_until=act.now + PANEL_LIFE)


def show(act: Act, game: Game, **changes: Any) -> Game:
    """Change how a board looks. Any choice closes the panel that it was made from."""
    outbox.mark_stale(act.tx, kinds.BOARD, game.id, act.now)
    return act.tx.change(game, **{"panel": None, **changes})


def note_shuffle_shown(tx: Transaction, now: int, game_id: int) -> None:
    if game := tx.find(Game, id=game_id):
        tx.change(game, shows_shuffle=False)


def note_shown(tx: Transaction, now: int, drawn: Game, holder_id: int | None) -> None:
    """Clocks start when the board can be seen: a contestant's, or that of whoever is up."""
    if holder_id is None and (drawn.contest_id is None or drawn.started_at):
        return
    game = tx.find(Game, id=drawn.id, revision=drawn.revision, status="playing")
    if game and holder_id:
        queue.note_shown(tx, game, holder_id, now)
    elif game and game.started_at is None:
        tx.change(game, started_at=now)
