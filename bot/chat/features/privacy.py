"""/privacy and /forgetme."""

from bot.chat import buttons
from bot.chat.buttons import button
from bot.chat.request import ChatRequest, Toast
from bot.play import retention
from bot.play.refusals import SomeoneElses
from bot.texts.markup import bold, lines


def on_privacy(request: ChatRequest, _: str) -> None:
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
            retention.PHOTO_DAYS,
        ),
        say.plural(
            "• An unfinished game: {n} day after its last move.",
            "• An unfinished game: {n} days after its last move.",
            retention.UNFINISHED_DAYS,
        ),
        say.plural(
            "• A chat’s games and settings: {n} day after I’m removed or blocked.",
            "• A chat’s games and settings: {n} days after I’m removed or blocked.",
            retention.REMOVED_CHAT_DAYS,
        ),
        say("I keep none of your messages."),
    )
    request.tell("privacy", text, [button(say("🗑 Delete my data"), "run", "forgetme")])


def on_forgetme(request: ChatRequest, _: str) -> None:
    say, player = request.say, request.known_player
    request.tell(
        f"forget {player.id}",
        say(
            "Delete your photos, scores, name and private games, in every chat?"
            " This can’t be undone."
        ),
        [
            button(say("🗑 Delete"), "forget", player.telegram_id, style="danger"),
            button(say("Cancel"), "keep", player.telegram_id),
        ],
    )


def on_forget(request: ChatRequest, user_id: int) -> Toast:
    _check_asker(request, user_id)
    retention.forget_player(request, request.engine.gallery)
    # In private only a toast will do: to send a message we would have to store the chat again.
    if request.chat.is_group:
        say = request.say
        request.tell("forgotten", say("Deleted."), in_place=True)
    say = request.say_to_player
    return Toast(say("Done. Your photos, scores and name are deleted."), is_alert=True)


def on_keep(request: ChatRequest, user_id: int) -> None:
    _check_asker(request, user_id)
    say = request.say
    request.tell("kept", say("Cancelled."), [buttons.new_game(say)], in_place=True)


def _check_asker(request: ChatRequest, user_id: int) -> None:
    # By Telegram's id, so that a second tap deletes what its own arrival has stored again.
    if request.known_player.telegram_id != user_id:
        raise SomeoneElses
