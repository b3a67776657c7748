"""The words under a board. While it is played there are always two short lines."""

from markupsafe import Markup

from bot.base.clock import MINUTE
from bot.chat.messages.content import ViewContext
from bot.play import state
from bot.puzzle.board import Board
from bot.texts import wording
from bot.texts.language import Language
from bot.texts.markup import bold, dotted, lines, name_of
from storage import queries
from storage.schema import Contest, Deal, Game, Seat

NAME_WIDTH = 11
MOST_CREDITS = 15


def playing(context: ViewContext, game: Game, deal: Deal, board: Board, line: list[Seat]) -> Markup:
    say = context.say
    heading = say("🙋 Turns") if game.has_roster else wording.title(say, deal.picture_name)
    if game.contest_id:
        contest = context.tx.get(Contest, game.contest_id)
        heading = say("📅 Daily") if contest.day else say("🏁 Race")
        if game.is_repeat or not state.can_rank(contest, context.now):
            heading = say("Practice")
    top = dotted(bold(heading), wording.grid(board.size), wording.moves(say, game.moves))
    return lines(top, _turn(context, game, board, line) if line else _status(context, game, board))


def _status(context: ViewContext, game: Game, board: Board) -> Markup:
    say = context.say
    if board.gap == board.pocket:
        return say("Slide {tile} down into the pocket", tile=board.pocket)
    if _is_last_move(board):
        return say("Slide {tile} up out of the pocket", tile=board.pocket)
    if game.has_roster:
        return say("Tap 🙋 to join")
    if context.chat.is_group:
        return say("Last move: {name}", name=name_of(context.tx, say, game.mover_id, NAME_WIDTH))
    placed = sum(tile == index for index, tile in enumerate(board.cells, 1))
    return say("Tiles in place: {placed} of {all}", placed=placed, all=board.pocket)


def _turn(context: ViewContext, game: Game, board: Board, line: list[Seat]) -> Markup:
    say = context.say
    name = name_of(context.tx, say, line[0].player_id, NAME_WIDTH)
    if state.is_paused(line):
        return say("💤 Paused: tap a tile to play on")
    if board.gap == board.pocket:
        return say("👉 {name}: {tile} into the pocket", name=name, tile=board.pocket)
    if _is_last_move(board):
        return say("👉 {name}: {tile} out of the pocket", name=name, tile=board.pocket)
    waiting = say("{count} waiting", count=len(line) - 1) if line[1:] else None
    if waiting is None and game.has_roster:
        waiting = say("🙋 to join")
    return dotted(say("👉 {name} is up", name=name), waiting)


def _is_last_move(board: Board) -> bool:
    return board.gap == board.pocket - 1 and board.play("U").is_solved


def won(context: ViewContext, game: Game, deal: Deal) -> Markup:
    say = context.say
    solved = say.plural("🎉 Solved in {n} move", "🎉 Solved in {n} moves", game.moves)
    return lines(
        dotted(bold(solved), say.duration(state.time_taken(game))),
        _against_par(say, game, deal),
        _why_no_points(context, game),
        _credits(context, game) if context.chat.is_group else None,
        _contest_result(context, game, context.tx.get(Contest, game.contest_id))
        if game.contest_id
        else None,
    )


def _against_par(say: Language, game: Game, deal: Deal) -> Markup | None:
    if deal.par is None:
        return None
    if deal.is_par_fewest and game.moves == deal.par:
        return say(
            "{stars} Par {par}: the fewest possible!",
            stars=wording.star_row(game, deal),
            par=deal.par,
        )
    return say("{stars} Par {par}", stars=wording.star_row(game, deal), par=deal.par)


def _why_no_points(context: ViewContext, game: Game) -> Markup | None:
    say = context.say
    if not context.chat.is_group and state.is_assisted(context.tx, game.deal_id, game.mover_id):
        return say("💡 Assisted by hints")
    return say("Only a first attempt ranks") if game.is_repeat else None


def _credits(context: ViewContext, game: Game) -> Markup:
    tx, say = context.tx, context.say
    players = state.moves_by_player(state.counted_slides(tx, game)).most_common()
    named = [
        Markup("{}: {}{}").format(
            name_of(tx, say, player_id),
            moves,
            " 💡" * state.is_assisted(tx, game.deal_id, player_id),
        )
        for player_id, moves in players[:MOST_CREDITS]
    ]
    rest = len(players) - len(named)
    return dotted(*named, say("and {count} more", count=rest) if rest else None)


def _contest_result(context: ViewContext, game: Game, contest: Contest) -> Markup | None:
    say = context.say
    rank: Markup | None
    if place := state.place(context.tx, game):
        rank = say("Place {place} of {all}", place=place[0], all=place[1])
    else:
        rank = None if game.is_repeat else say("Unranked: it had already ended")
    if contest.day is None or game.starter_id is None:
        best = queries.standings(context.tx, contest.id, 1) if contest.is_closed else []
        winners = [
            say("🥇 {name} won", name=name_of(context.tx, say, won.starter_id)) for won in best
        ]
        return lines(rank, *winners) or None
    streak = state.streak(context.tx, game.starter_id, state.day_of(context.now, context.zone))
    until_next = -((context.now - contest.ends_at) // MINUTE) * MINUTE
    return lines(
        dotted(rank, wording.streak_line(say, streak) if streak else None) or None,
        say("Next puzzle in {time}", time=say.duration(until_next))
        if until_next > 0
        else say("The next puzzle is ready"),
    )
