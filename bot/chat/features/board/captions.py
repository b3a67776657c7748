"""Builds the caption under a board.

While the game is played, the caption is two short lines, or else the coach's sentence.
"""

from markupsafe import Markup

from bot.chat.features.board import inline
from bot.chat.messages.content import ViewContext
from bot.play import Hint, card_state, coaching, contest_state, race_state, rules, sources, state
from bot.puzzle.board import Board
from bot.texts import cards as card_texts
from bot.texts import coaching as coaching_texts
from bot.texts import results, wording
from bot.texts.language import Language
from bot.texts.markup import bold, dotted, lines, name_of
from storage.schema import Card, Chat, Contest, Deal, Game, Seat

# A player's name is clipped to this width, so that its line doesn't wrap on a phone.
NAME_WIDTH = 11


def playing(
    context: ViewContext, game: Game, deal: Deal, board: Board, seats: list[Seat], hint: Hint | None
) -> Markup:
    """Return the caption of a game in play: a heading with the move count, and a status line.

    `seats` is the game's turn queue, which may be empty. While the coach shows a step, its sentence
    replaces both lines, since a small phone has no room for all three. A board with a turn queue
    keeps the two lines, because whose turn it is matters more.
    """
    say = context.say
    if hint and hint.step and not seats:
        return Markup("💡 {}").format(coaching_texts.sentence(say, hint.step))
    heading = say("🙋 Turns") if game.has_roster else wording.title(say, deal.picture_name)
    moves = wording.moves(say, game.moves)
    status = _status(context, game, deal, board)
    if challenge := state.challenge_of(context.tx, game):
        heading = say("⚔️ Beat {moves}", moves=context.tx.get(Game, challenge.rival_id).moves)
    elif context.chat.is_venue:
        # Keep a card's caption to two lines. Telegram adds a line above the card that names the
        # bot, which leaves no room for a third.
        top = dotted(bold("🤝 " + moves), inline.start_another(context.api, say))
        return lines(top, _turn_status(context, game, deal, board, seats) if seats else status)
    detail = wording.grid(board.size)
    if game.contest_id:
        contest = context.tx.get(Contest, game.contest_id)
        is_past = rules.is_past_daily(contest, context.now)
        day = wording.day_name(say, rules.date_of(contest)) if is_past else None
        if day and (game.is_practice or not rules.can_rank(contest, context.now)):
            # Show the date in place of the board's size, which is the same for every daily.
            detail = day
        if game.is_practice:
            heading = say("Practice")
        elif not rules.can_rank(contest, context.now):
            heading = say("Practice")
            status = say("It’s over, so this won’t rank")
        elif card := card_state.card_of(context.tx, game):
            return _from_card(context, game, card, status)
        elif rules.is_daily(contest):
            heading = Markup("📅 {}").format(day) if day else say("📅 Daily")
        else:
            if last_call_at := race_state.last_call_for(game, contest):
                status = say("⏳ Move now, or the round ends")
            when = wording.when(say, last_call_at or contest.ends_at, context.zone_in(context.chat))
            return lines(dotted(bold("🏁 " + moves), say("ends {when}", when=when)), status)
    top = dotted(bold(heading), detail, moves)
    return lines(top, _turn_status(context, game, deal, board, seats) if seats else status)


def _from_card(context: ViewContext, game: Game, card: Card, status: Markup) -> Markup:
    """Return the caption of a game that a card opened, whose player may be new to the bot."""
    tx, say = context.tx, context.say
    top = dotted(bold(card_texts.short_heading(tx, say, card)), wording.moves(say, game.moves))
    how = say("Tap a blue button to slide its tile.")
    return lines(top, status, card_texts.aim(tx, say, card) if game.revision else how)


def shows_numbers(chat: Chat, deal: Deal, board: Board) -> bool:
    """Tell whether a chat's players can see the numbers of a board's tiles.

    Numbers are always shown on the classic puzzle (the only board with no pocket), whose tiles have
    no picture. They are also shown on a surprise, which has no goal picture to follow.
    """
    return chat.shows_numbers or not board.has_pocket or sources.hides_goal(deal)


