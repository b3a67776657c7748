"""/pictures: the gallery as a contact sheet, with a button for each picture."""

from zlib import crc32

from bot.chat import buttons
from bot.chat.buttons import button, in_rows
from bot.chat.features import newgame
from bot.chat.messages.content import Content, Media, ViewContext
from bot.chat.request import ChatRequest
from bot.pictures.sheet import draw_sheet
from bot.play import games
from bot.play.deals import GameOptions
from bot.play.refusals import NoPictures, PictureGone
from bot.texts import wording
from bot.texts.markup import dotted, plain

SHEET = "sheet"
PAGE = 9
ACROSS = 3


def on_pictures(request: ChatRequest, _: str) -> None:
    if not request.engine.gallery.names():
        raise NoPictures
    request.post(SHEET, page=0)


def on_page(request: ChatRequest, page: int) -> None:
    request.post(SHEET, page=page, in_place=True)


def on_picture(request: ChatRequest, key: int, replacing: int) -> None:
    """A game with moves in it is given up only by a button that names it."""
    name = next((name for name in request.engine.gallery.names() if _key(name) == key), None)
    if name is None:
        raise PictureGone
    game = games.check_may_replace(request, GameOptions())
    if game and game.revision and game.id != replacing:
        say = request.say
        play = button(say("🧩 Play this picture"), "picture", key, game.id, style="primary")
        text = say("A game is going. Give it up for {title}?", title=wording.title(say, name))
        request.tell("offer picture", text, [play], [buttons.show_board(say)])
    else:
        newgame.start(request, GameOptions(picture=name))


def sheet(context: ViewContext) -> Content | None:
    say, gallery = context.say, context.engine.gallery
    if not (names := gallery.names()):
        return None
    pages = -(-len(names) // PAGE)
    page = context.message.args["page"] % pages
    shown = names[page * PAGE : (page + 1) * PAGE]
    choices = [
        button(f"{number} {plain(wording.title(say, name, 8))}", "picture", _key(name), 0)
        for number, name in enumerate(shown, 1)
    ]
    bottom = [button(say("📷 Own photo"), "ask_photo")] * (context.chat.who_uploads != "nobody")
    if pages > 1:
        previous = button("◀️", "pictures", (page - 1) % pages)
        bottom = [previous, *bottom, button("▶️", "pictures", (page + 1) % pages)]
    caption = dotted(say("Choose a picture"), f"{page + 1}/{pages}" if pages > 1 else None)

    def draw() -> bytes:
        return draw_sheet([square for name in shown if (square := gallery.load(name))])

    keyboard = [row for row in (*in_rows(choices, ACROSS), bottom) if row]
    return Content(caption, keyboard, Media(SHEET, draw))


def _key(name: str) -> int:
    """A name may be too long for a button, and a position changes as files come and go."""
    return crc32(name.encode(errors="replace"))
