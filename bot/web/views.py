"""The functions that build the state which the Mini App page displays, such as that of a game.

They return views, whose types are in view_types.py. Each view is a whole state, so only the latest
of its kind matters. This module builds the views of a game and of a lobby.
"""

from typing import cast

from msgspec.structs import replace

from bot.engine import targets
from bot.play import (
    card_state,
    coaching,
    contest_state,
    progress,
    race_state,
    records,
    rules,
    sources,
    state,
)
from bot.play.act import Act, Context
from bot.play.refusals import GameOver
from bot.puzzle.notation import read_board
from bot.texts import cards as card_texts
from bot.texts import results, wording
from bot.texts.language import Language
from bot.texts.markup import dotted, lines, plain
from bot.texts.refusals import reason
from bot.web import race_views, view_types
from bot.web.readers import MOST_NAMED, Reader, name_for, title_for
from bot.web.view_types import (
    ClosedView,
    GameView,
    LobbyView,
    NextView,
    Size,
)
from storage import queries
from storage.schema import Card, Chat, Contest, Deal, Game, Player
from storage.transaction import Transaction

# A game's view looks this many slides back for paths to undo. Each undo brings a new view.
MOST_UNDOS = 64


def lobby(act: Act, say: Language, contest: Contest, target: str) -> LobbyView:
    """Return the contents of a contest's waiting screen, shown before the player's clock starts.

    It has the picture but not the board, which the player could otherwise study off the clock.
    """
    deal = act.tx.get(Deal, contest.deal_id)
    scoreboard = contest_state.scoreboard_of(act.tx, target)
    card = scoreboard and card_state.card_in(act.tx, scoreboard.chat_id, scoreboard.topic)
    return LobbyView(
        target=target,
        picture=deal.picture_hash,
        title=title_for(say, deal.picture_name),
        size=cast(Size, deal.size),
        level_name=plain(wording.level_of(say, deal)),
        hides_goal=sources.hides_goal(deal),
        contest=view_types.Contest(
            is_daily=rules.is_daily(contest),
            ranks_by=rules.of(contest).ranks_by,
            ends_at=contest.ends_at,
            card=_card(act.tx, say, contest, card) if card else None,
        ),
        match=race_views.match_for(act.tx, Reader(say, act.known_player.id), contest),
    )


def _card(tx: Transaction, say: Language, contest: Contest, card: Card) -> view_types.Card:
    aim = card_texts.aim(tx, say, card) or wording.aim_of(say, contest)
    return view_types.Card(plain(card_texts.short_heading(tx, say, card)), plain(aim))


def game(context: Context, game_id: int, readers: list[Reader]) -> list[GameView | ClosedView]:
    """Return a game's current state as each person in `readers` should see it.

    The game is read only once for each language.
    """
    languages = {reader.say for reader in readers}
    by_language = {say: _game(context, say, game_id) for say in languages}
    return [_hide_notes_from_rival(by_language[reader.say], reader) for reader in readers]


def _hide_notes_from_rival(view: GameView | ClosedView, reader: Reader) -> GameView | ClosedView:
    """Hide the personal part of a won contest game's result from everyone but its player.

    That part tells of the player's streak, records, friends and progress.
    """
    if isinstance(view, ClosedView) or view.result is None or view.contest is None:
        return view
    if view.contest.player == reader.player_id:
        return view
    return replace(
        view, result=replace(view.result, notes=[], is_best=False, sharing=None, next=None)
    )


def _game(context: Context, say: Language, game_id: int) -> GameView | ClosedView:
    """Return a game's state for the page in one language, or a notice if the game was deleted."""
    tx, target = context.tx, targets.write(targets.GameTarget(game_id))
    if (game := tx.find(Game, id=game_id)) is None:
        return ClosedView(target=target, text=plain(reason(say, GameOver())))
    deal, chat = tx.get(Deal, game.deal_id), tx.get(Chat, game.chat_id)
    contest = tx.find(Contest, id=game.contest_id)
    challenge = state.challenge_of(tx, game)
    return GameView(
        target=target,
        id=game.id,
        picture=deal.picture_hash,
        title=title_for(say, deal.picture_name),
        size=cast(Size, deal.size),
        level_name=plain(wording.level_of(say, deal)),
        status=game.status,
        cells=read_board(game.board).cells,
        revision=game.revision,
        moves=game.moves,
        undo=state.undoable_paths(tx, game, MOST_UNDOS),
        started_at=game.started_at,
        is_time_unknown=game.is_time_unknown,
        shows_numbers=chat.shows_numbers or sources.hides_goal(deal),
        hides_goal=sources.hides_goal(deal),
        shuffle=_shuffle(game, deal, chat),
        solution=game.plan if game.status == "given_up" else None,
        contest=_contest_entry(context, say, game, contest) if contest else None,
        to_beat=tx.get(Game, challenge.rival_id).moves if challenge else None,
        group=_group(tx, say, game) if chat.is_group else None,
        result=_result(context, say, game, deal, chat) if game.status == "won" else None,
        is_coached=coaching.is_on(chat, game),
        offers_coach_until=coaching.offered_until(game),
    )


