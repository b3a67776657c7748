"""The Mini App's replies about a finished game: a review, a link to share and a rematch."""

from collections.abc import Callable
from typing import cast

from bot import play
from bot.play import contest_state, rules, sources, state
from bot.play.act import Act, Context
from bot.play.refusals import MatchRunning, RaceRunning
from bot.puzzle.lessons import LessonName
from bot.puzzle.notation import read_board
from bot.puzzle.review import is_exact
from bot.texts import results
from bot.texts.language import Language
from bot.texts.markup import plain
from bot.web import course
from bot.web.protocol import Review, ShareReply, ShareRequest
from bot.web.view_types import Sharing
from storage.schema import Contest, Deal, Game, Scoreboard


def review(act: Act, game_id: int, say: Language) -> Review:
    """Return the review that compares a finished game's moves with the solver's.

    The solver is asked for any part that has not been worked out yet. The page asks again while the
    review `is_pending`. A contest's solution is withheld for as long as others can still rank.
    """
    stored, game = play.review(act, game_id), state.game_here(act, game_id)
    is_secret = contest_state.is_secret(act, game)
    deal = act.tx.get(Deal, game.deal_id) if is_secret else play.find_solution(act, game_id)
    start = read_board(deal.board)
    is_complete = stored.losses is not None and deal.solution is not None
    return Review(
        start=start.cells,
        own=stored.path,
        solution=None if is_secret else deal.solution,
        is_fewest=deal.is_par_fewest,
        losses=stored.losses,
        is_exact=is_exact(start, stored.path),
        is_pending=not is_secret and not is_complete,
        splits=stored.splits or [],
        lesson=course.link_to(say, cast(LessonName, stored.lesson)) if stored.lesson else None,
    )


def sharing_of(context: Context, game: Game) -> Sharing | None:
    """Return how a won game may be shared, or None if it may not be."""
    if state.may_challenge(context, game):
        return "challenge"
    contest = context.tx.find(Contest, id=game.contest_id)
    return "result" if contest and rules.is_daily(contest) and game.score is not None else None


def share(
    act: Act, game_id: int, request: ShareRequest, say: Language, deep_link: Callable[[str], str]
) -> ShareReply:
    """Return a reply with the address at which a player sends a won game to a friend.

    If that would share a photo, the reply is a warning instead, until the player is sure.
    """
    game = state.game_here(act, game_id)
    deal = act.tx.get(Deal, game.deal_id)
    if game.contest_id and sharing_of(act, game) == "result":
        summary = results.daily_summary(say, game, deal, act.tx.get(Contest, game.contest_id))
        return ShareReply(request.id, url=results.share_url(deep_link("start=daily"), summary))
    if sources.has_photo(deal) and not request.is_sure:
        return ShareReply(request.id, text=plain(results.photo_warning(say)))
    game = play.offer_challenge(act, game_id)
    return ShareReply(request.id, url=results.invitation(say, game, deep_link))


def rematch(act: Act, race_id: int) -> Scoreboard:
    """Start a rematch and return its scoreboard, or that of a race that is already going."""
    try:
        with act.tx.savepoint():
            return play.rematch(act, race_id)
    except (RaceRunning, MatchRunning) as running:
        return act.tx.all(Scoreboard, contest_id=running.race_id)[0]
