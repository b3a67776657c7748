"""What the board's message shows, from the shuffle to the win, and the messages that go with it."""

from dataclasses import replace
from functools import partial

from bot import play
from bot.base.clock import HOUR
from bot.chat import button_data as data
from bot.chat import buttons
from bot.chat.buttons import Button, Keyboard, button, in_rows
from bot.chat.features import challenges, mini_app, replays
from bot.chat.features.board import captions
from bot.chat.features.board.keyboard import LARGEST_FULL_GRID, BoardKeyboard
from bot.chat.messages.content import Content, Media, ViewContext
from bot.pictures.animations import ANIMATION_MS, animate_flight, animate_path
from bot.pictures.boards import draw_board
from bot.play import contest_state, rules, state
from bot.play.act import Context
from bot.puzzle.board import Board
from bot.puzzle.notation import read_board
from bot.texts import results, wording
from bot.texts.markup import bold, dotted, lines, mention, name_of, plain
from storage.schema import Contest, Deal, Game


def board(context: ViewContext) -> Content | None:
    game = context.tx.find(Game, id=context.message.subject)
    if game is None or game.status == "stopped":
        return None
    deal = context.tx.get(Deal, game.deal_id)
    if game.status == "won":
        caption, keyboard = captions.won(context, game, deal), _after_win(context, game, deal)
        lasts = _place_lasts(context, game)
        return Content(caption, keyboard, context.whole(deal), lasts, is_over=True)
    return (_given_up if game.status == "given_up" else _playing)(context, game, deal)


def _playing(context: ViewContext, game: Game, deal: Deal) -> Content:
    position = read_board(game.board)
    seats = state.seats(context.tx, game) if context.chat.is_group else []
    hinted = position.tile_for(game.plan[0]) if game.shows_hint and game.plan else None
    panel = game.panel if context.now < game.panel_until else None
    caption = captions.playing(context, game, deal, position, seats)
    say = context.say
    label = say("📱 App") if deal.size <= LARGEST_FULL_GRID else "📱"
    app = mini_app.under_board(context.api, context.chat, label, game)
    keyboard = BoardKeyboard(
        say,
        game,
        position,
        hinted,
        app,
        context.chat.is_group,
        context.chat.shows_numbers or not position.has_pocket,
    ).keyboard(panel)
    if game.shows_shuffle and context.may_play(shuffle := _shuffle(context, deal)):
        on_shown = partial(_end_shuffle, game_id=game.id)
        return Content(caption, keyboard, shuffle, ANIMATION_MS, on_shown)
    lasts = game.panel_until - context.now if panel else None
    holder_id = seats[0].player_id if seats else None
    seen = partial(play.note_seen, game_id=game.id, revision=game.revision, holder_id=holder_id)
    starts_clock = holder_id or (game.contest_id and not game.started_at)
    return Content(
        caption,
        keyboard,
        _still(context, deal, position, hinted),
        lasts,
        seen if starts_clock else None,
    )


def _place_lasts(context: ViewContext, game: Game) -> int | None:
    """A finisher's place is drawn again ever more rarely, and once more when it is final."""
    return (
        min(contest_state.secrecy_left(context, game), max(HOUR, context.now - game.touched_at))
        or None
    )


def _end_shuffle(context: Context, game_id: int) -> None:
    if game := context.tx.find(Game, id=game_id):
        context.tx.change(game, shows_shuffle=False)


def _given_up(context: ViewContext, game: Game, deal: Deal) -> Content:
    say, position = context.say, read_board(game.board)
    keyboard = [[_play_again(context, game)]]
    if game.plan is None:
        return Content(
            say("🏳 Working out the solution…"), keyboard, _still(context, deal, position)
        )
    shown = replays.animation_of(
        context, game, say("🏳 The way home from here"), position, game.plan
    )
    return replace(shown, is_over=True)