def _shuffle(game: Game, deal: Deal, chat: Chat) -> str | None:
    """Return the shuffling moves for the page to animate before a new game, or None to show none.

    The path is empty for a deal that was not made by shuffling moves.
    """
    if not chat.shows_shuffle or game.status != "playing" or game.revision > 0:
        return None
    # A contest's shuffle would give its solution away.
    if game.contest_id is not None or game.earns_nothing:
        return None
    return deal.path or ""


def _contest_entry(
    context: Context, say: Language, game: Game, contest: Contest
) -> view_types.ContestEntry:
    """Return the details of a game's contest and the name of its player, for the page to show."""
    is_past_daily = rules.is_past_daily(contest, context.now)
    card = card_state.card_of(context.tx, game)
    return view_types.ContestEntry(
        card=_card(context.tx, say, contest, card) if card else None,
        is_daily=rules.is_daily(contest),
        ranks_by=rules.of(contest).ranks_by,
        ends_at=contest.ends_at,
        player=game.starter_id,
        name=name_for(say, context.tx.by_id(Player, [game.starter_id]), game.starter_id),
        earns_nothing=game.is_practice,
        has_hints=not contest_state.is_secret(context, game),
        last_call_at=race_state.last_call_for(game, contest),
        past_day=wording.day_name(say, rules.date_of(contest)) if is_past_daily else None,
    )


def _group(tx: Transaction, say: Language, game: Game) -> view_types.Group:
    """Return who is watching a group's board and who is queued for a turn, for the page to show."""
    seats = state.seats(tx, game)
    turn_queue = [seat.player_id for seat in seats]
    here = queries.viewers(tx, game.id)
    named = [game.mover_id, *turn_queue[:MOST_NAMED], *here[:MOST_NAMED]]
    players = tx.by_id(Player, named)
    return view_types.Group(
        names={player_id: name_for(say, players, player_id) for player_id in named if player_id},
        mover=game.mover_id,
        here=here[:MOST_NAMED],
        here_count=len(here),
        queue=turn_queue,
        missed=[seat.player_id for seat in seats if seat.skips],
        is_paused=state.is_paused(seats),
        slides_left=state.SLIDES_A_TURN - game.turn_slides,
        turn_starts_at=game.turn_shown_at,
        turn_ends_at=state.turn_ends_at(tx, game),
        may_skip_at=state.may_skip_at(tx, game),
    )


def _result(
    context: Context, say: Language, game: Game, deal: Deal, chat: Chat
) -> view_types.Result:
    """Return a won game's time, stars and notes on points and records, for the page to show."""
    sent_as = card_state.sending_of(context, game)
    notes = lines(*results.notes(context, say, game, chat))
    return view_types.Result(
        time=state.time_taken(game),
        par=deal.par,
        stars=state.stars_of(game, deal),
        is_best=not chat.is_group and any(records.records_held(context.tx, game, deal)),
        sharing=plain(card_texts.sending_label(say, sent_as)) if sent_as else None,
        notes=[line.striptags() for line in notes.splitlines()],
        next=_upcoming(context, say, game),
        has_upload=sources.source_of(deal) == "upload",
    )


def _upcoming(context: Context, say: Language, won: Game) -> view_types.Upcoming:
    """Describe the game that Next would open: any that the chat has going, or else a new one."""
    if going := state.running_in(context.tx, won.chat_id, won.topic):
        title = title_for(say, context.tx.get(Deal, going.deal_id).picture_name)
        detail = say("{moves} so far", moves=wording.moves(say, going.moves))
        return view_types.Upcoming(going.id, title, plain(detail))
    options = progress.next_after(context, won)
    assert options.size and options.level
    title = title_for(say, options.picture) if options.picture else ""
    detail = dotted(wording.grid(options.size), wording.level_name(say, options.level))
    return view_types.Upcoming(None, title, plain(detail))


def next_game(context: Context, chat_id: int, readers: list[Reader]) -> list[NextView]:
    """Return a message for each open page that says which game is being played in a chat.

    Each person is told only of the game in their own forum topic. A page whose own game has ended
    offers that game. Contest games are left out.
    """
    going = context.tx.all(Game, chat_id=chat_id, status="playing")
    by_topic = {game.topic: game.id for game in going if game.contest_id is None}
    return [NextView(game=by_topic.get(reader.topic)) for reader in readers]
