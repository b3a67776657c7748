"""Sharing a won board as a challenge, and hearing what came of it."""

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
    say = context.say
    if not state.may_challenge(context, game):
        return []
    if sources.has_photo(deal):
        return [button(say("⚔️ Challenge"), data.Challenge(game.id))]
    return [link(say("⚔️ Challenge"), results.invitation(say, game, context.api.deep_link))]


def on_challenge(request: ChatRequest, game: Game, press: data.Challenge) -> None:
    say, game = request.say, play.offer_challenge(request, game.id)
    request.limit_posts(press)
    share = link(say("Share my photo"), results.invitation(say, game, request.api.deep_link))
    request.tell("challenge", results.photo_warning(say), [share])


def outcome(context: ViewContext) -> Content | None:
    """One message for each challenge, however many take it."""
    say, game = context.say, context.tx.find(Game, id=context.message.subject)
    if not (game and (compared := results.challengers(context.tx, say, game))):
        return None
    deal = context.tx.get(Deal, game.deal_id)
    text = lines(bold(say("⚔️ Your challenge was played")), wording.describe(say, deal), compared)
    return Content(text, is_over=True)
