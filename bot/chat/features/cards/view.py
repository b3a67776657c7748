"""Builds what a card shows, both when it is sent and when a copy is brought up to date.

The bot can't edit a copy that it doesn't know of, such as a forwarded one. So a new card says
nothing that could later become false.
"""

from dataclasses import replace
from functools import partial

from markupsafe import Markup

from bot.chat import button_data as data
from bot.chat.botapi.client import SEND_LINK, Api
from bot.chat.buttons import Button, Keyboard, link, pick_chat
from bot.chat.features import mini_app
from bot.chat.features.board import inline
from bot.chat.features.board.keyboard import BoardKeyboard
from bot.chat.messages.content import AS_SENT, Content, Media, ViewContext, public_media
from bot.engine import card_art
from bot.pictures.covers import draw_empty_tray
from bot.pictures.encode import pad_jpeg
from bot.pictures.numbers import NUMBERS
from bot.play import calendar, card_state, contest_state, records
from bot.play.act import Context
from bot.texts import cards as card_texts
from bot.texts import results, wording
from bot.texts.language import Language
from bot.texts.markup import bold, dotted, lines, name_of
from storage import listings
from storage.schema import Card, Contest, Deal, Game

MOST_LEADERS = 3


def fresh(context: Context, api: Api, say: Language, card: Card, sender: str | None) -> Content:
    """Return a card's content as it is first sent. Without APP_URL, it has no picture."""
    if card.kind == "together":
        return _together(context, api, say, card, sender)
    media = public_media(context, api, cover_of(context, card))
    return Content(_caption(context, say, card, sender), _keyboard(api, say, card), media)


def copy(context: ViewContext) -> Content | None:
    """Show one copy of a stored card: an inline message, or one that is posted for forwarding."""
    tx, say, message = context.tx, context.say, context.message
    if (card := tx.find(Card, id=message.subject)) is None:
        return None
    if card.is_withdrawn:
        text, keyboard = say("This card has been withdrawn."), [[_make_own(context.api, say)]]
        return Content(text, keyboard, _media(context, card_art.EmptyTray()), is_over=True)
    time_left = _closes_at(context, card) - context.now
    is_open = time_left > 0
    sender = card_texts.sender_of(tx, say, card)
    text = lines(_caption(context, say, card, sender, is_open), *_leaders(context, card))
    keyboard = _keyboard(context.api, say, card)[0 if is_open else 1 :]
    if message.inline_id:
        media = AS_SENT if inline.has_picture(context) else None
    else:
        # A message that has been sent keeps its picture, since a surprise's photo may have been
        # deleted by now.
        media = AS_SENT if message.is_sent else _media(context, cover_of(context, card))
        if is_open and context.api.has_inline_mode():
            send, (play,) = pick_chat(say("📨 Send to a chat"), card.link, "primary"), keyboard[0]
            keyboard = [[send], [replace(play, style=None)], *keyboard[1:]]
    return Content(text, keyboard, media, lasts=time_left if is_open else None, is_over=True)


def cover_of(context: Context, card: Card) -> card_art.Art:
    """Describe a card's cover picture, which never shows the card's real starting board."""
    if card.kind == "surprise":
        return card_art.Surprise(card.id)
    name = _picture_name(context, card)
    if card.kind == "daily" or name is None:
        return card_art.Mystery()
    return card_art.Scramble(name, card.size, is_shared=card.kind == "together")


def describe(context: Context, say: Language, card: Card) -> Markup:
    """Return the line that names a card's puzzle, as in "Reef · 4×4 · hard"."""
    if card.kind == "daily":
        return say(
            "🧩 Daily puzzle, {day}", day=wording.day_name(say, card_state.day_of(context, card))
        )
    name = _picture_name(context, card)
    title = wording.title(say, name) if name and card.kind != "surprise" else None
    return dotted(title, wording.grid(card.size), wording.level_name(say, card.level))


def _picture_name(context: Context, card: Card) -> str | None:
    """Return the name of a card's picture, or None if the gallery doesn't have that picture."""
    deal = card_state.deal_of(context.tx, card)
    name = deal.picture_name if deal else card.picture_name
    return name if name is None or name == NUMBERS else context.gallery.finder()(name)


def _media(context: ViewContext, art: card_art.Art) -> Media | None:
    """Return a copy's picture, as an address for an inline message or else as a file to upload."""
    if context.message.inline_id:
        return inline.media(context, art)
    draw = partial(card_art.draw, art, context.gallery, context.database)
    return Media(repr(art), lambda: pad_jpeg(draw() or draw_empty_tray()))


