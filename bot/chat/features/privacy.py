"""Handles /privacy, which says what is stored, and /forgetme, which deletes a player's data."""

from bot import play
from bot.chat import button_data as data
from bot.chat import buttons
from bot.chat.buttons import button
from bot.chat.features import clearings
from bot.chat.features.words import Words
from bot.chat.request import ChatRequest, Toast
from bot.engine.access import Audience
from bot.play import tags
from bot.play.refusals import SomeoneElses
from bot.texts.markup import bold, lines


def audience_of_button(text: str) -> Audience:
    """Return which users may press a button, given the button's callback data.

    Most buttons are only for allowed people, but anyone on record may ask to be forgotten. The two
    answers to /forgetme are for anyone, because a player who has tapped Delete is off the record
    and may well tap again.
    """
    tag = text.partition(":")[0]
    if tag in (data.Forget.__struct_config__.tag, data.Keep.__struct_config__.tag):
        return "anyone"
    return "on_record" if text == str(data.Run("forgetme")) else "allowed"


def on_privacy(request: ChatRequest, _: Words) -> None:
    say = request.say
    text = lines(
        bold(say("🔒 What I store, and for how long")),
        say(
            "• Your Telegram id, first name, moves, scores and lessons, and the groups you play in:"
            " until you delete them."
        ),
        say(
            "• Up to {most} letters of your last name, only if you play with someone who has your"
            " first name: until you delete your data.",
            most=tags.MOST_LETTERS,
        ),
        say.plural(
            "• The square cut from your photo: until {n} day after its last game.",
            "• The square cut from your photo: until {n} days after its last game.",
            play.PHOTO_DAYS,
        ),
        say.plural(
            "• A card that you send, and its messages’ ids: until {n} day after it ends.",
            "• A card that you send, and its messages’ ids: until {n} days after it ends.",
            play.UNFINISHED_DAYS,
        ),
        say("• Your photo as a group’s picture: until it is removed, or you delete your data."),
        say("• A list of my messages that show your photo: for as long as they show it."),
        say.plural(
            "• An unfinished game: until {n} day after its last move.",
            "• An unfinished game: until {n} days after its last move.",
            play.UNFINISHED_DAYS,
        ),
        say.plural(
            "• A chat’s title, games and settings: until {n} day after I’m removed or blocked.",
            "• A chat’s title, games and settings: until {n} days after I’m removed or blocked.",
            play.REMOVED_CHAT_DAYS,
        ),
        say("• Your id, if you are barred: until the bar is lifted, even if you delete your data."),
        say("I keep none of your messages."),
        say(
            "To take a photo of yours out of play, reply to it with {takedown}",
            takedown=request.command("takedown"),
        ),
    )
    request.tell("privacy", text, [button(say("🗑 Delete my data"), data.Run("forgetme"))])


def on_forgetme(request: ChatRequest, _: Words) -> None:
    """Handle /forgetme by asking the player whether to delete their data."""
    say, player = request.say, request.known_player
    request.tell(
        f"forget {player.id}",
        say(
            "Delete your photos, scores, name, cards and private games, in every chat?"
            " This can’t be undone. Results that I have already posted keep your name."
        ),
        [
            button(say("🗑 Delete"), data.Forget(player.telegram_id), style="danger"),
            button(say("Cancel"), data.Keep(player.telegram_id)),
        ],
    )


def on_forget(request: ChatRequest, press: data.Forget) -> Toast:
    """Handle the Delete button of /forgetme by deleting the player's data.

    Their photos are then taken off the bot's messages.
    """
    _check_requester(request, press.user_id)
    clearing = play.forget_player(request, request.message.message_id if request.message else None)
    is_unfinished = play.is_being_forgotten(request)
    if clearing.copy_ids or is_unfinished:
        say = request.say
        clearings.tell(request, clearing, say("Deleting…"), [], stays=True)
    say = request.say_to_player
    if is_unfinished:
        return Toast(say("Deleting…"))
    if clearing.copy_ids:
        text = say("Your scores and name are deleted. Now I’m taking your photos off my messages.")
    else:
        text = say("Done. Your photos, scores and name are deleted.")
    return Toast(text, is_alert=True)


def on_keep(request: ChatRequest, press: data.Keep) -> Toast | None:
    """Handle the Cancel button of /forgetme by telling the player that nothing will be deleted.

    If Delete was tapped first, the player is told that it is too late.
    """
    _check_requester(request, press.user_id)
    say = request.say
    if request.player and not play.is_being_forgotten(request):
        request.tell("answer", say("Cancelled."), [buttons.new_game(say)], in_place=True)
        return None
    # This very tap may have stored the private chat again, after it was deleted.
    if not request.chat.is_group:
        clearings.forget_chat_soon(request, request.chat.id)
    say = request.say_to_player
    return Toast(say("It’s too late to cancel: your scores and name are deleted."), is_alert=True)


def _check_requester(request: ChatRequest, user_id: int) -> None:
    """Refuse a press by anyone but the person who sent /forgetme, whose id is `user_id`."""
    if request.user_id != user_id:
        raise SomeoneElses
