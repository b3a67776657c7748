"""/privacy and /forgetme."""

from dataclasses import replace

from bot import play
from bot.chat import button_data as data
from bot.chat import buttons
from bot.chat.buttons import button
from bot.chat.features.arguments import Words
from bot.chat.request import ChatRequest, Toast
from bot.engine.engine import Audience
from bot.play.refusals import SomeoneElses
from bot.texts.markup import bold, lines


def audience_of_button(text: str) -> Audience:
    """Whoever has tapped Delete is no longer on record, and may well tap it twice."""
    tag = text.partition(":")[0]
    if tag == data.Forget.__struct_config__.tag:
        return "anyone"
    is_ours = tag == data.Keep.__struct_config__.tag or text == str(data.Run("forgetme"))
    return "on_record" if is_ours else "allowed"


def on_privacy(request: ChatRequest, _: Words) -> None:
    say = request.say
    text = lines(
        bold(say("🔒 What I store")),
        say(
            "• Your Telegram id, first name, moves and scores, and the groups you play in:"
            " until you delete them."
        ),
        say.plural(
            "• The square cut from your photo: until {n} day after its last game.",
            "• The square cut from your photo: until {n} days after its last game.",
            play.PHOTO_DAYS,
        ),
        say("• One that you share in a challenge: until its link ends."),
        say("• Your photo as a group’s picture: until it is removed, or you delete your data."),
        say.plural(
            "• An unfinished game: {n} day after its last move.",
            "• An unfinished game: {n} days after its last move.",
            play.UNFINISHED_DAYS,
        ),
        say.plural(
            "• A chat’s games and settings: {n} day after I’m removed or blocked.",
            "• A chat’s games and settings: {n} days after I’m removed or blocked.",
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
    say, player = request.say, request.known_player
    request.tell(
        f"forget {player.id}",
        say(
            "Delete your photos, scores, name and private games, in every chat?"
            " This can’t be undone."
        ),
        [
            button(say("🗑 Delete"), data.Forget(player.telegram_id), style="danger"),
            button(say("Cancel"), data.Keep(player.telegram_id)),
        ],
    )


def on_forget(request: ChatRequest, press: data.Forget | data.Keep) -> Toast:
    _check_asker(request, press.user_id)
    play.forget_player(request)
    say = request.say_to_player
    done = Toast(say("Done. Your photos, scores and name are deleted."), is_alert=True)
    if request.engine.deletions.spend(_question(request)):
        return done  # a second tap
    say = request.say
    if not request.chat.is_group:
        return replace(done, replacement_text=say("Deleted."))
    request.tell("answer", say("Deleted."), in_place=True)
    return done


def on_keep(request: ChatRequest, press: data.Keep) -> Toast | None:
    _check_asker(request, press.user_id)
    if request.engine.deletions.wait_for(_question(request), 1):
        return on_forget(request, press)  # Delete came first, and this tap stored them anew
    say = request.say
    request.tell("answer", say("Cancelled."), [buttons.new_game(say)], in_place=True)
    return None


def _question(request: ChatRequest) -> tuple[int, int | None]:
    return request.chat.telegram_id, request.message.message_id if request.message else None


def _check_asker(request: ChatRequest, user_id: int) -> None:
    # By Telegram's id: a second tap stores the player anew, under another id of ours.
    if request.known_player.telegram_id != user_id:
        raise SomeoneElses
