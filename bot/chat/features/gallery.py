"""Handles /pictures, which shows the gallery as a sheet of thumbnails with a button for each."""

from math import ceil

from bot import play
from bot.chat import button_data as data
from bot.chat import buttons
from bot.chat.buttons import Button, button, in_rows
from bot.chat.features import mini_app
from bot.chat.features.words import Words
from bot.chat.messages.content import Content, Media, ShownPhoto, ViewContext
from bot.chat.request import ChatRequest
from bot.pictures.gallery import key_of
from bot.pictures.numbers import NUMBERS
from bot.pictures.sheet import draw_sheet
from bot.play import GameOptions, progress, state
from bot.play.refusals import GameHasMoves, NoPictures, PictureGone
from bot.texts import wording
from bot.texts.markup import dotted, plain
from storage.schema import OwnPicture

# A page of the gallery has PAGE pictures, in rows of ACROSS.
PAGE = 9
ACROSS = 3


def on_pictures(request: ChatRequest, _: Words) -> None:
    if not request.gallery.names():
        raise NoPictures
    request.post("sheet", page=0)


def on_page(request: ChatRequest, press: data.Pictures) -> None:
    """Handle the arrow buttons that turn the gallery to another page."""
    request.post("sheet", page=press.page, in_place=True)


def on_picture(request: ChatRequest, press: data.Picture) -> None:
    """Handle a picture's button in the gallery by starting a game with that picture.

    If a game with moves in it is going, the player is asked first. The button in that offer carries
    the game's id, so that it can't give up any other game.
    """
    names = [*request.own_pictures, *request.gallery.names(), NUMBERS]
    name = next((name for name in names if key_of(name) == press.key), None)
    if name is None:
        raise PictureGone
    say = request.say
    try:
        play.start_instead(request, GameOptions(picture=name), press.replacing)
    except GameHasMoves as going:
        confirmation = data.Picture(press.key, going.game_id)
        request.limit_posts(confirmation)
        accept = button(say("🧩 Play this picture"), confirmation, style="primary")
        text = say("A game is going. Give it up for {title}?", title=wording.title(say, name))
        show_board = buttons.show_board(say, state.running(request))
        request.tell("offer picture", text, [accept], [show_board])
    else:
        if press.replacing:
            chosen = say("Playing {title}.", title=wording.title(say, name))
            request.tell("offer picture", chosen, in_place=True)


def sheet(context: ViewContext) -> Content | None:
    """Show one page of the picture gallery as a grid of thumbnails, with a button for each.

    A group's own pictures come first. A gallery picture shows the best stars that the chat has won.
    """
    say, gallery = context.say, context.gallery
    own = {each.name: each for each in context.tx.all(OwnPicture, chat_id=context.chat.id)}
    # A group's own picture hides a gallery picture of the same name.
    names = list(dict.fromkeys([*own, *gallery.names()]))
    if not names:
        return None
    pages = ceil(len(names) / PAGE)
    page = context.message.args["page"] % pages
    shown = names[page * PAGE : (page + 1) * PAGE]
    choices = [
        button(f"{number} {plain(wording.title(say, name, 8))}", data.Picture(key_of(name)))
        for number, name in enumerate(shown, 1)
    ]
    bottom = _bottom_row(context, page, pages)
    rated = progress.ratings(context.tx, context.chat.id)
    total = progress.total_stars(context, rated)
    caption = dotted(
        say("Choose a picture"),
        f"⭐ {total}" if total else None,
        f"{page + 1}/{pages}" if pages > 1 else None,
    )

    stored = {
        name: context.photo(ShownPhoto(own[name].picture_hash, own[name].poster))
        for name in shown
        if name in own
    }

    def draw() -> bytes:
        squares = [stored[name].load() if name in stored else gallery.load(name) for name in shown]
        found = (None if name in own else rated.get(name) for name in shown)
        return draw_sheet(squares, [(each.stars, each.size) if each else None for each in found])

    stars = "⭐" * rated[NUMBERS].stars if NUMBERS in rated else None
    classic = button(dotted(say("🔢 The classic 15-puzzle"), stars), data.Picture(key_of(NUMBERS)))
    app = mini_app.way_in(context.api, context.chat, say)
    keyboard = [*in_rows(choices, ACROSS), [classic], bottom, app]
    return Content(caption, keyboard, Media("sheet", draw))


def _bottom_row(context: ViewContext, page: int, pages: int) -> list[Button]:
    """Return the gallery's row of buttons that has the page arrows and "Own photo"."""
    row = []
    # The pages wrap round, so with two of them one arrow is enough.
    if pages > 2:
        row.append(button("◀️", data.Pictures((page - 1) % pages)))
    if context.chat.who_uploads != "nobody":
        row.append(buttons.own_photo(context.say))
    if pages > 1:
        row.append(button("▶️", data.Pictures((page + 1) % pages)))
    return row
