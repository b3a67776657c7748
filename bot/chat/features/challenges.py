"""Lets a player challenge friends to a puzzle that they have solved, and reports the results."""

from bot import play
from bot.chat import button_data as data
from bot.chat.buttons import Button, button, link
from bot.chat.messages.content import Content, ViewContext
from bot.chat.request import ChatRequest
from bot.play import sources, state
from bot.texts import results, wording
from bot.texts.markup import bold, lines
from storage.schema import Deal, Game


def under_board(context: ViewContext, game: Game, deal: Deal) -> list[Button]:
    """Return the Challenge button for a won board, or no button if the game can't be shared.

    The button is a link that shares at once, unless the board shows a photo, which needs a warning
    first.
    """
    say = context.say
    if not state.may_challenge(context, game):
        return []
    if sources.has_photo(deal):
        return [button(say("⚔️ Challenge"), data.Challenge(game.id))]
    return [link(say("⚔️ Challenge"), results.invitation(say, game, context.api.deep_link))]


def on_challenge(request: ChatRequest, game: Game, press: data.Challenge) -> None:
    """Handle the Challenge button under a solved photo puzzle by offering a link to share.

    The link comes with a warning that it shares the photo too.
    """
    say = request.say
    game = play.offer_challenge(request, game.id)
    request.limit_posts(press)
    share = link(say("Share my photo"), results.invitation(say, game, request.api.deep_link))
    request.tell("challenge", results.photo_warning(say), [share])


def outcome(context: ViewContext) -> Content | None:
    """Show the message that tells a player how others did on the challenge that the player shared.

    All attempts are listed in this one message.
    """
    say = context.say
    game = context.tx.find(Game, id=context.message.subject)
    if game is None:
        return None
    compared = results.challengers(context.tx, say, game)
    if compared is None:
        return None
    deal = context.tx.get(Deal, game.deal_id)
    text = lines(bold(say("⚔️ Your challenge was played")), wording.describe(say, deal), compared)
    return Content(text, is_over=True)
