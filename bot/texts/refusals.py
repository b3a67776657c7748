"""The texts that tell a player why a request was refused.

Each must fit in 200 characters, the limit of the pop-up that answers a button press.
"""

from markupsafe import Markup

from bot import play
from bot.pictures import intake
from bot.pictures.intake import BadPicture, Flaw
from bot.play import refusals as no
from bot.play import state
from bot.puzzle.board import NoSuchTile, NothingToSlide, NotInLine
from bot.puzzle.typed import MOST_TYPED, BadMove, TooManyMoves, WrongWay
from bot.texts import wording
from bot.texts.language import N_, Language
from bot.texts.markup import lines, quoted

# These refusals always have the same words. `reason` builds the texts that include a value.
_FIXED: dict[type[Exception], str] = {
    no.ChatNotAllowed: N_("This bot is private."),
    no.LinkNotEnough: N_(
        "I can’t tell whether you’re in that group. Send me any command there, and then follow"
        " the link again."
    ),
    no.GameRunning: N_("A game is already going here."),
    no.GameHasMoves: N_("A game is already going here."),
    no.BoardChanged: N_(
        "The board has changed, because you moved tiles in the chat or in another window."
    ),
    no.MayNotWrite: N_("I can’t write to you yet. Open our chat, and tap Start."),
    no.NotAMember: N_("Only the group’s members can see this."),
    no.MemberUnknown: N_(
        "I need to check that you’re in the group. Tap any button under the board there,"
        " then try again."
    ),
    no.PlayerUnknown: N_("Your data has been deleted. Open the app again to start afresh."),
    no.NotYoursToSee: N_("That game is someone else’s."),
    no.StillCompeting: N_("Finish your own board first, and then you can watch."),
    no.NotYourTurn: N_("It isn’t your go."),
    no.NoGame: N_("No game is going here."),
    no.GameOver: N_("That game is over."),
    no.GameTooLong: N_("This game has too many moves to go on. Start it over, or start another."),
    no.JustPosted: N_("I’ve just posted that: look further down the chat."),
    no.DoubleTap: N_("That looked like a double tap, so I ignored it. Tap again to confirm."),
    no.InvalidRequest: N_("That button no longer works."),
    no.NotYourSlide: N_("Only whoever made that slide, the starter or an admin can undo it."),
    no.NothingToUndo: N_("Nothing to undo."),
    no.AtTheStart: N_("This is the starting position."),
    no.NotInContests: N_(
        "A race or the daily puzzle allows no hints until its places are final. It allows no typed"
        " moves or restarts, and doesn’t show its shuffle."
    ),
    no.NeedsGroup: N_("Taking turns needs a group."),
    no.NeedsPrivateChat: N_("That works only in a private chat with me."),
    no.NeedsPlayer: N_("I can’t tell who you are while you write anonymously."),
    no.AdminsOnly: N_("Only admins can do that here."),
    no.TelegramNotReached: N_("No connection. Try again in a moment."),
    no.AdminsUnknown: N_("I couldn’t check who the admins are. Try again in a moment."),
    no.SomeoneElses: N_("That button is for someone else."),
    no.NoPictures: N_("The gallery is empty."),
    no.PictureGone: N_("That picture is no longer in the gallery."),
    no.PhotosOff: N_("Own photos are switched off here."),
    no.PhotoProtected: N_(
        "This group doesn’t allow its photos to be saved or forwarded. A race is played in"
        " private chats, so it can’t use them."
    ),
    no.PhotoGone: N_("I couldn’t get that photo. Please send it again."),
    no.PhotoUsed: N_("That photo has been played already. Send it again for another game."),
    no.EndedForGood: N_("Only an admin can bring that game back."),
    no.SolvedAlready: N_("That position is solved already."),
    no.NoSuchDaily: N_("You can practise the daily puzzles of the last 30 days."),
    no.FinishFirst: N_(
        "Finish your race or daily puzzle first, and then start from a set position."
    ),
    no.NotSendable: N_("That game can’t be sent as a card."),
    no.CardWithdrawn: N_("This card has been withdrawn."),
    no.NoGoal: N_("It’s a surprise: solve it to see the photo."),
    no.CropIsFinal: N_("It’s too late for that game. Send the photo again to choose another part."),
    no.NoRace: N_("No race is going here."),
    no.RaceRunning: N_("A race is already going here."),
    no.NotYourRace: N_("Only whoever started the race, or an admin, can end it."),
    no.DeadLink: N_("That link doesn’t lead to a puzzle any more."),
    no.ContestOver: N_("That race, match or daily puzzle has ended. There’s always another!"),
    no.GroupsOnly: N_("That works only in a group."),
    no.Barred: N_("You’ve been barred, so you can’t do that."),
    no.NotYourself: N_("You can’t bar yourself."),
    no.NoMatch: N_("No match is set up here."),
    no.MatchRunning: N_("A match is already on here, or set for later. A chat has one at a time."),
    no.NoPhoto: N_("I can’t tell which photo. Reply to it, or to a board that shows it."),
    no.NotYourPhoto: N_("Only whoever posted that photo, or an admin, can take it down."),
    no.PhotoNotKept: N_(
        "I no longer keep that photo. If a message still shows it, reply to that with /takedown."
    ),
    no.NoMember: N_(
        "I can’t tell who wrote that. Reply to a member’s own message, or put their first name"
        " after the command."
    ),
    no.QuestionOver: N_("That question has expired, or has been answered already."),
    no.TakenDown: N_("That photo has been taken down here."),
    no.NameTaken: N_(
        "That name is taken by another picture, or by an option such as “hard”. Choose another."
    ),
}


