"""What the board's message shows, from the shuffle to the win, and the messages that go with it."""

from functools import partial

from markupsafe import Markup

from bot.chat import buttons
from bot.chat.buttons import Button, Keyboard, button
from bot.chat.features.board import captions
from bot.chat.features.board.keyboard import Keys
from bot.chat.messages.content import Content, Media, Scene
from bot.pictures.animations import ANIMATION_MS, animate_flight, animate_path
from bot.pictures.boards import draw_board, draw_whole
from bot.play import credit, games, queue, scores
from bot.puzzle.board import Board
from bot.puzzle.notation import read_board
from bot.texts import wording
from bot.texts.markup import bold, dotted, lines, name_of, plain
from storage.schema import Contest, Deal, Game, Player

GOAL = "goal"
REPLAY = "replay"


def board(scene: Scene) -> Content | None:
    game = scene.tx.find(Game, id=scene.message.subject)
    if game is None or game.status == "stopped":
        return None
    deal = scene.tx.get(Deal, game.deal_id)
    if game.status == "won":
        return Content(
            captions.won(scene, game, deal), _after_win(scene, game, deal), whole(scene, deal)
        )
    return (_given_up if game.status == "given_up" else _playing)(scene, game, deal)


def _playing(scene: Scene, game: Game, deal: Deal) -> Content:
    position = read_board(game.board)
    line = queue.seats(scene.tx, game) if scene.chat.is_group else []
    hinted = position.tile_for(game.plan[0]) if game.shows_hint and game.plan else None
    panel = game.panel if scene.now < game.panel_until else None
    caption = captions.playing(scene, game, deal, position, line)
    keyboard = Keys(scene.say, game, position, hinted).keyboard(panel)
    if game.shows_shuffle and scene.may_animate:
        on_shown = partial(games.note_shuffle_shown, game_id=game.id)
        return Content(caption, keyboard, _shuffle(scene, deal), ANIMATION_MS, on_shown)
    lasts = game.panel_until - scene.now if panel else None
    holder_id = line[0].player_id if line else None
    on_shown = partial(games.note_shown, drawn=game, holder_id=holder_id)
    return Content(caption, keyboard, _still(scene, deal, position, hinted), lasts, on_shown)


def _given_up(scene: Scene, game: Game, deal: Deal) -> Content:
    say, position = scene.say, read_board(game.board)
    keyboard = [[_play_again(scene, game)]]
    if game.plan is None:
        return Content(say("🏳 Working out the solution…"), keyboard, _still(scene, deal, position))
    caption = say("🏳 The way home from here: {moves}", moves=wording.moves(say, len(game.plan)))
    media = _moving(scene, deal, position, game.plan) if scene.may_animate else whole(scene, deal)
    return Content(caption, keyboard, media)


def _after_win(scene: Scene, game: Game, deal: Deal) -> Keyboard:
    say, again = scene.say, _play_again(scene, game)
    if game.contest_id is None:
        return [[again, button(say("🎞 Replay"), "game", game.id, "replay")]]
    contest = scene.tx.get(Contest, game.contest_id)
    row = [again, button(say("🔄 Practise"), "game", game.id, "practise")]
    if contest.day is None or game.score is None:
        return [row]
    result = dotted(
        say("🧩 Daily puzzle, {day}", day=captions.day_name(say, contest.day)),
        wording.moves(say, game.moves),
        say.duration(scores.time_taken(game)),
        captions.star_row(game, deal),
    )
    shared = plain(lines(result, scene.setup.link("start=daily")))
    return [[Button(plain(say("📋 Copy my result to share")), copy_text=shared)], row]


def _play_again(scene: Scene, game: Game) -> Button:
    say = scene.say
    return button(say("🧩 Play again"), "game", game.id, "again", style="primary")


def goal(scene: Scene) -> Content | None:
    say, deal = scene.say, scene.tx.find(Deal, id=scene.message.subject)
    if deal is None:
        return None
    caption = dotted(bold(say("The goal")), wording.title(say, deal.picture_name, 40))
    return Content(caption, [[buttons.show_board(say)]], whole(scene, deal))


def replay(scene: Scene) -> Content | None:
    say, game = scene.say, scene.tx.find(Game, id=scene.message.subject)
    if game is None or not scene.may_animate:
        return None
    deal = scene.tx.get(Deal, game.deal_id)
    path = "".join(slide.path for slide in credit.counted_slides(scene.tx, game))
    caption = dotted(bold(say("🎞 Replay")), wording.moves(say, game.moves))
    media = _moving(scene, deal, read_board(deal.board), path)
    return Content(caption, [[_play_again(scene, game)]], media)


def nudge(scene: Scene) -> Content | None:
    say, game = scene.say, scene.tx.find(Game, id=scene.message.subject)
    line = queue.seats(scene.tx, game) if game and game.was_nudged else []
    if not line:
        return None
    player = scene.tx.get(Player, line[0].player_id)
    mention = Markup('<a href="tg://user?id={}">{}</a>').format(
        player.telegram_id, name_of(scene.tx, say, player.id)
    )
    return Content(say("{name}, it’s your turn!", name=mention), [[buttons.show_board(say)]])


def whole(scene: Scene, deal: Deal) -> Media:
    return Media(deal.picture_hash, partial(draw_whole, scene.picture(deal)))


def _still(scene: Scene, deal: Deal, position: Board, hinted: int | None = None) -> Media:
    numbers = scene.chat.shows_numbers
    draw = partial(draw_board, scene.picture(deal), position, numbers=numbers, marked=hinted)
    return Media(f"{deal.picture_hash} {position} {numbers} {hinted}", draw)


def _shuffle(scene: Scene, deal: Deal) -> Media:
    if deal.path is not None:
        return _moving(scene, deal, Board.solved(deal.size), deal.path)
    start, numbers = read_board(deal.board), scene.chat.shows_numbers
    fly = partial(animate_flight, scene.picture(deal), start, numbers=numbers)
    return Media(f"{deal.picture_hash} flight", fly, is_animation=True)


def _moving(scene: Scene, deal: Deal, start: Board, path: str) -> Media:
    animate = partial(
        animate_path, scene.picture(deal), start, path, numbers=scene.chat.shows_numbers
    )
    return Media(f"{deal.picture_hash} from {start}", animate, is_animation=True)
