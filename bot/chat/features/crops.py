"""Offers other crops of a wide or tall photo, when the square crop leaves much of it out."""

from bot import play
from bot.chat import button_data as data
from bot.chat.buttons import choice
from bot.chat.messages.content import Content, ViewContext
from bot.chat.request import ChatRequest
from bot.pictures.intake import Crop
from storage.schema import Upload


def offer(context: ViewContext) -> Content | None:
    """Say that a photo was cut, with a button for each part of it that can be played instead."""
    say = context.say
    if (upload := context.tx.find(Upload, id=context.message.args["upload"])) is None:
        return None
    labels: dict[Crop, str] = {
        "start": say("Top") if upload.is_tall else say("Left"),
        "middle": say("Middle"),
        "end": say("Bottom") if upload.is_tall else say("Right"),
        "whole": say("Whole"),
    }
    parts = [
        choice(label, crop == upload.crop, data.ChooseCrop(upload.id, crop))
        for crop, label in labels.items()
    ]
    text = say("✂️ Much of this photo is cut off. Choose a part before your first move:")
    return Content(text, [parts], is_over=True)


def on_choice(request: ChatRequest, press: data.ChooseCrop) -> None:
    play.choose_crop(request, press.upload_id, press.crop)