def _closes_at(context: Context, card: Card) -> int:
    """Return the time from which nobody can begin a card's puzzle."""
    scoreboard = card_state.scoreboard_of(context.tx, card)
    return context.tx.get(Contest, scoreboard.contest_id).ends_at if scoreboard else 0


def _caption(
    context: Context, say: Language, card: Card, sender: str | None, is_open: bool = True
) -> Markup:
    """Return the lines that say what a card is, who sent it, and what there is to do."""
    heading, puzzle = bold(card_texts.heading(say, card, sender)), describe(context, say, card)
    if card.kind == "daily":
        result = _daily_result(context, say, card) or say("One board for everyone")
        return lines(heading, puzzle, result, None if is_open else say("Finished"))
    last_day = calendar.day_of(card_state.ends_at(card), context.zone)
    return lines(
        heading,
        puzzle,
        say("Solve it to see the photo.") if card.kind == "surprise" and is_open else None,
        card_texts.aim(context.tx, say, card) or say("Fewest moves wins"),
        say("Open until {day}", day=wording.day_name(say, last_day))
        if is_open
        else say("Finished"),
    )


def _daily_result(context: Context, say: Language, card: Card) -> Markup | None:
    """Return the result and the streak that a daily's card carries, or None if it carries none."""
    win = context.tx.find(Game, id=card.win_id)
    if win is None or win.starter_id is None:
        return None
    solved = records.solved_days(context.tx, win.starter_id)
    streak = records.streak(solved, card_state.day_of(context, card))
    stars = wording.star_row(win, context.tx.get(Deal, win.deal_id))
    result = dotted(wording.moves(say, win.moves), results.time_of(say, win), stars)
    return lines(result, wording.streak_line(say, streak) if streak else None)


def _leaders(context: ViewContext, card: Card) -> list[Markup | str]:
    """Return the lines that name a card's best solvers and count all its solvers.

    There are no lines if nobody has solved the card, or if the only win is the one that the card
    was sent with.
    """
    tx, say = context.tx, context.say
    if (scoreboard := card_state.scoreboard_of(tx, card)) is None:
        return []
    contest, table = tx.get(Contest, scoreboard.contest_id), contest_state.table_of(tx, scoreboard)
    best = listings.page(tx, table, 0, MOST_LEADERS)
    if all(line.game_id == card.win_id for _, line in best):
        return []
    rows = [
        dotted(
            Markup("{} {}").format(wording.rank_mark(place), name_of(tx, say, line.player_id, 12)),
            *results.in_table(say, tx.get(Game, line.game_id), contest),
        )
        for place, line in best
    ]
    return ["", *rows, say("Solved by: {count}", count=listings.count(tx, table, listings.RANKED))]


def _keyboard(api: Api, say: Language, card: Card) -> Keyboard:
    """Return a card's buttons. All are links, so that they survive forwarding."""
    return [[link(say("▶️ Play"), api.play_link(card.link), "primary")], [_make_own(api, say)]]


def _make_own(api: Api, say: Language) -> Button:
    return link(say("🧩 Make your own"), api.deep_link(f"start={SEND_LINK}"))


def _together(context: Context, api: Api, say: Language, card: Card, sender: str | None) -> Content:
    """Return the content of a Together card on which nobody has pressed a button yet.

    The card has no game until then, so its buttons carry the card's link in place of a game's id.
    """
    assert card.picture_name is not None
    board = card_state.first_board(card)
    media = public_media(context, api, card_art.FirstBoard(card.picture_name, str(board)))
    game = Game(
        chat_id=0, topic=0, deal_id=0, starter_id=None, board=str(board), created_at=0, touched_at=0
    )
    keyboard = BoardKeyboard(
        say,
        game,
        board,
        hinted=None,
        app=mini_app.by_press(api, mini_app.label_under(say, board.size), game),
        is_shared=True,
        has_hints=True,
        is_coached=False,
        shows_numbers=True,
        is_inline=True,
        has_picture=media is not None,
    ).keyboard(None)
    text = lines(
        bold(card_texts.heading(say, card, sender)),
        dotted(say("Tap a blue button"), inline.start_another(api, say)),
    )
    rows = [
        [replace(key, data=data.on_card(card.link, key.data)) for key in row] for row in keyboard
    ]
    return Content(text, rows, media)