def _after_win(context: ViewContext, game: Game, deal: Deal) -> Keyboard:
    say = context.say
    replay = button(say("🎞 Replay"), data.Replay(game.id))
    if (race := contest_state.open_round(context.tx, game)) and race.id != game.contest_id:
        return [[replay]]  # the next round's board is on its way
    row = [_play_again(context, game), replay]
    solution = [] if contest_state.is_secret(context, game) else [_solution(context, game)]
    onward = [*solution, *challenges.under_board(context, game, deal)]
    contest = context.tx.find(Contest, id=game.contest_id)
    last = []
    if contest:
        onward.insert(0, button(say("🔄 Practise"), data.Practise(game.id)))
    elif deal.level == "easy":
        last = [button(say("⬆️ A harder one, for points"), data.PlayForPoints(game.id))]
    if contest and rules.is_daily(contest) and game.score is not None:
        result = dotted(
            wording.daily_title(say, contest),
            wording.moves(say, game.moves),
            results.time_of(say, game),
            wording.star_row(game, deal),
        )
        shared = plain(lines(result, context.api.deep_link("start=daily")))
        last = [Button(plain(say("📋 Copy my result to share")), copy_text=shared)]
    return [each for each in (*in_rows(row + onward, 2), last) if each]


def _solution(context: ViewContext, game: Game) -> Button:
    say = context.say
    return button(say("🎓 Solution"), data.Solution(game.id))


def _play_again(context: ViewContext, game: Game) -> Button:
    say = context.say
    return button(say("🧩 Play again"), data.PlayAgain(game.id), style="primary")


def ended(context: ViewContext) -> Content | None:
    """In place of the board of a game that was stopped or replaced."""
    say, game = (
        context.say,
        context.tx.find(Game, id=context.message.args["game"], status="stopped"),
    )
    if game is None:
        return None
    others = context.tx.all(Game, chat_id=game.chat_id, topic=game.topic, status="playing")
    row = [] if any(other.contest_id is None for other in others) else [buttons.new_game(say)]
    if game.contest_id:
        return Content(
            say("Game ended."),
            [
                [*row, button(say("🔄 Practise"), data.Practise(game.id))],
                [_solution(context, game)],
            ],
        )
    back = button(say("↩️ Bring it back"), data.BringBack(game.id))
    text = say("Game ended at {moves}.", moves=wording.moves(say, game.moves))
    return Content(text if game.revision else say("Game ended."), [[*row, back]])


def goal(context: ViewContext) -> Content | None:
    say, deal = context.say, context.tx.find(Deal, id=context.message.subject)
    if deal is None:
        return None
    caption = dotted(bold(say("The goal")), wording.title(say, deal.picture_name, 40))
    game = context.tx.find(Game, id=context.message.args.get("game"))
    return Content(caption, [[buttons.show_board(say, game)]], context.whole(deal))


def nudge(context: ViewContext) -> Content | None:
    """A game has one. It calls whoever is up, and then goes or says that they missed the turn."""
    say, game = context.say, context.tx.find(Game, id=context.message.subject, status="playing")
    if game is None:
        return None
    args, keyboard = context.message.args, [[buttons.show_board(say, game)]]
    if args:
        name = name_of(context.tx, say, args["missed"])
        skipped = say("⏭ {name} ran out of time, and was skipped.", name=name)
        dropped = say("⏭ {name} missed two turns, and is out. 🙋 joins again.", name=name)
        return Content(dropped if args["is_dropped"] else skipped, keyboard)
    if not (game.was_nudged and (seats := state.seats(context.tx, game))):
        return None
    name = mention(context.tx, say, seats[0].player_id)
    return Content(say("{name}, it’s your turn!", name=name), keyboard)


def _still(context: ViewContext, deal: Deal, position: Board, hinted: int | None = None) -> Media:
    numbers = context.chat.shows_numbers
    draw = partial(draw_board, context.picture(deal), position, numbers=numbers, marked=hinted)
    return Media(f"{deal.picture_hash} {position} {numbers} {hinted}", draw)


def _shuffle(context: ViewContext, deal: Deal) -> Media:
    picture, start = context.picture(deal), read_board(deal.board)
    animate = (
        partial(animate_path, picture, start.goal, deal.path)
        if deal.path
        else partial(animate_flight, picture, start)
    )
    draw = partial(animate, numbers=context.chat.shows_numbers)
    return Media(f"{deal.picture_hash} shuffle", draw, is_animation=True)