def reason(say: Language, refusal: Exception) -> Markup:
    """Return the text that tells a player why their request was refused."""
    match refusal:
        case no.NotYourGame(idle_limit):
            return say(
                "A game is going. Its starter or an admin can end it. After {time} without a move,"
                " anyone can.",
                time=say.duration(idle_limit),
            )
        case no.HintCosts(is_in_group=True):
            return say("With a hint, this puzzle earns you no points or records.")
        case no.HintCosts():
            return say("With a hint, this puzzle sets no records.")
        case no.TooSoonToSkip():
            return say(
                "It isn’t your go. You can skip another player once their go has lasted {time}.",
                time=say.duration(state.IDLE_LIMIT),
            )
        case no.MatchFull():
            return say("That match is full: the most is {most} players.", most=play.MOST_ENTRANTS)
        case no.RaceFull():
            return say("That race is full: the most is {most} players.", most=play.MOST_RACERS)
        case no.TooManyCards():
            return say(
                "One sender can have {most} open cards. Some must be withdrawn first.",
                most=play.MOST_CARDS,
            )
        case no.OverBudget("cards"):
            return say("That’s a lot of cards! Send the next in a few minutes.")
        case no.TooMuchPractice():
            return say(
                "That’s {most} tries at this board. Play a new one!", most=play.MOST_ATTEMPTS
            )
        case no.TooManyPictures():
            return say(
                "A group can keep {most} pictures. Remove one first.", most=play.MOST_OWN_PICTURES
            )
        case no.OverBudget("photos" | "files"):
            return say("That’s a lot of photos! Send the next in a few minutes.")
        case no.OverBudget("typed"):
            return say("That’s a lot of typed moves! Use the buttons for a few minutes.")
        case no.OverBudget("reviews"):
            return say("That’s a lot of reviews! Ask for the next in a few minutes.")
        case no.OverBudget("playbacks"):
            return say("That’s a lot of animations! Ask for the next in a minute.")
        case no.OverBudget("searches"):
            return say("That’s a lot of searches! Reply to the member’s message instead.")
        case no.OverBudget("tables"):
            return say("That’s a lot of pages! Turn the next in a minute.")
        case no.StillRanking(wait):
            return say(
                "The solution stays hidden while others can still earn a place."
                " Try again in {time}.",
                time=say.duration(wait),
            )
        case no.OverBudget():
            return say("That’s a lot of new games! Start the next in a minute.")
        case NotInLine(tile):
            return say("{tile} isn’t in the gap’s row or column.", tile=tile)
        case NoSuchTile(tile):
            return say("There is no tile {tile}.", tile=tile)
        case NothingToSlide(arrow):
            return say("No tile can slide {arrow} into the gap.", arrow=wording.ARROWS[arrow])
        case WrongWay(tile, arrow):
            return say("{tile} can only slide {arrow}.", tile=tile, arrow=wording.ARROWS[arrow])
        case BadMove():
            return _bad_move(say, refusal)
        case TooManyMoves():
            return say(
                "That’s too many moves for one message: the most is {most}.", most=MOST_TYPED
            )
        case BadPicture():
            return _flaw(say, refusal.reason)
        case _:
            return say(_FIXED[type(refusal)])


def _bad_move(say: Language, refusal: BadMove) -> Markup:
    """Return the text that says which of a player's typed moves failed, and why."""
    if refusal.reason:
        why = reason(say, refusal.reason)
    else:
        why = say("The puzzle is already solved before that move.")
    which = say("Move {number}, “{word}”, fails.", number=refusal.number, word=quoted(refusal.word))
    return lines(which, why, say("Nothing was moved."))


def _flaw(say: Language, flaw: Flaw) -> Markup:
    """Return the text that says why a file can't be used as a picture."""
    return {
        Flaw.NOT_A_PICTURE: say(
            "That file isn’t a picture that I can read. I take JPEG, PNG, WebP, AVIF, GIF, BMP and"
            " TIFF."
        ),
        Flaw.DAMAGED: say("That picture is damaged or cut short."),
        Flaw.TOO_MANY_BYTES: say(
            "That file is over {most} MB. Send it as a photo instead.", most=intake.MOST_BYTES >> 20
        ),
        Flaw.TOO_MANY_PIXELS: say(
            "That picture is too big: I take {phone} megapixels as JPEG or HEIC, and {other} in"
            " other formats. Send it as a photo instead.",
            phone=intake.MOST_MEGAPIXELS_PHONE,
            other=intake.MOST_MEGAPIXELS_OTHER,
        ),
        Flaw.TOO_SMALL: say(
            "That picture is too small: each side needs {least} pixels or more.",
            least=intake.LEAST_SIDE,
        ),
        Flaw.TOO_NARROW: say("That picture is too narrow to cut a square from."),
        Flaw.NEEDS_HEIC: say("I can’t open HEIC files. Send it as a photo instead."),
        Flaw.RARE_TIFF: say(
            "I can’t open floating-point or other rare TIFF files. Send it as a photo instead."
        ),
        Flaw.TOO_SLOW: say("That picture takes me too long to open. Send it as a photo instead."),
        Flaw.DECODER_FAILED: say("I couldn’t open that picture just now. Try again in a minute."),
    }[flaw]
