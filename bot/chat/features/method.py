"""Teaches the way to solve any board in the chat, with an animation and a position to try."""

from functools import partial

from markupsafe import Markup

from bot.chat import button_data as data
from bot.chat.buttons import button
from bot.chat.features import mini_app
from bot.chat.messages.content import Content, Media, ViewContext
from bot.chat.request import ChatRequest
from bot.engine import targets
from bot.pictures.animations import animate_replay
from bot.pictures.boards import draw_board
from bot.pictures.numbers import NUMBERS, draw_numbers
from bot.pictures.picture import Picture
from bot.puzzle import lessons
from bot.texts import coaching
from bot.texts.language import N_
from bot.texts.markup import bold, dotted, lines

# Each page explains one lesson, and shows its first position.
PAGES: dict[data.MethodPage, str] = {
    "row": N_(
        "Park the corner tile in the pocket until the end, and solve the rows from the top. Bring"
        " 1 to its place, and then 2: get the gap between the tile and its place, slide the tile"
        " in, and repeat."
    ),
    "last_two": N_(
        "These go in together. Let 3 wait in the corner, and bring 4 just under it. Lead the gap"
        " round to the left of 3. Then slide 3 left, and 4 up."
    ),
    "trap": N_(
        "No turning can mend a row that ends in 4 3. Move 4 two rows down, out of the way. Then"
        " let 3 wait in the corner, bring 4 under it, and turn them in."
    ),
    "columns": N_(
        "Solve these by columns, from the left, with the same trick on its side. Let 9 wait at the"
        " bottom, bring 13 to its right, and turn them in. Slide the last three tiles round until"
        " they fit."
    ),
}


def show(request: ChatRequest, page: data.MethodPage = "row", in_place: bool = False) -> None:
    request.spend("playbacks", 1)
    request.post("method", in_place=in_place, page=page)


def on_page(request: ChatRequest, press: data.Method) -> None:
    """Handle a button that turns to another page of the method.

    If the pressed message has no picture, the page is posted as a new message, since an edit can't
    add one.
    """
    has_picture = bool(request.message and request.message.effective_attachment)
    show(request, press.page, in_place=has_picture)


def page(context: ViewContext) -> Content:
    """Show one page of the method: its position being solved, and what to do there."""
    say, name, names = context.say, context.message.args["page"], list(PAGES)
    at = names.index(name)
    title = bold(Markup("🎓 {}").format(say(coaching.LESSON_TITLES[name])))
    keyboard = [
        [
            button("◀️", data.Method(names[at - 1])),
            button(say("🧩 Try it"), data.TryPosition(name), style="primary"),
            button("▶️", data.Method(names[(at + 1) % len(names)])),
        ],
        mini_app.way_in(context.api, context.chat, say, targets.CourseTarget()),
    ]
    caption = lines(dotted(title, f"{at + 1}/{len(names)}"), say(PAGES[name]))
    return Content(caption, keyboard, _animation(context, name))


def _animation(context: ViewContext, name: data.MethodPage) -> Media | None:
    """Return an animation of the coach's moves on a page's position.

    If the message may not show the animation, the result is a still picture. If Telegram has
    refused the still picture, it is None.
    """
    board = lessons.position(name, 0)
    path = "".join(step.path for step in lessons.steps(lessons.COURSE[name], board))
    picture = Picture(f"{NUMBERS} {board.size}", partial(draw_numbers, board.size))
    moving = Media(f"method {name}", partial(animate_replay, picture, board, path), True)
    still = Media(f"position {name}", partial(draw_board, picture, board))
    if context.was_refused(still.key):
        return None
    return moving if context.may_play(moving) else still
