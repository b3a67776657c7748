"""/takedown: an admin or its poster has a photo taken out of everything that shows it."""

from bot import play
from bot.chat import button_data as data
from bot.chat.buttons import button
from bot.chat.features import photos
from bot.chat.features.arguments import Words
from bot.chat.request import ChatRequest, Toast
from bot.play.refusals import NoPhoto
from bot.texts import wording
from storage.schema import OutboxMessage


def on_takedown(request: ChatRequest, _: Words) -> None:
    say, replied = request.say, request.message and request.message.reply_to_message
    if source := photos.attached(request):
        play.receive_takedown(request, photos.sent_file(request, source))
    elif replied and photos.is_ours(replied) and (replied.photo or replied.animation):
        rows = request.tx.all(OutboxMessage, chat_id=request.chat.id, telegram_id=replied.id)
        # A sheet shows several.
        if not (shown := [row.photo for row in rows if row.photo and row.kind != "sheet"]):
            raise NoPhoto
        play.take_down(request, shown[0])
        confirm_takedown(request)
    else:
        # Ask first: a basic group hides what a command replies to, so it may be another.
        deal = play.photo_to_take_down(request)
        when = wording.when(say, deal.photo_used_at or 0, request.zone_in(request.chat))
        request.tell(
            "takedown",
            say("Take down the photo that was dealt {when}? This can’t be undone.", when=when),
            [button(say("🗑 Take the photo down"), data.TakeDown(deal.id, is_sure=1), "danger")],
        )


def on_press(request: ChatRequest, press: data.TakeDown) -> Toast | None:
    say, deal = request.say_to_player, play.check_may_take_down(request, press.deal_id)
    if not (press.is_sure or request.is_second_tap(press)):
        return Toast(say("This takes the photo down for good. If you mean to, tap again."), True)
    play.take_down(request, deal.picture_hash)
    confirm_takedown(request, in_place=bool(press.is_sure))
    return None


def confirm_takedown(request: ChatRequest, in_place: bool = False) -> None:
    say = request.say
    text = say("The photo is taken down. Games on it go on with another picture.")
    request.tell("takedown", text, in_place=in_place)
