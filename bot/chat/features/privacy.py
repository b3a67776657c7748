"""/privacy and /forgetme."""

from bot.chat import buttons
from bot.chat.buttons import button
from bot.chat.request import Event, Toast
from bot.play import retention
from bot.play.refusals import SomeoneElses
from bot.texts.markup import bold, lines


def on_privacy(event: Event, _: str) -> None:
    say = event.say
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
    event.tell("privacy", text, [button(say("🗑 Delete my data"), "run", "forgetme")])


def on_forgetme(event: Event, _: str) -> None:
    say, player = event.say, event.known_player
    event.tell(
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


def on_forget(event: Event, user_id: int) -> Toast:
    _check_asker(event, user_id)
    retention.forget_player(event, event.setup.gallery)
    # In private only a toast will do: to send a message we would have to store the chat again.
    if event.chat.is_group:
        say = event.say
        event.tell("forgotten", say("Deleted."), in_place=True)
    say = event.whisper
    return Toast(say("Done. Your photos, scores and name are deleted."), is_alert=True)


def on_keep(event: Event, user_id: int) -> None:
    _check_asker(event, user_id)
    say = event.say
    event.tell("kept", say("Cancelled."), [buttons.new_game(say)], in_place=True)


def _check_asker(event: Event, user_id: int) -> None:
    # By Telegram's id, so that a second tap deletes what its own arrival has stored again.
    if event.known_player.telegram_id != user_id:
        raise SomeoneElses
