"""Read-only lookups of the stars that a chat has won, and of the game that it should play next."""

from bot.pictures.numbers import NUMBERS
from bot.play.act import Context
from bot.play.games import sources, state
from bot.play.games.deals import GameOptions
from bot.puzzle.board import SIZES
from storage.schema import Chat, Deal, Game, Level, Rating
from storage.transaction import Transaction

# The next game is a step harder once this many wins in a row, all at one size and level, have
# earned this many stars between them.
WINS_A_STEP = 3
STARS_A_STEP = 6


def ratings(tx: Transaction, chat_id: int) -> dict[str, Rating]:
    """Return a chat's best stars on each picture that it has solved, by the picture's name."""
    return {rating.picture_name: rating for rating in tx.all(Rating, chat_id=chat_id)}


def total_stars(context: Context, rated: dict[str, Rating]) -> int:
    """Add up a chat's `ratings`, leaving out any picture that is no longer in the gallery."""
    return sum(rated[name].stars for name in (NUMBERS, *context.gallery.names()) if name in rated)


def next_after(context: Context, game: Game) -> GameOptions:
    """Return the options of the game that the Next button starts after a win.

    The numbered puzzle is simply dealt again, since its players compare their times. A contest's or
    a challenge's size and level were someone else's choice, so the chat's own take their place.
    """
    tx = context.tx
    deal, chat = tx.get(Deal, game.deal_id), tx.get(Chat, game.chat_id)
    if game.contest_id or deal.is_pasted or state.challenge_of(tx, game):
        size, level = chat.size, chat.level
    elif sources.source_of(deal) == "numbers":
        return GameOptions(NUMBERS, deal.size, deal.level, game.has_roster)
    elif _has_earned_a_step(tx, game, deal):
        size, level = _step_after(deal.size, deal.level)
    else:
        size, level = deal.size, deal.level
    return GameOptions(_next_picture(context, chat, deal), size, level, game.has_roster)


def _next_picture(context: Context, chat: Chat, deal: Deal) -> str | None:
    """Return the name of the gallery picture on which the chat has the fewest stars.

    The deal's own picture is left out, and a tie goes to the first one after it in the gallery. The
    result is None if no other picture can be played.
    """
    gallery, rated = context.gallery, ratings(context.tx, chat.id)
    names = gallery.names()
    if deal.picture_name in names:
        index = names.index(deal.picture_name)
        names = names[index + 1 :] + names[:index]
    working = (name for name in names if not gallery.is_failing(name))
    return min(working, key=lambda name: rated[name].stars if name in rated else 0, default=None)


def _has_earned_a_step(tx: Transaction, game: Game, deal: Deal) -> bool:
    """Tell whether a chat's latest wins are all at a deal's size and level, with enough stars."""
    wins = tx.latest(Game, WINS_A_STEP, chat_id=game.chat_id, status="won", topic=game.topic)
    dealt = [(win, tx.get(Deal, win.deal_id)) for win in wins]
    stars = [
        state.stars_of(win, its) or 1
        for win, its in dealt
        if (its.size, its.level) == (deal.size, deal.level) and not its.is_pasted
    ]
    return len(stars) == WINS_A_STEP and sum(stars) >= STARS_A_STEP


def _step_after(size: int, level: Level) -> tuple[int, Level]:
    """Return the size and level that are one step harder.

    A larger board begins at the middle level, since its easy one would be a step down.
    """
    match level:
        case "easy":
            return size, "classic"
        case "classic":
            return size, "hard"
        case "hard":
            return (size + 1, "classic") if size + 1 in SIZES else (size, level)
