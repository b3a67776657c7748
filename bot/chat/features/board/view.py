"""Builds the message that shows a game's board, at each stage from the shuffle to the end.

The related messages are here too: the goal picture, the turn reminder and "Game ended".
"""

from dataclasses import replace
from functools import partial

from bot import play
from bot.base.clock import HOUR
from bot.chat import button_data as data
from bot.chat import buttons
from bot.chat.buttons import Button, Keyboard, button, in_rows
from bot.chat.features import mini_app, replays
from bot.chat.features.board import captions, inline
from bot.chat.features.board.keyboard import BoardKeyboard
from bot.chat.features.cards import sending
from bot.chat.messages.content import Content, Media, ViewContext
from bot.engine import card_art, targets
from bot.pictures.animations import ANIMATION_MS, animate_flight, animate_path
from bot.pictures.boards import Marks, draw_board
from bot.play import Hint, card_state, coaching, contest_state, rules, sources, state
from bot.play.act import Context
from bot.puzzle.board import Board
from bot.puzzle.notation import read_board
from bot.texts import results, wording
from bot.texts.markup import bold, dotted, lines, mention, name_of, plain
from storage.schema import Contest, Deal, Game


def board(context: ViewContext) -> Content | None:
    """Show a game's board, whether it is in play, won or given up. A stopped game shows nothing."""
    game = context.tx.find(Game, id=context.message.subject)
    if game is None or game.status == "stopped":
        return None
    deal = context.tx.get(Deal, game.deal_id)
    if context.chat.is_venue and game.status != "playing":
        return _over_on_card(context, game, deal)
    if game.status == "won":
        caption = captions.won(context, game, deal)
        keyboard = _after_win(context, game, deal)
        lasts = _place_lasts(context, game)
        return Content(caption, keyboard, context.whole(deal), lasts, is_over=True)
    if game.status == "given_up":
        return _given_up(context, game, deal)
    return _playing(context, game, deal)


def _over_on_card(context: ViewContext, game: Game, deal: Deal) -> Content:
    """Show a Together card whose game has ended, with a button that starts another game on it."""
    say = context.say
    if game.status == "won":
        text, again = captions.won(context, game, deal), _next(context, game)
    else:
        text, again = say("Game ended."), _play_again(context, game)
    media = inline.media(context, card_art.Whole(deal.picture_hash))
    return Content(lines(text, inline.start_another(context.api, say)), [[again]], media)


def _playing(context: ViewContext, game: Game, deal: Deal) -> Content:
    """Show the board of a game that is being played, with its caption and buttons.

    If the shuffle's animation is due, that is shown in place of the position.
    """
    position = read_board(game.board)
    seats = state.seats(context.tx, game) if context.chat.is_group else []
    hint = coaching.shown_hint(context.chat, game)
    panel = state.panel_at(game, context.now)
    caption = captions.playing(context, game, deal, position, seats, hint)
    say = context.say
    is_coached = coaching.is_on(context.chat, game)
    offers_surprise = (
        not game.revision and card_state.is_own_photo(context.chat, deal) and not game.contest_id
    )
    label = mini_app.label_under(say, deal.size, is_crowded=is_coached or offers_surprise)
    app = mini_app.under_board(context.api, context.chat, label, game)
    keyboard = BoardKeyboard(
        say,
        game,
        position,
        hint.tile if hint else None,
        app,
        is_shared=context.chat.is_group,
        has_hints=not contest_state.is_secret(context, game),
        is_coached=is_coached,
        shows_numbers=captions.shows_numbers(context.chat, deal, position),
        is_inline=context.chat.is_venue,
        has_picture=not context.chat.is_venue or inline.has_picture(context),
        hides_goal=sources.hides_goal(deal),
        offers_surprise=offers_surprise,
    ).keyboard(panel)
    if game.shows_shuffle and context.may_play(shuffle := _shuffle(context, deal)):
        on_shown = partial(_end_shuffle, game_id=game.id)
        return Content(caption, keyboard, shuffle, lasts=ANIMATION_MS, on_shown=on_shown)
    lasts = game.panel_until - context.now if panel else None
    holder_id = seats[0].player_id if seats else None
    seen = partial(play.note_seen, game_id=game.id, revision=game.revision, holder_id=holder_id)
    # The clock for a turn, or for a contest's game, starts only once the board can be seen.
    starts_clock = holder_id is not None or (game.contest_id is not None and not game.started_at)
    still = _still(context, deal, position, hint)
    return Content(caption, keyboard, still, lasts=lasts, on_shown=seen if starts_clock else None)


