"""Handles /race and /daily, and the buttons and questions that end a race or repeat it."""

from dataclasses import replace

from bot import play
from bot.chat import button_data as data
from bot.chat import buttons
from bot.chat.features import daily_post, matches, photos, questions, scoreboards
from bot.chat.features.arguments import game_options
from bot.chat.features.words import Words
from bot.chat.messages.content import Content, ViewContext
from bot.chat.request import BadArguments, ChatRequest, Toast
from bot.play import race_state
from bot.texts import wording
from bot.texts.markup import bold, lines
from storage.schema import Contest, Deal, Question


def on_race(request: ChatRequest, words: Words) -> None:
    """Handle /race by starting a race, or by setting up a match of several races.

    If the command comes with a photo, the puzzle is made from that photo.
    """
    options = replace(
        game_options(words),
        race_minutes=words.get("race_minutes", play.RACE_MINUTES),
        starts_at=matches.starts_at(request, words),
        zone=matches.start_zone(request, words),
    )
    if not photos.start_on_attached(request, options):
        play.start_race(request, options)


def on_rematch(request: ChatRequest, press: data.Rematch) -> None:
    play.rematch(request, press.race_id)


def on_end_race(request: ChatRequest, press: data.EndRace) -> Toast:
    """Handle the button that ends a race or a match for everyone.

    While anyone is playing, the first tap only shows a warning, and the second tap ends it.
    """
    say = request.say_to_player
    race = play.check_may_end_race(request, press.race_id)
    if not (race_state.are_all_done(request.tx, race) or request.is_second_tap(press)):
        warning = say("This ends the race for everyone. If you mean to, tap again.")
        return Toast(warning, is_alert=True)
    play.end_race(request, race.id)
    return Toast(say("The race is over."))


def show_end_question(context: ViewContext, question: Question) -> Content | None:
    """Show the message in which /stop asks for confirmation before it ends a race or a match."""
    say = context.say
    race = context.tx.find(Contest, id=question.subject)
    if race is None:
        return None
    if race.match_id:
        heading = say("End the match for everyone?")
    else:
        heading = say("End the race for everyone?")
    text = lines(
        bold(heading),
        wording.describe(say, context.tx.get(Deal, race.deal_id)),
        scoreboards.status(context, race)[0],
        say("This can’t be undone."),
    )
    return Content(text, questions.answers(context, question, say("End it")))


def on_end_confirmed(request: ChatRequest, question: Question) -> None:
    play.end_race(request, question.subject)


def on_daily(request: ChatRequest, words: Words) -> None:
    """Handle /daily, which by default starts today's daily puzzle.

    With a day, it starts a practice game on that day's puzzle. With a time, it has the puzzle
    posted at that time every day. A group gets today's scoreboard, since each player's board is in
    their private chat.
    """
    days_ago = words.get("day")
    if days_ago is not None and len(words) > 1:
        say = request.say
        both = say(
            "Either name a day to play, or set a time to get the puzzle every day, but not both."
        )
        raise BadArguments(both, buttons.how_to_play(say))
    if daily_post.set_schedule(request, words):
        return
    if days_ago:
        request.show_board(play.practise_daily(request, days_ago))
    elif request.chat.is_group:
        scoreboards.show(request, play.daily_scoreboard(request))
    else:
        request.show_board(play.enter_daily(request))


def all_done(context: ViewContext) -> Content | None:
    """Offer to end a race or start a rematch, in a private chat, once all the racers are done.

    A group has these buttons on its scoreboard. A private chat's scoreboard can have only links.
    """
    say = context.say
    race = context.tx.find(Contest, id=context.message.subject)
    if race is None:
        return None
    text = say("Everyone who has joined is done.")
    return Content(text, [scoreboards.ways_to_finish(say, race)], is_over=True)


def crowded(context: ViewContext) -> Content:
    """Suggest a race to a group in which many players are waiting for one shared board."""
    say = context.say
    text = say("Crowded? In a race, everyone gets a board of their own.")
    return Content(text, [[buttons.race(say)]])