def _status(context: ViewContext, game: Game, deal: Deal, board: Board) -> Markup:
    """Return the status line of a board's caption, such as "Tiles in place: 5 of 9".

    The line is used when no player has the turn. At the first and last moves, it says which tile to
    slide into or out of the pocket.
    """
    say = context.say
    is_numbered = shows_numbers(context.chat, deal, board)
    if board.gap == board.pocket:
        by_number = say("Slide {tile} down into the pocket", tile=board.pocket)
        return by_number if is_numbered else say("Tap ⬇️ to fill the pocket")
    if _is_last_move(board):
        by_number = say("Slide {tile} up out of the pocket", tile=board.pocket)
        return by_number if is_numbered else say("Tap ⬆️ to empty the pocket")
    if coaching.offered_until(game):
        return say("Stuck? 💡 shows the way")
    if game.has_roster:
        return say("Tap 🙋 to join")
    if context.chat.is_group and game.revision:
        return say("Last move: {name}", name=name_of(context.tx, say, game.mover_id, NAME_WIDTH))
    return say("Tiles in place: {placed} of {all}", placed=board.placed, all=board.tiles)


def _turn_status(
    context: ViewContext, game: Game, deal: Deal, board: Board, seats: list[Seat]
) -> Markup:
    """Return the line of a board's caption that says whose turn it is."""
    say = context.say
    name = name_of(context.tx, say, seats[0].player_id, NAME_WIDTH)
    if state.is_paused(seats):
        return say("💤 Paused: tap a tile to play on")
    # A tile with no number is named by the arrow key that moves it.
    number = board.pocket if shows_numbers(context.chat, deal, board) else None
    if board.gap == board.pocket:
        return say("👉 {name}: {tile} into the pocket", name=name, tile=number or "⬇️")
    if _is_last_move(board):
        return say("👉 {name}: {tile} out of the pocket", name=name, tile=number or "⬆️")
    waiting = None
    if len(seats) > 1:
        waiting = say("{count} waiting", count=len(seats) - 1)
    elif game.has_roster:
        waiting = say("🙋 to join")
    return dotted(say("👉 {name} is up", name=name), waiting)


def _is_last_move(board: Board) -> bool:
    """Tell whether the only move left is to slide the last tile up from the cell below the grid.

    That extra cell is the pocket.
    """
    return board.has_pocket and board.gap == board.pocket - 1 and board.play("U").is_solved


def won(context: ViewContext, game: Game, deal: Deal) -> Markup:
    """Return the caption of a won game, with the moves, time and rewards of the win.

    The moves are compared with par, which is the solver's move count.
    """
    say = context.say
    solved = say.plural("🎉 Solved in {n} move", "🎉 Solved in {n} moves", game.moves)
    contest = context.tx.find(Contest, id=game.contest_id)
    return lines(
        dotted(bold(solved), results.time_of(say, game)),
        _against_par(say, game, deal),
        wording.daily_title(say, contest)
        if contest and rules.is_past_daily(contest, context.now)
        else None,
        *results.notes(context, say, game, context.chat),
        _next_round(context, game),
    )


def _next_round(context: ViewContext, game: Game) -> Markup | None:
    """Return the caption line that says when the next round of a game's match starts.

    The result is None if no round is waiting to start.
    """
    say = context.say
    race = contest_state.open_round(context.tx, game)
    if race is None or not rules.is_waiting(race):
        return None
    when = wording.when(say, rules.opening_time(race), context.zone_in(context.chat))
    return say("Next round: {when}", when=when)


def _against_par(say: Language, game: Game, deal: Deal) -> Markup | None:
    """Return the caption line with a win's star rating and par, which is the solver's move count.

    The result is None while par is unknown.
    """
    if deal.par is None:
        return None
    stars = wording.star_row(game, deal)
    if deal.is_par_fewest and game.moves == deal.par:
        return say("{stars} Par {par}: the fewest possible!", stars=stars, par=deal.par)
    return say("{stars} Par {par}", stars=stars, par=deal.par)
