"""Handles /send and the buttons by which a player sends a card, lists theirs or withdraws them."""

from markupsafe import Markup

from bot import play
from bot.chat import button_data as data
from bot.chat import buttons
from bot.chat.buttons import Button, button, pick_chat
from bot.chat.features.arguments import game_options
from bot.chat.features.words import Words
from bot.chat.messages.content import Content, ViewContext
from bot.chat.request import ChatRequest, Toast
from bot.pictures.numbers import NUMBERS
from bot.play import GameOptions, card_state, sources
from bot.play.refusals import NeedsPrivateChat
from bot.texts import cards as card_texts
from bot.texts import results, wording
from bot.texts.markup import bold, dotted, lines, name_of, plain
from storage import outbox
from storage.schema import Card, Contest, Deal, Game

# An inline query of this mark and a game's id, such as "#12", asks for a card of that game.
GAME_MARK = "#"


def on_send(request: ChatRequest, words: Words) -> None:
    """Handle /send by making the card that its words describe, or else by offering each kind."""
    if words.get("card") == "together":
        _offer_together(request, game_options(words))
    elif words.get("card") == "daily":
        _post(request, play.draft_daily(request))
    elif words:
        _post(request, play.draft_card(request, "race", game_options(words)))
    else:
        _offer_kinds(request)


def on_kind(request: ChatRequest, press: data.SendCard) -> None:
    """Handle a button that asks for one kind of card, or for the list of those that were sent."""
    say = request.say
    if request.chat.is_group:
        raise NeedsPrivateChat
    request.limit_posts(press)
    if press.kind == "surprise":
        request.tell("surprise", say("🎁 Send me a photo, and then tap 🎁 under its board."))
    elif press.kind == "list":
        request.post("card_list", request.known_player.id)
    else:
        on_send(request, {"card": press.kind})


def follow_link(request: ChatRequest, link: str) -> None:
    """Answer a card's link with the player's board. A Together card has none until it is sent."""
    say = request.say
    if card_state.find(request, link).kind == "together":
        _ask_for_chat(request, link)
        return
    own = play.follow_card(request, link)
    found = own or play.follow_link(request, link)
    if isinstance(found, Game):
        request.show_board(found)
    if own:
        request.tell("own card", say("That card is yours, and this is your result."))


def _offer_kinds(request: ChatRequest) -> None:
    say, api = request.say, request.api
    race, together, daily = say("🏁 Race"), say("🤝 Together"), say("📅 Daily")
    surprise = button(say("🎁 Surprise"), data.SendCard("surprise"))
    if api.has_inline_mode():
        how = say("Choose below, or type <code>@{bot}</code> in any chat.", bot=api.username)
        words = {kind: wording.synonyms(say, each)[0] for kind, each in wording.CARD_WORDS.items()}
        rows = [
            [pick_chat(race, words["race"], "primary"), pick_chat(together, words["together"])],
            [surprise, pick_chat(daily, words["daily"])],
        ]
    else:
        how = say("Choose below, and I’ll make a card for you to forward.")
        first = button(race, data.SendCard("race"), "primary")
        rows = [[first], [surprise, button(daily, data.SendCard("daily"))]]
    text = lines(
        bold(say("📨 Send a puzzle to anyone")),
        how,
        "",
        say("🏁 Race: each gets the same board"),
        say("🤝 Together: you share one board") if api.has_inline_mode() else None,
        say("🎁 Surprise: your photo, hidden until it’s solved"),
    )
    request.tell("send", text, *rows, [button(say("📋 Cards I’ve sent"), data.SendCard("list"))])


def _offer_together(request: ChatRequest, options: GameOptions) -> None:
    """Draft a Together card and offer to send it. Without APP_URL, it is the numbered puzzle."""
    if not request.api.app_url:
        options = GameOptions(NUMBERS, options.size, options.level)
    _ask_for_chat(request, play.draft_card(request, "together", options).link)


