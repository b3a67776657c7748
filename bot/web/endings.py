"""What a page may ask of a game that has ended: its review, and a challenge on it."""

from collections.abc import Callable

from bot import play
from bot.play import contest_state, sources, state
from bot.play.act import Act
from bot.puzzle.notation import read_board
from bot.puzzle.review import is_exact
from bot.texts import results
from bot.texts.language import Language
from bot.texts.markup import plain
from bot.web.views import Json
from storage.schema import Deal


def review(act: Act, game_id: int) -> Json:
    """The page asks again while it `is_pending`."""
    review, game = play.review(act, game_id), state.game_here(act, game_id)
    is_secret = contest_state.is_secret(act, game)
    deal = act.tx.get(Deal, game.deal_id) if is_secret else play.find_solution(act, game_id)
    start = read_board(deal.board)
    return {
        "review": {
            "start": start.cells,
            "own": review.path,
            "solution": None if is_secret else deal.solution,
            "is_fewest": deal.is_par_fewest,
            "losses": review.losses,
            "is_exact": is_exact(start, review.path),
            "is_pending": not is_secret and None in (review.losses, deal.solution),
        }
    }


def challenge(
    act: Act, game_id: int, is_sure: bool, say: Language, deep_link: Callable[[str], str]
) -> Json:
    if sources.has_photo(act.tx.get(Deal, state.game_here(act, game_id).deal_id)) and not is_sure:
        return {"text": plain(results.photo_warning(say))}
    return {"url": results.invitation(say, play.offer_challenge(act, game_id), deep_link)}
