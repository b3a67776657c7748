"""The parts of a board's message that differ on a Together card, which is an inline message.

An inline message can't be given an uploaded file or an animation, and the bot can't post other
messages in its chat.
"""

from markupsafe import Markup

from bot.chat.botapi.client import SEND_LINK, Api
from bot.chat.messages.content import AS_SENT, Media, ViewContext, public_media
from bot.engine import card_art
from bot.texts.language import Language


def media(context: ViewContext, art: card_art.Art) -> Media | None:
    """Return an inline message's picture, or None if the message is a text.

    If Telegram can't fetch the new picture, the message keeps its old one, so that its buttons can
    still be updated.
    """
    if not has_picture(context):
        return None
    shown = public_media(context, context.api, art)
    return shown if shown and not context.was_refused(shown.key) else AS_SENT


def has_picture(context: ViewContext) -> bool:
    """Tell whether an inline message has a picture, or is a text.

    It has a picture if it was sent while APP_URL was set. We assume that the setting has not
    changed since. If Telegram refuses an edit because that guess was wrong, "is_other_form" is set
    in the message's args, which reverses the guess.
    """
    return bool(context.api.app_url) != bool(context.message.args.get("is_other_form"))


def start_another(api: Api, say: Language) -> Markup:
    """Return the "Make your own" link for a caption.

    The link is in the caption because forwarding a board drops its buttons.
    """
    return Markup('<a href="{}">{}</a>').format(
        api.deep_link(f"start={SEND_LINK}"), say("🧩 Make your own")
    )