def _ask_for_chat(request: ChatRequest, link: str) -> None:
    """Offer to choose the chat for a Together card, which only inline mode can send."""
    say, api = request.say, request.api
    if api.has_inline_mode():
        choose = pick_chat(say("📨 Send to a chat"), link, "primary")
        request.tell("send", say("Your card is ready."), [choose])
    else:
        add = buttons.link(say("👥 Add to group"), api.deep_link("startgroup=hello"))
        request.tell("send", say("I can share a board only in a group that I’m in."), [add])


def _post(request: ChatRequest, card: Card) -> None:
    """Post a card in the sender's own chat, to be forwarded or sent on from there."""
    say = request.say
    request.spend("cards", 1)
    card = play.open_card(request, card.link)
    outbox.add_copy(request.tx, request.chat.id, request.topic, card.id, request.now)
    if not request.api.has_inline_mode():
        request.tell("forward", say("👆 Forward this card to anyone."))


def under_board(context: ViewContext, game: Game, deal: Deal) -> list[Button]:
    """Return the button that sends a won game as a card, or no button if it can't be sent.

    The button opens Telegram's list of chats at once, unless inline mode is off or the player must
    first be warned about sending a photo.
    """
    say = context.say
    if (kind := card_state.sending_of(context, game)) is None:
        return []
    label = Markup("📨 {}").format(card_texts.sending_label(say, kind))
    if context.api.has_inline_mode() and (kind == "answer" or not sources.has_photo(deal)):
        return [pick_chat(label, f"{GAME_MARK}{game.id}")]
    return [button(label, data.SendGame(game.id))]


def on_send_game(request: ChatRequest, press: data.SendGame) -> None:
    """Handle the button that sends a game as a card. If that would send a photo, ask first."""
    say = request.say
    request.limit_posts(press)
    if play.needs_preparing(request, press.game_id):
        agree = button(say("🎁 Send my photo"), data.SendPhoto(press.game_id), "primary")
        request.tell("send photo", card_texts.photo_warning(say), [agree])
    else:
        _post(request, play.draft_after(request, press.game_id))


def on_send_photo(request: ChatRequest, press: data.SendPhoto) -> None:
    request.limit_posts(press)
    _post(request, play.prepare_surprise(request, press.game_id))


def card_list(context: ViewContext) -> Content:
    """Show a player the cards that they have sent, each with a button that withdraws it."""
    say = context.say
    rows = [
        [button(f"🗑 {plain(card_texts.entry(context, say, card))}", data.Withdraw(card.id))]
        for card in card_state.sent_by(context, context.message.subject)
    ]
    text = lines(
        bold(say("📋 Cards I’ve sent")),
        say("Tap one to withdraw it.") if rows else None,
        say("I may not hear of a card until someone opens it. Withdrawing all covers those too."),
    )
    return Content(text, [*rows, [button(say("Withdraw all"), data.Withdraw(0), "danger")]])


def on_withdraw(request: ChatRequest, press: data.Withdraw) -> Toast:
    """Handle a button that withdraws a card, or all of them. The first tap only warns."""
    say = request.say_to_player
    if request.chat.is_group:
        raise NeedsPrivateChat
    if not request.is_second_tap(press):
        warning = lines(card_texts.withdrawal_warning(say), say("If you mean to, tap again."))
        return Toast(warning, is_alert=True)
    if press.card_id:
        play.withdraw_card(request, press.card_id)
    else:
        play.withdraw_cards(request)
    request.post("card_list", request.known_player.id, in_place=True)
    return Toast(say("Withdrawn."))


def finisher(context: ViewContext) -> Content | None:
    """Tell a card's sender who was the first to solve it."""
    tx, say = context.tx, context.say
    card = tx.find(Card, id=context.message.subject)
    game = tx.find(Game, id=context.message.args["game"])
    if card is None or game is None or (contest := tx.find(Contest, id=game.contest_id)) is None:
        return None
    text = lines(
        bold(say("🎉 {name} solved your card", name=name_of(tx, say, game.starter_id))),
        card_texts.entry(context, say, card),
        dotted(*results.in_table(say, game, contest)),
    )
    return Content(text, [[buttons.send_puzzle(say)]])
