"""Says how a match stands for one of its players, in the same words for the chat and the app."""

from markupsafe import Markup

from bot.play import race_state
from bot.texts.language import Language
from storage.schema import Contest, Match


def dropped(say: Language) -> Markup:
    return say("💤 You made no move in a round, so you’re out of the match.")


def left(say: Language) -> Markup:
    return say("You’ve left the match.")


def called_off(say: Language) -> Markup:
    return say("The match has been called off.")


def ending(say: Language, last_round: Contest, match: Match | None) -> Markup:
    """Return the line that says how a race or a match has ended.

    A match in which a round was played is described as over, even if it was ended early. A match of
    one round is called a race.
    """
    if race_state.was_never_played(last_round):
        return called_off(say)
    return say("🏆 The match is over") if match and match.rounds > 1 else say("🏁 The race is over")
