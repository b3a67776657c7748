"""/pictures: the gallery as a contact sheet, with a button for each picture."""

from zlib import crc32

from bot import play
from bot.chat import button_data as data
from bot.chat import buttons
from bot.chat.buttons import button, in_rows
from bot.chat.features.arguments import Words
from bot.chat.messages.content import Content, Media, ShownPhoto, ViewContext
from bot.chat.request import ChatRequest
from bot.pictures.numbers import NUMBERS
from bot.pictures.sheet import draw_sheet
from bot.play import GameOptions, state
from bot.play.refusals import GameHasMoves, NoPictures, PictureGone
from bot.texts import wording
from bot.texts.markup import dotted, plain
from storage.schema import OwnPicture

PAGE = 9
ACROSS = 3


def on_pictures(request: ChatRequest, _: Words) -> None:
    if not request.gallery.names():
        raise NoPictures
    request.post("sheet", page=0)


def on_page(request: ChatRequest, press: data.Pictures) -> None:
    request.post("sheet", page=press.page, in_place=True)


def on_picture(request: ChatRequest, press: data.Picture) -> None:
    """A game with moves in it is given up only by a button that names it."""
    names = [*request.own_pictures.values(), *request.gallery.names(), NUMBERS]
    name = next((name for name in names if _key(name) == press.key), None)
    if name is None:
        raise PictureGone
    say = request.say
    try:
        play.start_instead(request, GameOptions(picture=name), press.replacing)
    except GameHasMoves as going:
        request.limit_posts(data.Picture(press.key, going.game_id))
        accept = button(
            say("🧩 Play this picture"), data.Picture(press.key, going.game_id), style="primary"
        )
        text = say("A game is going. Give it up for {title}?", title=wording.title(say, name))
        request.tell(
            "offer picture", text, [accept], [buttons.show_board(say, state.running(request))]
        )
    else:
        if press.replacing:
            chosen = say("Playing {title}.", title=wording.title(say, name))
            request.tell("offer picture", chosen, in_place=True)


def sheet(context: ViewContext) -> Content | None:
    say, gallery = context.say, context.gallery
    own = {each.name: each for each in context.tx.all(OwnPicture, chat_id=context.chat.id)}
    if not (names := list(dict.fromkeys([*own, *gallery.names()]))):
        return None
    pages = -(-len(names) // PAGE)
    page = context.message.args["page"] % pages
    shown = names[page * PAGE : (page + 1) * PAGE]
    choices = [
        button(f"{number} {plain(wording.title(say, name, 8))}", data.Picture(_key(name)))
        for number, name in enumerate(shown, 1)
    ]
    bottom = [buttons.own_photo(say)] * (context.chat.who_uploads != "nobody")
    if pages > 1:
        previous = [button("◀️", data.Pictures((page - 1) % pages))] * (pages > 2)
        bottom = [*previous, *bottom, button("▶️", data.Pictures((page + 1) % pages))]
    caption = dotted(say("Choose a picture"), f"{page + 1}/{pages}" if pages > 1 else None)

    stored = {
        name: context.photo(ShownPhoto(own[name].picture_hash, own[name].poster))
        for name in shown
        if name in own
    }

    def draw() -> bytes:
        return draw_sheet([stored[n].load() if n in stored else gallery.load(n) for n in shown])

    classic = [button(say("🔢 The classic 15-puzzle"), data.Picture(_key(NUMBERS)))]
    keyboard = [row for row in (*in_rows(choices, ACROSS), classic, bottom) if row]
    return Content(caption, keyboard, Media("sheet", draw))


def _key(name: str) -> int:
    """A name may be too long for a button, and a position changes as files come and go."""
    return crc32(name.encode(errors="replace"))
