"""Reports the results of challenges, which are played through links that version 1.1.0 made."""

from bot.chat.messages.content import Content, ViewContext
from bot.texts import results, wording
from bot.texts.markup import bold, lines
from storage.schema import Deal, Game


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
