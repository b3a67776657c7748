"""The table of the kinds of message that the bot sends, with the rules for sending each kind.

To add a kind, name it in `MessageKind` in storage/schema.py, give it an entry in `KINDS`, and list
its view in `VIEWS` in bot/chat/routes.py. A test fails until the three agree.

To add a trait, add a field to `Traits`. If the field has no default, mypy points to each entry
that must be given a value for it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from bot.play import rules
from storage.schema import Contest, Game, MessageKind, OutboxMessage, Scoreboard
from storage.transaction import Transaction

# An action is what the painter asks Telegram to do. To "draw" is to send or edit a message with the
# content that the kind's view returns. The other actions need no view, and are done to the Telegram
# message that the row's `telegram_id` names.
Action = Literal["draw", "delete", "pin", "unpin"]

# A priority says which of a chat's due messages gets the next call.
# - "high": first, though a normal one that waits gets a call after two boards in a row.
# - "normal": next. Someone who has asked for several of these gives way to other people.
# - "low": last. It is made with a steady call only when nothing else is due.
Priority = Literal["high", "normal", "low"]

# Ringing says when a new message makes a sound on people's phones. Only messages that are worth an
# interruption ring: a race or a match that opens, the daily post, a reminder, a player's own round
# or turn, and their card's first finisher. With "for_news", a live message rings if it is posted
# with `is_news`, and is silent when it is only moved down the chat.
Ringing = Literal["never", "for_news", "always"]


@dataclass(frozen=True, kw_only=True)
class Traits:
    """The rules for sending one kind of message, such as its priority and whether it is deleted
    later.
    """

    action: Action = "draw"
    priority: Priority = "normal"
    rings: Ringing = "never"
    # A call for a board counts toward the limit on boards in a row. A board that waits never makes
    # any other message give way.
    is_board: bool = False
    # An edit may use one of the chat's few extra calls, as a new message always may. This is off
    # for a kind that is edited so often that it would leave none for replies.
    may_edit_with_extra: bool = True
    # In a chat that has tidying on, the message is deleted some minutes after it was last drawn.
    is_tidied: bool = False
    # Where the bot may not send photos, the view is asked again, for content with no picture.
    is_picture_optional: bool = False
    # Where the bot may not send photos, the chat is told that the bot needs that permission.
    asks_for_photo_rights: bool = True
    # The message takes something out of the chat. So it is still carried out, unlike other waiting
    # replies, when its supergroup turns out to be the upgrade of a group that we know.
    is_cleanup: bool = False
    # This is given a transaction, the message's subject and the time, and tells whether the subject
    # is still being played. If so, the message is posted anew when its group becomes a supergroup.
    is_in_play: Callable[[Transaction, int, int], bool] | None = None


def _is_game_in_play(tx: Transaction, game_id: int, now: int) -> bool:
    return tx.find(Game, id=game_id, status="playing") is not None


def _is_scoreboard_in_play(tx: Transaction, scoreboard_id: int, now: int) -> bool:
    """Tell whether a scoreboard exists and belongs to a contest that can still be joined."""
    scoreboard = tx.find(Scoreboard, id=scoreboard_id)
    if scoreboard is None:
        return False
    return rules.takes_players(tx.get(Contest, scoreboard.contest_id), now)


# A message's subject is 0 and its args are empty, unless its entry says otherwise. The painter may
# add "refused" to any message's args: see `ViewContext.was_refused`. It may add "is_other_form" to
# those of an inline message: see `inline.has_picture`.
KINDS: dict[MessageKind, Traits] = {
    # ---- These are live messages, which are queued with `outbox.post_at_bottom`. ----
    #
    # This is a game's picture and buttons. The subject is the game's id. The board of a match's
    # round is news.
    "board": Traits(
        priority="high",
        rings="for_news",
        is_board=True,
        may_edit_with_extra=False,
        is_in_play=_is_game_in_play,
    ),
    # This is a contest's scoreboard, and the subject is its id. The daily post is news, and so is a
    # race or a match that opens. The args may hold these:
    # - "posted_at" and "since" are the times of a daily post and of the one before.
    # - "start" is the page to which its table was turned, at the time "turned_at".
    # - "omits_picture" says that a race's result was posted without its picture.
    "card": Traits(rings="for_news", may_edit_with_extra=False, is_in_play=_is_scoreboard_in_play),
    # This quotes a scoreboard, for someone who has asked for it. The subject is the scoreboard's
    # id.
    "pointer": Traits(is_tidied=True),
    # This shows either the replay or the solution of a game, whichever the args hold as "shows".
    # The subject is the game's id.
    "playback": Traits(),
    # This says that a contest's game was stopped, and gains a button for the solution once that is
    # no secret. The subject is the game's id.
    "quit": Traits(priority="high"),
    # This shows a challenger how everyone who took their challenge did. The subject is the id of
    # the challenger's game.
    "challenge": Traits(),
    # This tells the holder of a shared board that it is their turn. The subject is the game's id.
    # Once the turn is missed it says so, and the args hold "missed" (a player id) and "is_dropped".
    # It is news in turns mode, and otherwise unless the last one went unanswered.
    "nudge": Traits(rings="for_news", is_tidied=True),
    # This tells a player, in their private chat, what their part in a match is. The subject is the
    # entrant's id. The args hold the match's id as "match", since the entrant may be deleted.
    # A call to a match that is still going is news.
    "entrant": Traits(rings="for_news"),
    # This offers to end a race or start a rematch, in the private chat that started the race, while
    # all the racers are done. The subject is the race's contest id.
    "all_done": Traits(),
    # This asks "are you sure?". The subject is the question's id. Its picture is optional, since a
    # group may have forbidden photos because of the very one that is to be taken down.
    "question": Traits(is_picture_optional=True),
    # This offers the other crops of a photo, until the game's first move. The subject is the deal's
    # id, and the args hold the id of the "upload".
    "crop": Traits(),
    # This is one copy of a card, which is queued with `outbox.add_copy`. The subject is the card's
    # id. A Together card is a "board" until it is withdrawn.
    "sent_card": Traits(may_edit_with_extra=False),
    # This is a chat's panel of settings. The subject is the id of the chat's row, and the args may
    # hold "shows_languages".
    "settings": Traits(is_tidied=True),
    #
    # ---- These are replies, which are queued with `request.post` or `outbox.reply`. ----
    #
    # This is a fixed text with buttons, and the args are those of `content.notice_args`. The
    # subject is any number that is shared by the notices which should merge while they wait.
    "notice": Traits(is_tidied=True),
    # This says that a game was stopped or replaced. The args hold its id as "game", and so does the
    # subject if the game has had a slide. It has a board's priority, so that it is not posted below
    # the board of the next game.
    "ended": Traits(priority="high"),
    # This is the solved picture. The subject is the deal's id, and the args hold the id of the game
    # to go back to, as "game".
    "goal": Traits(),
    # These two are the separate messages that versions 1.0.0 and 1.1.0 stored in place of a
    # playback.
    "replay": Traits(),
    "solution": Traits(),
    # This suggests a race to a group whose turn queue has grown long.
    "crowded": Traits(is_tidied=True),
    # This tells a group that its match is about to begin, or tells an entrant that a round has
    # opened without them. The subject is the round's contest id.
    "call": Traits(rings="always", is_tidied=True),
    # This is the result of a match. The subject is the id of its last round, and the args may hold
    # the "start" of a later page. A single race gives its result on its scoreboard.
    "podium": Traits(),
    # This reminds a player in their private chat that the daily is ready.
    "reminder": Traits(rings="always"),
    # This tells a card's sender of its first finisher. The subject is the card's id, and the args
    # hold the id of the won "game".
    "finisher": Traits(rings="always"),
    # This lists the cards that a player has sent. The subject is their player id.
    "card_list": Traits(),
    # This is a page of the gallery, as numbered thumbnails. The args hold the "page".
    "sheet": Traits(is_tidied=True),
    # This is a chat's table of points. The args hold the "period", the requester's player id as
    # "asker", and perhaps the "start" of a later page. The subject is a number that is shared by
    # the tables which would look the same.
    "top": Traits(is_tidied=True),
    # This lists a player's records. The subject is their player id.
    "stats": Traits(is_tidied=True),
    # This is one page of how to solve a board, with an animation. The args hold the "page".
    "method": Traits(is_tidied=True, is_picture_optional=True),
    # This shows an admin one member, with buttons to bar them or strike their scores. The subject
    # is the member's user id. The args hold "is_struck" if the scores have just been struck.
    "member": Traits(is_tidied=True),
    # This offers an admin some members to choose from. The args hold their "user_ids", and either
    # "are_barred" or "unknown", which is a typed name that matched nobody, or None.
    "members": Traits(is_tidied=True),
    #
    # ---- These are replies that act on a Telegram message which has already been sent. ----
    #
    # This replaces a photo that is being cleared with an empty picture.
    "blank": Traits(asks_for_photo_rights=False, is_cleanup=True),
    # This deletes a message. It is queued with `outbox.delete_sent`.
    "removal": Traits(action="delete", priority="low", is_cleanup=True),
    # This pins the scoreboard of a daily that has posted itself.
    "pin": Traits(action="pin"),
    # This unpins the message that the bot last pinned.
    "unpin": Traits(action="unpin"),
}


def of(message: OutboxMessage) -> Traits:
    """Return the rules for sending a message, which depend on its kind."""
    return KINDS[message.kind]


def rings(message: OutboxMessage) -> bool:
    """Tell whether sending a message should make a sound on people's phones."""
    ringing = of(message).rings
    return ringing == "always" or (ringing == "for_news" and message.is_news)