def _place_lasts(context: ViewContext, game: Game) -> int | None:
    """Return the milliseconds until the contest ranking shown under a won board should be updated.

    The waits grow with the age of the win, and the last ends when the places are final. None means
    that the board needs no redraw.
    """
    until_final = contest_state.secrecy_left(context, game)
    if until_final == 0:
        return None
    age = context.now - game.touched_at
    return min(until_final, max(HOUR, age))


def _end_shuffle(context: Context, game_id: int) -> None:
    """Record that a game's shuffle animation has been shown, so that the board is drawn next."""
    if game := context.tx.find(Game, id=game_id):
        context.tx.change(game, shows_shuffle=False)


def _given_up(context: ViewContext, game: Game, deal: Deal) -> Content:
    """Show the solution of a game that was given up, starting from the position that it had
    reached.

    Until the solver has answered, the message says that it is still working.
    """
    say = context.say
    position = read_board(game.board)
    keyboard = [[_play_again(context, game), *_app_after(context, game)]]
    if game.plan is None:
        still = _still(context, deal, position)
        return Content(say("🏳 Working out the solution…"), keyboard, still)
    title = say("🏳 How to solve it from here")
    shown = replays.animation_of(context, game, title, position, game.plan)
    return replace(shown, keyboard=keyboard, is_over=True)


def _after_win(context: ViewContext, game: Game, deal: Deal) -> Keyboard:
    """Return the buttons under a won board."""
    say = context.say
    replay = button(say("🎞 Replay"), data.Replay(game.id))
    race = contest_state.open_round(context.tx, game)
    if race and race.id != game.contest_id:
        # The next round's board is on its way, so no other game is offered.
        return [[replay, *_app_after(context, game)]]
    contest = context.tx.find(Contest, id=game.contest_id)
    offers = [replay]
    if contest:
        offers.append(button(say("🔄 Practise"), data.Practise(game.id)))
    elif sources.source_of(deal) == "upload":
        # Next leads to the gallery, so this is the way to shuffle the same photo again.
        offers.append(button(say("🧩 Play again"), data.PlayAgain(game.id)))
    if not contest_state.is_secret(context, game):
        offers.append(_solution(context, game))
    offers += _app_after(context, game)
    keyboard = [
        [_next(context, game)],
        sending.under_board(context, game, deal),
        *in_rows(offers, 2),
    ]
    if context.chat.is_group and deal.level == "easy":
        keyboard.append([button(say("⬆️ A harder one, for points"), data.PlayForPoints(game.id))])
    if contest and rules.is_daily(contest) and game.score is not None:
        keyboard.append([_copy_result(context, game, deal, contest)])
    return keyboard


def _copy_result(context: ViewContext, game: Game, deal: Deal, daily: Contest) -> Button:
    """Return the button that copies the player's result in the daily puzzle to the clipboard.

    The copied text ends with a link to the puzzle, for sharing.
    """
    say = context.say
    result = results.daily_summary(say, game, deal, daily)
    shared = plain(lines(result, context.api.deep_link("start=daily")))
    return Button(plain(say("📋 Copy my result to share")), copy_text=shared)


def _app_after(context: ViewContext, game: Game) -> list[Button]:
    """Return the button that leads from an ended game into the Mini App.

    In a private chat, the app opens on the game's result and review. In a group, it opens on the
    home screen of whoever presses.
    """
    target = targets.HOME if context.chat.is_group else targets.GameTarget(game.id)
    return mini_app.way_in(context.api, context.chat, context.say, target)


def _solution(context: ViewContext, game: Game) -> Button:
    say = context.say
    return button(say("🎓 Solution"), data.Solution(game.id))


def _next(context: ViewContext, game: Game) -> Button:
    say = context.say
    return button(say("▶️ Next"), data.Next(game.id), style="primary")


def _play_again(context: ViewContext, game: Game) -> Button:
    say = context.say
    return button(say("🧩 Play again"), data.PlayAgain(game.id), style="primary")


def ended(context: ViewContext) -> Content | None:
    """Show the "Game ended" message that replaces the board when a game is stopped or replaced."""
    say = context.say
    game = context.tx.find(Game, id=context.message.args["game"], status="stopped")
    if game is None:
        return None
    if game.contest_id:
        # Versions 1.0.0 and 1.1.0 queued an "ended" message for a contest's game too.
        return _after_quitting(context, game)
    others = context.tx.all(Game, chat_id=game.chat_id, topic=game.topic, status="playing")
    has_ordinary_game = any(other.contest_id is None for other in others)
    row = [] if has_ordinary_game else [buttons.new_game(say)]
    back = button(say("↩️ Bring it back"), data.BringBack(game.id))
    text = say("Game ended after {moves}.", moves=wording.moves(say, game.moves))
    app = mini_app.way_in(context.api, context.chat, say)
    return Content(text if game.revision else say("Game ended."), [[*row, back], app])


def quit_contest(context: ViewContext) -> Content | None:
    game = context.tx.find(Game, id=context.message.subject)
    return _after_quitting(context, game) if game else None


def _after_quitting(context: ViewContext, game: Game) -> Content:
    """Show the message for a player who has stopped a contest's game.

    It offers practice and an easy game, and the solution once that is no longer secret.
    """
    say, secrecy_left = context.say, contest_state.secrecy_left(context, game)
    row = [button(say("🔄 Practise"), data.Practise(game.id))]
    if not (secrecy_left or state.is_still_hidden(context.tx, game)):
        row.append(_solution(context, game))
    if contest_state.open_round(context.tx, game):
        # The match may have another board for the player, so no other game is offered.
        text, keyboard = say("Game ended."), [row]
    else:
        text, keyboard = say("Game ended. How about an easy one?"), [[buttons.easy_game(say)], row]
    keyboard.append(mini_app.way_in(context.api, context.chat, say))
    return Content(text, keyboard, lasts=secrecy_left or None, is_over=True)


def goal(context: ViewContext) -> Content | None:
    """Show the finished picture that a player is working towards."""
    say = context.say
    deal = context.tx.find(Deal, id=context.message.subject)
    if deal is None:
        return None
    caption = dotted(bold(say("The goal")), wording.title(say, deal.picture_name, 40))
    game = context.tx.find(Game, id=context.message.args.get("game"))
    return Content(caption, [[buttons.show_board(say, game)]], context.whole(deal))


def nudge(context: ViewContext) -> Content | None:
    """Show the message that reminds a player that it is their turn.

    Once the turn has run out, the message says that they missed it. A game has at most one such
    message. It is deleted if the player moves in time.
    """
    say = context.say
    game = context.tx.find(Game, id=context.message.subject, status="playing")
    if game is None:
        return None
    keyboard = [[buttons.show_board(say, game)]]
    # The message has arguments only once the turn has been missed.
    if args := context.message.args:
        name = name_of(context.tx, say, args["missed"])
        skipped = say("⏭ {name} ran out of time, and was skipped.", name=name)
        dropped = say(
            "⏭ {name} missed two turns, and is out. They can tap 🙋 to join again.", name=name
        )
        return Content(dropped if args["is_dropped"] else skipped, keyboard)
    seats = state.seats(context.tx, game)
    if not (game.was_nudged and seats):
        return None
    name = mention(context.tx, say, seats[0].player_id)
    return Content(say("{name}, it’s your turn!", name=name), keyboard)


def _still(
    context: ViewContext, deal: Deal, position: Board, hint: Hint | None = None
) -> Media | None:
    """Return a still image of a board, marked with a hint if one is given."""
    hides_goal = sources.hides_goal(deal)
    numbers = context.chat.shows_numbers or hides_goal
    marks = Marks(hint.arrow, ringed=hint.tile) if hint else None
    if hint and (step := hint.step):
        named = () if captions.shows_numbers(context.chat, deal, position) else step.named
        marks = Marks(hint.arrow, step.tile, step.cell, named)
    if context.chat.is_venue:
        return inline.media(context, card_art.Position(deal.picture_hash, str(position), marks))
    draw = partial(
        draw_board,
        context.picture(deal),
        position,
        numbers=numbers,
        marks=marks,
        hides_goal=hides_goal,
    )
    return Media(f"{deal.picture_hash} {position} {numbers} {marks}", draw)


def _shuffle(context: ViewContext, deal: Deal) -> Media:
    """Return the animation of a picture being shuffled into a puzzle's starting board.

    The tiles slide if the deal has the path by which it was shuffled. Otherwise they fly there.
    """
    picture = context.picture(deal)
    start = read_board(deal.board)
    numbers = context.chat.shows_numbers
    if deal.path:
        draw = partial(animate_path, picture, start.goal, deal.path, numbers=numbers)
    else:
        draw = partial(animate_flight, picture, start, numbers=numbers)
    return Media(f"{deal.picture_hash} shuffle", draw, is_animation=True)
