"""Every table of the database, each declared as a frozen dataclass whose instances are its rows.

These conventions hold throughout:

- A moment is in milliseconds since the epoch, and a duration is in milliseconds.
- `telegram_id`, `user_id`, `poster` and `requester` hold Telegram's ids. `chat_id` and `player_id`
  hold the ids of our own rows.
- `topic` is the id of a forum's topic, and is 0 for General or in a chat without topics. The
  comments under a channel's post count as a topic too, which is the post's id, negated.
- A board is in the notation of `bot/puzzle/notation.py`, and a path has one letter for each move.
- `part_of`, `needs` and `mentions` declare foreign keys, and differ in what a deletion does. See
  `storage/tables.py`.

A change of the tables needs a migration: see docs/architecture.md.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from storage.tables import Row, mentions, needs, part_of, stored_as, table

# The values of these types are stored, so none of them may be renamed.

Who = Literal["all", "admins", "nobody"]
# Players know the level "classic" as medium.
Level = Literal["easy", "classic", "hard"]
# A "given_up" game was ended in order to see its solution. Any other unsolved end is "stopped".
Status = Literal["playing", "won", "stopped", "given_up"]
# Hints follow the coach's method, or the shortest path that the solver knows.
Hints = Literal["coach", "shortest"]
FrontEnd = Literal["chat", "app"]
# A panel is a set of buttons that opens under a board: its menu, or an "are you sure?".
Panel = Literal["menu", "restart", "give_up"]

# Each comment says what a job of that kind does, and what its `subject` is. A subject that is a row
# is given by its id. `bot/engine/job_kinds.py` has most of the handlers.
JobKind = Literal[
    # Nudge or skip the holder of a shared board, whose time is up. The subject is the Game.
    "turn_clock",
    # Close a race whose time is up. The subject is the Contest.
    "race_clock",
    # Solve a game's board, for a hint or after giving up. The subject is the Game.
    "plan",
    # Work out a deal's par and solution. The subject is the Deal.
    "par",
    # Fetch a photo from Telegram, and use it as its sender asked. The subject is the Upload.
    "photo",
    # Delete a batch of expired data. The job is about no particular row, so its `subject` is 0.
    "prune",
    # Empty SQLite's write-ahead log, which holds copies of deleted data. The subject is 0.
    "wipe",
    # Put a chat's menu of commands into the chat's language. The subject is the Chat.
    "menu",
    # Publish whatever has changed in the bot's menus and description. The subject is 0.
    "profile",
    # Greet the groups that were turned away, and that ALLOWED_CHATS now allows. The subject is 0.
    "greet",
    # Announce, open or end a round of a match. The subject is the round's Contest.
    "round_clock",
    # Post the daily puzzle in a group, or a reminder in private. The subject is the Chat.
    "daily",
    # Take a step in paying out a contest's final places in one chat. The subject is the Scoreboard.
    "places",
    # Pay a batch of the members who solved the daily puzzle before their group had its scoreboard.
    # The subject is the Scoreboard.
    "early_wins",
    # Crown a group's champions of the week. The subject is the Chat.
    "week_end",
    # Crown a group's champions of the month. The subject is the Chat.
    "month_end",
    # Tell the running bot that the operator has barred someone from the command line. The subject
    # is the user id.
    "rights",
    # Work out where a game lost moves. The subject is the Review.
    "review",
    # Close a question that nobody has answered. The subject is the Question.
    "question",
    # Take the next step in clearing a photo's copies, or report. The subject is the Clearing.
    "clearing",
    # Take a step in deleting a long history after /forgetme. The subject is the Clearing.
    "forget",
    # Delete a private chat after /forgetme, once its messages are sent. The subject is the Chat.
    "forget_chat",
]

# Each kind of message is described in bot/chat/messages/kinds.py.
MessageKind = Literal[
    "board",
    "card",  # This is a scoreboard's message.
    "challenge",
    "crowded",
    "ended",
    "goal",
    "notice",
    "nudge",
    "podium",
    "removal",
    "replay",
    "settings",
    "sheet",
    "solution",
    "stats",
    "method",
    "top",
    "call",
    "member",
    "members",
    "pin",
    "reminder",
    "unpin",
    "question",
    "blank",
    "entrant",
    "all_done",
    "pointer",
    "playback",
    "quit",
    "sent_card",
    "card_list",
    "finisher",
    "crop",
]

QuestionKind = Literal["take_down", "remove_picture", "strike", "bar", "end_race"]
# A "surprise" card is a race on its sender's photo. A "daily" card leads to the daily puzzle.
CardKind = Literal["race", "together", "surprise", "daily"]
# A clearing follows a takedown, /forgetme, or the early end of a race on someone's photo.
ClearingCause = Literal["takedown", "forget", "race"]
# A clearing first blanks a message and then tries to delete it. If both fail, it is unreachable.
ClearingStep = Literal["blank", "delete", "unreachable"]


# Telegram's ids have at most 52 bits, so the ids from this one down are free to stand for venues.
FIRST_VENUE = -(2**60)


@table("chats", unique="telegram_id", indexes=("former_id", "removed_at"))
@dataclass(frozen=True, kw_only=True)
class Chat(Row):
    """A Telegram group or private chat, with its settings and its rate limits for sending.

    Every action in a chat first locks this row, so that the actions run one at a time. A venue,
    where cards are played, is also stored as a Chat: a group whose `telegram_id` is made up.
    """

    telegram_id: int
    # This was the group's Telegram id before it was upgraded to a supergroup.
    former_id: int | None = None
    is_group: bool
    # This is the title that the group had when it last used the bot, or "" if that is not known.
    title: str = ""
    # A private chat follows its player's Telegram language. A group keeps the first one seen.
    detected_language: str
    # This is when the bot was removed or blocked, or ALLOWED_CHATS shut the chat out. Unless it is
    # cleared again, the chat is pruned some time later.
    removed_at: int | None = None
    was_greeted: bool = False
    # The chat has been told that ALLOWED_CHATS shuts it out, which is said only once.
    was_turned_away: bool = False
    # The group is known to hold the comments under a channel's posts.
    has_comments: bool = False
    # The bot may send messages here. It may not write to someone who has only used the app, unless
    # they have allowed that.
    may_write: bool = True

    # The next columns are what /settings changes.

    chosen_language: str | None = None
    size: int = 3
    level: Level = "classic"
    shows_numbers: bool = True
    shows_shuffle: bool = True
    hints: Hints = "coach"
    # This is the time limit of a turn in turns mode, and 0 means no limit.
    turn_seconds: int = 60
    who_starts: Who = "all"
    who_uploads: Who = "all"
    # The bot deletes its own short-lived messages here after a while.
    is_tidy: bool = False

    # The next columns schedule the daily post: a scoreboard in a group, or a reminder in private.

    posts_daily: bool = False
    # The post is due this many minutes after midnight in the chat's time zone.
    daily_minute: int | None = None
    # No post is made on these days of the week, of which Monday is 0, in the chat's time zone.
    skipped_weekdays: list[int] = field(default_factory=list)
    daily_topic: int = 0
    # This is when the last post was made, or else when posting was switched on.
    daily_posted_at: int = 0
    # This names the chat's time zone. None stands for the operator's.
    zone: str | None = None
    # This is when the chat was last used, to within an hour, so that posts stop if it falls idle.
    # It is kept up only while `posts_daily` is set.
    used_at: int = 0
    # This is Telegram's id of the daily post that the bot has pinned.
    pinned_id: int | None = None

    # The next columns limit the rate of the bot's calls to Telegram in this chat.
    # `bot/chat/messages/pacing.py` explains the steady lane and the extra lane.

    # The next call in the steady lane may go at this time.
    steady_at: int = 0
    # This many of the latest steady calls drew boards. The count lets other messages have a turn.
    boards_in_a_row: int = 0
    # These are the times of the last few calls in the extra lane.
    extras_at: list[int] = field(default_factory=list)
    # Telegram has answered 429, and asked for no calls before this time.
    paused_until: int = 0
    # The steady lane runs this many steps slower than usual, until `slow_until`.
    slowdown: int = 0
    slow_until: int = 0
    # A painter holds this random token while it makes a call here. No other painter may make one
    # before `lease_until`.
    lease: str | None = None
    lease_until: int = 0
    # Telegram has refused an animation here, so none is tried before this time.
    no_animations_until: int = 0
    # A message could not be delivered, and waits for a sign that the chat can be reached.
    is_stalled: bool = False

    @property
    def language(self) -> str:
        """The chat's language: the one chosen in /settings, or else the one detected."""
        return self.chosen_language or self.detected_language

    @property
    def is_venue(self) -> bool:
        """Tell whether this is a place for cards, where the bot can only edit inline messages."""
        return self.telegram_id <= FIRST_VENUE

    @property
    def daily_weekdays(self) -> frozenset[int]:
        """The days of the week on which the chat wants its daily post. There is at least one."""
        return frozenset(range(7)).difference(self.skipped_weekdays)


@table("players", unique="telegram_id")
@dataclass(frozen=True, kw_only=True)
class Player(Row):
    """A person who has used the bot, with the name that is shown for them."""

    telegram_id: int
    # This is the player's first name.
    name: str
    # A tag follows the name, to tell the player from a namesake with whom they play. It is the
    # start of their last name, such as "S.", or else a number. Most players have none.
    tag: str = ""
    # A namesake has turned up, so a tag is to be chosen when the player next acts.
    needs_tag: bool = False
    # These are the names of the lessons that the player has done.
    lessons: list[str] = field(default_factory=list)
    # The Mini App has had its one chance to offer this player the first lesson. The flag is set
    # even if no offer was made, because the player was no newcomer.
    was_offered_course: bool = False
    # Every card that the player made up to this time is withdrawn, including drafts that have no
    # row.
    cards_withdrawn_at: int = 0


@table("members", unique="chat_id player_id", indexes=("player_id",))
@dataclass(frozen=True, kw_only=True)
class Member(Row):
    """A record that a player belongs to a group.

    It is made when the player uses the bot in the group, or follows one of the group's links.
    """

    chat_id: int = part_of("chats")
    player_id: int = part_of("players")
    # A guest has only followed the group's links, and this is the id of their first contest. It is
    # None for a full member. A link can be forwarded, so the group shows a guest only in the
    # contests for which they have a Credit. It is 0 for a guest who was admitted under
    # ALLOWED_CHATS because Telegram said that they are in the group.
    guest_of: int | None = None
    # This is when we last had proof that the player was in the group.
    present_at: int | None = None


@table("pictures", unique="hash")
@dataclass(frozen=True, kw_only=True)
class StoredPicture(Row):
    """A square picture's image data, stored once however many deals and groups use it."""

    # This is the SHA-256 of `square`, in hex. Other tables call it `picture_hash`.
    hash: str
    square: bytes = field(repr=False)


@table("own_pictures", unique="chat_id name", indexes=("picture_id", "poster"))
@dataclass(frozen=True, kw_only=True)
class OwnPicture(Row):
    """A photo that a group's admin has saved under a name, so that the group can play it again."""

    chat_id: int = part_of("chats")
    name: str
    picture_id: int = needs("pictures")
    picture_hash: str
    poster: int | None
    # Telegram forbids forwarding the photo, so it can't be used in a race, whose boards are sent to
    # private chats.
    is_protected: bool


@table("takedowns", unique="chat_id picture_hash")
@dataclass(frozen=True, kw_only=True)
class Takedown(Row):
    """A record that a photo is banned from being used for puzzles in one group.

    It is made when the photo is taken down.
    """

    chat_id: int = part_of("chats")
    picture_hash: str


@table("photo_copies", indexes=("chat_id telegram_id", "picture_hash", "poster", "group_id"))
@dataclass(frozen=True, kw_only=True)
class PhotoCopy(Row):
    """A record that one of the bot's messages may show a player's photo.

    The row lasts for as long as the message may still show the photo, so a clearing can find it.
    """

    # This is the message's chat, or None once that chat's data has been deleted.
    chat_id: int | None = mentions("chats")
    # This is Telegram's id of the message, or None if we don't know a usable one.
    telegram_id: int | None
    picture_hash: str
    poster: int | None
    # The message showed this deal, which may since have been deleted or given another picture.
    deal_id: int | None
    # The photo was dealt in this group. A race's copies are also in its players' private chats.
    group_id: int | None = mentions("chats")
    sent_at: int
    # This is how far a clearing has got with the copy, or None if no step has been taken.
    step: ClearingStep | None = None


@table("clearings", indexes=("chat_id", "forgotten_chat_id"))
@dataclass(frozen=True, kw_only=True)
class Clearing(Row):
    """An unfinished task of removing photos from messages that the bot has sent.

    The row also says where to report the outcome.
    """

    chat_id: int = part_of("chats")
    topic: int
    cause: ClearingCause
    # These are the ids of the PhotoCopy rows that are still to be cleared.
    copy_ids: list[int]
    # The report offers to lift this ban.
    takedown_id: int | None = None
    # The report replaces the text of the message that has this Telegram id.
    message_id: int | None = None
    # After /forgetme, this private chat is deleted once the clearing is over.
    forgotten_chat_id: int | None = mentions("chats")


@table("questions", indexes=("chat_id requester", "requester", "user_id", "picture_hash"))
@dataclass(frozen=True, kw_only=True)
class Question(Row):
    """An unanswered "are you sure?" prompt about an action that can't be undone."""

    chat_id: int = part_of("chats")
    topic: int
    kind: QuestionKind
    # This person asked for the action. It is 0 for someone who wrote anonymously.
    requester: int
    # This is the id of the Contest to end, or of the OwnPicture to remove. For a takedown, it is
    # the id of an earlier Deal whose photo can be offered instead, or 0 if there is none.
    subject: int = 0
    # This is the member to bar or strike, or the poster of the photo.
    user_id: int | None = None
    picture_hash: str | None = None
    # These are the hashes of the photo's other crops, if they are known.
    other_parts: list[Any] | None = None
    # This is Telegram's id of the message that the requester pointed at.
    reply_to: int | None = None


@table("bars", indexes=("user_id", "chat_id"))
@dataclass(frozen=True, kw_only=True)
class Bar(Row):
    """A record that one person is barred from using the bot, in one group or everywhere."""

    # None stands for the operator's bar from the whole bot.
    chat_id: int | None = part_of("chats")
    # A bar holds the user id and not the player id, so that it outlasts /forgetme.
    user_id: int


@table("deals", indexes=("picture_id", "poster", "photo_used_at"))
@dataclass(frozen=True, kw_only=True)
class Deal(Row):
    """A picture and a starting board, which any number of games can be played on.

    Ask `bot/play/games/sources.py` where the picture came from. It works that out from
    `picture_name` and `photo_used_at`, so that no other module need know what they imply.
    """

    picture_id: int = needs("pictures")
    picture_hash: str
    # The name is None for a photo that a player sent for one game or race.
    picture_name: str | None
    # This is whose photo the picture is, if that is known. They need not be a player.
    poster: int | None = None
    # Pruning counts a photo's age from this time. It is set for an upload and for a group's own
    # picture, and is None for any other source.
    photo_used_at: int | None = None
    # The board has this many rows, and as many columns.
    size: int
    level: Level
    board: str
    # The shuffle took this path from the solved board to `board`. It is None for a hard or pasted
    # board, which is not made by moves.
    path: str | None
    # This is the solver's move count, or None until it has been worked out.
    par: int | None = None
    # The solver has proved that no solution is shorter than par.
    is_par_fewest: bool = False
    # This is the path that par counts. Deals from release 1.0.0 get one only when it is asked for.
    solution: str | None = None
    # A player supplied the starting board.
    is_pasted: bool = False
    # The photo is shown whole only to a player who has won.
    is_surprise: bool = False


@table("matches", indexes=("chat_id",))
@dataclass(frozen=True, kw_only=True)
class Match(Row):
    """A series of races in one chat, which begins at a set time.

    Each round is a Contest with its own Scoreboard, and is created when the round before it ends.
    """

    chat_id: int = part_of("chats")
    rounds: int
    # Every round uses the first round's picture.
    keeps_picture: bool
    # The message that tells the entrants of the start has gone out, or it is too late to send it.
    was_called: bool = False
    # If the match's start was given as a time of day, this names its time zone. Otherwise it is
    # None.
    zone: str | None = None


@table("entrants", unique="match_id player_id", indexes=("player_id",))
@dataclass(frozen=True, kw_only=True)
class Entrant(Row):
    """A player who has joined a match (a series of races), with their totals so far.

    The totals cover only the rounds that have ended.
    """

    match_id: int = part_of("matches")
    player_id: int = part_of("players")
    # The entrant waits for the next round here. It is None if they have left or missed a round.
    front_end: FrontEnd | None
    # The entrant is out of the match because they missed a round, and not by their own choice.
    is_dropped: bool = False
    # This is when the entrant last came into the match, at first or after being out of it.
    joined_at: int = 0
    points: int = 0
    # The entrant solved this many rounds, and `time` is the sum of their times in those rounds.
    finishes: int = 0
    time: int = 0

    @property
    def is_taking_part(self) -> bool:
        """Tell whether the player is still in the match, having neither left nor missed a round."""
        return self.front_end is not None


@table("contests", unique="day", indexes=("deal_id", "starter_id", "match_id"))
@dataclass(frozen=True, kw_only=True)
class Contest(Row):
    """A deal that many people play separately and are ranked on: a race, or a daily puzzle.

    Ask `bot/play/contests/rules.py` for a contest's kind, rules and phase. It works them out from
    these columns, so that no other module need know what they imply.
    """

    deal_id: int = needs("deals")
    # This is the ISO date of a daily puzzle, and is None for a race.
    day: str | None = None
    starter_id: int | None = mentions("players")
    # A race is set to last this long. It is None for a daily puzzle.
    minutes: int | None = None
    ends_at: int
    # The race has been ended and paid out. A daily puzzle is never closed, and ends by the clock.
    is_closed: bool = False
    match_id: int | None = mentions("matches")
    round: int = 1
    # A round of a match opens at this time. The column is emptied when the round opens, and is None
    # for any other contest.
    opens_at: int | None = None
    # The round is waiting only for players who have not moved, and ends at this time unless one of
    # them does. It is None while the round is to run its full length.
    last_call_at: int | None = None
    # The race belongs to a card that someone has sent.
    is_sent: bool = False


@table(
    "cards",
    unique="token",
    indexes=("chat_id topic", "chat_id is_paid_out", "contest_id chat_id topic"),
)
@dataclass(frozen=True, kw_only=True)
class Scoreboard(Row):
    """The scoreboard of a race or daily puzzle in one chat or topic.

    A race has one scoreboard, and a daily puzzle can have many.
    """

    contest_id: int = part_of("contests")
    chat_id: int = part_of("chats")
    topic: int
    # This is the secret in the link by which players enter the contest.
    token: str
    # The points for the contest's places have been added to this chat's tables.
    is_paid_out: bool = stored_as("is_settled", default=False)
    # A large contest is paid out in steps, best place first. The last game that has been paid for
    # has this score and this id.
    paid_to_score: int = 0
    paid_to_game: int = 0
    # This many players had made a move when the payout began. It is None until the payout begins.
    movers: int | None = None


@table("credits", unique="contest_id chat_id player_id", indexes=("chat_id", "player_id"))
@dataclass(frozen=True, kw_only=True)
class Credit(Row):
    """A record of whether a chat has awarded a player the points for solving a contest's puzzle.

    It also says whether the player's result has been disqualified (struck out) in that chat.

    One game of a daily puzzle counts in each of its player's groups, so each group keeps its own
    row. The row also lets a guest appear on the group's scoreboard, and records that a player has
    followed a link into the app, so that an open page can offer the contest.
    """

    contest_id: int = part_of("contests")
    chat_id: int = part_of("chats")
    player_id: int = part_of("players")
    # The points for solving have been paid. Those for a place follow when the scoreboard is paid
    # out.
    is_paid: bool = False
    # The player's result has been struck out, and earns nothing in this chat.
    is_struck: bool = False


@table(
    "games",
    indexes=(
        "chat_id status topic",
        "status touched_at",
        "deal_id starter_id",
        "contest_id status score",
        "starter_id contest_id",
        "mover_id status id",
        "scoreboard_id",
        "token",
    ),
)
@dataclass(frozen=True, kw_only=True)
class Game(Row):
    """One game, played on a deal in one chat, with its current board.

    In a group, the members share the game. A contest has a game for each attempt, in the player's
    private chat.
    """

    chat_id: int = part_of("chats")
    topic: int
    deal_id: int = needs("deals")
    # This player started the game. It is None if they were anonymous or have been forgotten.
    starter_id: int | None = mentions("players")
    status: Status = "playing"
    board: str
    # An undo takes its moves off this count, except in a contest, where it adds them.
    moves: int = 0
    # The game has had this many slides, counting each undo as one.
    revision: int = 0
    # An undo would take back the slide with this revision. It is 0 if there is nothing to undo.
    undoable: int = 0
    created_at: int
    # The game's clock started at this time: at the first slide or, in a contest, when the board was
    # shown. It is None until then. Typed first moves start the clock at `created_at`, and time
    # spent stopped moves the start later.
    started_at: int | None = None
    # This is when the game was last played, resumed or ended. For a won game, it is the time of the
    # win.
    touched_at: int
    # The game earns no points, place or personal best. That covers practice on a contest's deal, a
    # restart, a pasted position, a challenge and a Together card. A restart marks both the old game
    # and the new one.
    earns_nothing: bool = stored_as("is_repeat", default=False)
    # The game was stopped, and any player may bring it back. That is not so if an admin overruled
    # its starter, or if the poster of its photo stopped it.
    may_return: bool = False
    # These three flags say whether any slide was an undo, was typed, or was made in the app.
    has_undo: bool = False
    has_typing: bool = False
    has_app_slides: bool = False
    # The game's time can't set a record, because some slides arrived long after they were made, or
    # because the game was stopped while its clock was running.
    has_backlog: bool = False
    # The host's clock stepped back while the game's clock was running or, outside a contest, the
    # game's first or winning slide arrived late.
    is_time_unknown: bool = False

    # This player made the latest slide, and every slide after the revision `mover_since`.
    mover_id: int | None = mentions("players")
    mover_since: int = 0
    # If the latest slide was a tap on a tile's button, this is the tile. It reveals a double tap.
    tapped_tile: int | None = None

    # The game is in turns mode, where players keep their seats in the turn queue.
    has_roster: bool = False
    # The holder has made this many slides in the present turn.
    turn_slides: int = 0
    # The holder's time for their next slide runs from this moment, when the board was shown to
    # them. It is None while no turn clock is running.
    turn_shown_at: int | None = None
    # The holder has been reminded that it is their turn.
    was_nudged: bool = False
    # The turn queue has grown long at some point, which the chat is told only once.
    was_crowded: bool = False

    contest_id: int | None = mentions("contests")
    # The player entered the contest by this scoreboard's link.
    scoreboard_id: int | None = mentions("cards", column="card_id")
    # A won game is placed in its contest by this number, and lower is better. It is None if the
    # game doesn't rank.
    score: int | None = None

    # This is the secret in the link that challenges others to beat the game. Only games that were
    # won in version 1.1.0 have one.
    token: str | None = None
    # Hints follow this path from `board` to the solved board. It is None until it is asked for, and
    # again once a slide departs from it.
    plan: str | None = None
    # These two columns detect a player who is stuck. The first is the highest number of the
    # method's tasks that the board has had done at once, and the second counts the moves since it
    # last rose.
    most_tasks_done: int = 0
    moves_since_progress: int = 0
    # The offer of the coach's help ends at this revision. It is None until the offer is made, which
    # happens at most once in a game.
    coach_offered_until: int | None = None

    # The next columns say how the chat shows the board.

    # The board is marked with a hint. The next slide ends that, unless the coach stays on.
    shows_hint: bool = False
    # The message plays the shuffle's animation in place of the still picture.
    shows_shuffle: bool = False
    # A large board has a button for every tile, in place of its compact keyboard.
    shows_grid: bool = False
    # This panel is open under the board until `panel_until`.
    panel: Panel | None = None
    panel_until: int = 0

    @property
    def is_first_attempt(self) -> bool:
        """Tell whether this game is its player's first attempt at a race or daily puzzle.

        Only a first attempt can be ranked.
        """
        return self.contest_id is not None and not self.earns_nothing

    @property
    def is_practice(self) -> bool:
        """Tell whether this game is practice on a race or daily puzzle, and so can't be ranked."""
        return self.contest_id is not None and self.earns_nothing


@table(
    "listings",
    unique="player_id contest_id group_id",
    indexes=(
        "contest_id group_id position game_id player_id has_moved",
        "game_id",
        "group_id",
        "expires_at",
    ),
)
@dataclass(frozen=True, kw_only=True)
class Listing(Row):
    """A record that one of a contest's tables shows a player's first attempt, and where.

    The rows are worked out from the games, members, credits and bars, by
    `bot/play/contests/tables.py`. They let a table be read and counted in order from one index.
    """

    contest_id: int = part_of("contests")
    # The table is that of this group's members. None stands for the table of everyone.
    group_id: int | None = part_of("chats")
    game_id: int = part_of("games")
    player_id: int = part_of("players")
    # A table is sorted by this number, and then by game. `storage/listings.py` has its sections.
    position: int
    has_moved: bool
    # The row is pruned after this time. None keeps it for as long as its game.
    expires_at: int | None


@table("slides", unique="game_id revision", indexes=("player_id",))
@dataclass(frozen=True, kw_only=True)
class Slide(Row):
    """An entry in a game's move log: one action of a player, which moved one or more tiles.

    Rows are only ever added, so an undo is a slide too. The paths of a game's slides, in order,
    lead from its deal's board to its present board.
    """

    game_id: int = part_of("games")
    # The slide brought the game to this revision, so the first slide has 1.
    revision: int
    player_id: int | None = mentions("players")
    path: str
    is_undo: bool
    # This was the game's `undoable` before the slide. Undoing the slide restores it.
    previous: int
    front_end: FrontEnd = "chat"
    at: int


@table("seats", unique="game_id player_id", indexes=("player_id",))
@dataclass(frozen=True, kw_only=True)
class Seat(Row):
    """A player's place in the queue for turns on a shared board.

    The turn belongs to the player whose seat has the lowest id, who is called the holder.
    """

    game_id: int = part_of("games")
    player_id: int = part_of("players")
    # The player has let this many turns in a row go by without a slide.
    skips: int = 0
    # The player joined the queue by a tap and has had no turn yet, so they may not be watching for
    # it.
    is_first_turn: bool = False


@table("viewers", indexes=("game_id", "player_id", "until"))
@dataclass(frozen=True, kw_only=True)
class Viewer(Row):
    """A record that a player has a group's shared board open in the Mini App."""

    game_id: int = part_of("games")
    player_id: int = part_of("players")
    # The row lapses at this time unless it is renewed, so that a dead worker leaves no viewers.
    until: int


@table("shares", unique="game_id player_id", indexes=("player_id",))
@dataclass(frozen=True, kw_only=True)
class Share(Row):
    """The points that one player earned from one won game.

    Games that were won in release 1.0.0 have no such rows.
    """

    game_id: int = part_of("games")
    player_id: int = part_of("players")
    points: int
    # The points were cut by the daily limit on playing alone.
    is_capped: bool = False


@table("contributions", indexes=("game_id", "player_id game_id"))
@dataclass(frozen=True, kw_only=True)
class Contribution(Row):
    """The number of moves that one player made in a group's won game, less those that were undone.

    It is counted at the win, so that showing the result need not read the game's log.
    """

    game_id: int = part_of("games")
    player_id: int | None = mentions("players")
    moves: int


@table("challenges", unique="game_id", indexes=("rival_id moves", "player_id rival_id"))
@dataclass(frozen=True, kw_only=True)
class Challenge(Row):
    """A player's attempt to beat someone else's won game, on the same deal."""

    # The attempt is played in this game.
    game_id: int = part_of("games")
    # This is the won game to beat.
    rival_id: int = part_of("games")
    player_id: int = part_of("players")
    # This is the attempt's move count, or None until the attempt is won.
    moves: int | None = None


@table(
    "sent_cards",
    unique="inline_id link",
    indexes=("link", "chat_id", "sender_id made_at", "made_at", "win_id"),
)
@dataclass(frozen=True, kw_only=True)
class Card(Row):
    """A puzzle that someone has sent, to be played by whoever holds it.

    Its link says all that is needed to make this row, so it is stored only when it is first used.
    Until then it is a draft, whose `id` and `chat_id` are 0.
    """

    # The card is played in this venue, in the topic whose number is the card's id.
    chat_id: int = part_of("chats")
    link: str
    # A Together card exists as a single inline message, and this is that message's id. Other kinds
    # of card can have many copies, and store "" here.
    inline_id: str = ""
    kind: CardKind
    # This is None if the sender was not on record, or has been forgotten.
    sender_id: int | None = mentions("players")
    # This names the picture that was asked for, if the card is dealt from the gallery.
    picture_name: str | None = None
    size: int
    level: Level
    # The card carries the result of this game, which its sender won.
    win_id: int | None = mentions("games")
    made_at: int
    is_withdrawn: bool = False
    # Someone other than the sender has solved the card. The sender is told only of the first solve.
    has_finisher: bool = False


@table("reviews", unique="game_id")
@dataclass(frozen=True, kw_only=True)
class Review(Row):
    """The solver's analysis of where a player wasted moves in a game that has ended."""

    game_id: int = part_of("games")
    # These are the moves that counted in the game.
    path: str
    # Each item holds the fields of a `Loss`. The list is None until it has been worked out.
    losses: list[Any] | None = None
    # Each item holds the moves and the milliseconds that one row took, and the last two rows count
    # as one. The time may be unknown. The list is None until it has been worked out.
    splits: list[Any] | None = None
    # This names the lesson that would help the player most, if any would.
    lesson: str | None = None


@table("assists", unique="deal_id player_id", indexes=("player_id",))
@dataclass(frozen=True, kw_only=True)
class Assist(Row):
    """A record that a player had help with a deal, and so earns no points or records on it."""

    deal_id: int = part_of("deals")
    player_id: int = part_of("players")
    # The player took no hint, but copied a position from their game on this deal and pasted it to
    # start another game.
    is_pasted: bool = False


@table(
    "totals",
    unique="chat_id period player_id",
    indexes=("chat_id period points", "player_id", "expires_at", "chat_id crowned_at"),
)
@dataclass(frozen=True, kw_only=True)
class Total(Row):
    """The total points that one player has earned in one chat over one period, such as a week."""

    chat_id: int = part_of("chats")
    # The period is a day ("2026-12-25"), a week ("2026-W52"), a month ("2026-12") or "all". A row
    # like "alone 2026-12-25" counts that day's points toward the limit on playing alone.
    period: str
    player_id: int = part_of("players")
    points: int
    # The row is pruned after this time. None keeps it for good.
    expires_at: int | None
    # The player was crowned the period's champion at this time. A champion's row doesn't expire.
    crowned_at: int | None = None


@table("records", unique="player_id size level")
@dataclass(frozen=True, kw_only=True)
class Record(Row):
    """A player's personal bests and number of solved games, for one board size and difficulty."""

    player_id: int = part_of("players")
    # This is the board's size or, for the numbered puzzle, its number of tiles.
    size: int
    level: Level
    solves: int = 0
    # These two are the move count and the par of the win that came closest to par.
    best_moves: int | None = None
    best_moves_par: int | None = None
    # These times were set with the chat's buttons. The latest few are kept for averages.
    best_time: int | None = None
    recent_times: list[int] = field(default_factory=list)
    # Times in the app are kept apart, since a finger is quicker than buttons.
    app_best_time: int | None = None
    app_recent_times: list[int] = field(default_factory=list)


@table("ratings", unique="chat_id picture_name")
@dataclass(frozen=True, kw_only=True)
class Rating(Row):
    """The most stars that a chat has won on one of the gallery's pictures, or on the numbers.

    A private chat's ratings are its player's. Ratings summarise the chat's won games, so that the
    gallery can be shown without reading every game.
    """

    chat_id: int = part_of("chats")
    picture_name: str
    stars: int
    # This is the largest board on which that many stars were won.
    size: int


@table("uploads", indexes=("player_id at", "chat_id", "poster", "at"))
@dataclass(frozen=True, kw_only=True)
class Upload(Row):
    """A photo that someone has asked the bot to use, and what to do with it once it is downloaded.

    They may have sent the photo themselves, or pointed at a message that holds it. For a photo from
    a chat, the row holds only Telegram's id of the file, and the "photo" job fetches the image. For
    a photo from the Mini App, `file_id` is empty and `square` holds the cropped image. That row is
    deleted when a puzzle is made from the photo.
    """

    chat_id: int = part_of("chats")
    topic: int
    # This player asked for the photo to be used, and need not be its poster.
    player_id: int | None = mentions("players")
    poster: int | None
    file_id: str
    square: bytes | None = field(default=None, repr=False)
    # This is the size in bytes that Telegram reports, or 0 if it reports none.
    file_size: int = 0
    # This is Telegram's id of the message in this chat that holds the photo.
    message_id: int | None = None
    # This is Telegram's id of the album that the photo came in, if any.
    album: str | None
    # These are the fields of the `GameOptions` that were asked for.
    wish: dict[str, Any]
    # This is the id of the running game that the player has agreed to end for the photo.
    replaces: int | None = None
    # This is the id of the deal that was made from the photo, if other crops were offered. The crop
    # can be changed until the first move on that deal.
    deal_id: int | None = None
    # This is the part of the photo that was last asked for.
    crop: str = "middle"
    is_tall: bool = False
    # The photo is to be played, kept as a group's own picture, or taken down. A takedown is
    # "take_down" when an admin asks for it, and "withdraw" when the poster does.
    purpose: Literal["play", "keep", "take_down", "withdraw"] = "play"
    # Telegram forbids forwarding the photo.
    is_protected: bool = False
    # The photo has been used for its purpose, and can't be used again.
    is_spent: bool = False
    at: int


@table(
    "messages",
    indexes=(
        "kind subject chat_id",
        "chat_id due_at",
        "due_at painted_at",
        "spare_at",
        "photo",
        "inline_id",
    ),
)
@dataclass(frozen=True, kw_only=True)
class OutboxMessage(Row):
    """A Telegram message that the bot is to send, edit, delete or keep up to date.

    The painter is the task that reads these rows and makes the calls to Telegram. To draw a message
    is to work out its content and send or edit it.

    A message is either live or a reply, and stays so.

    - A *live* message is drawn again whenever its subject changes. There is only one for each kind
      and subject, apart from a card's copies, and its row lasts until it is withdrawn or pruned.
    - A *reply* is drawn once, and then its row is deleted. It is dropped if it expires first.
    - A *kept* reply is one that shows a player's photo. Its row is not deleted once it is drawn,
      so that a takedown can have it drawn again.

    At any time a message is also in one of four states.

    - *pending*: the painter will draw it at `due_at`, or as soon after as the pacing allows.
    - *spare*: nobody is waiting for it, so it is held back until the bot has a call to spare.
    - *stalled*: it is out of date, but the painter has given up. Only a live message stalls.
    - *idle*: it shows what it should, and there is nothing to do.

    These are the transitions, each with the function that makes it.

        new      -> pending  `outbox.reply`, `outbox.post_at_bottom`
        new      -> spare    `outbox.reply` with `is_spare`; `follow` for a daily that posts itself
        spare    -> pending  `spare.release_next`
        pending  -> idle     `outcomes.record_outcome`, if nothing changed during the call
        pending  -> spare    `outcomes.record_outcome`, if the content will go out of date later
        pending  -> stalled  `claim.drop_or_stall`; likewise from spare, if the bot was removed
        stalled  -> pending  `follow.retry_stalled`, when we next hear from the chat
        any      -> pending  `outbox.mark_stale`, `outbox.redraw`, `outbox.repost`

    A spare message that is marked stale is both spare and pending, until the painter claims it.
    """

    chat_id: int = part_of("chats")
    topic: int
    # The table in bot/chat/messages/kinds.py says what each kind's subject and args hold.
    kind: MessageKind
    subject: int = 0
    # This is the requester's player id. They may have been forgotten since.
    player_id: int | None = None
    args: dict[str, Any] = field(default_factory=dict)
    # This is the id of the Telegram message to edit or act on. With None, a new one is sent.
    telegram_id: int | None = None
    # A message in a venue has this inline message id in place of a `telegram_id`. A user sent the
    # message, so the bot can only edit it.
    inline_id: str | None = None
    # This is the id of an older Telegram message, which is deleted once the new one is sent.
    replaces: int | None = None
    # The next send of this live message announces something new, so it may ring. A send that only
    # moves the message to the bottom of the chat is not news.
    is_news: bool = False
    # Each request to draw the message adds one to `wanted`. A call that succeeds sets `drawn` to
    # the value that `wanted` had when the call was claimed.
    wanted: int = 1
    drawn: int = 0
    # A pending message is not drawn before this time. In any other state it is None.
    due_at: int | None
    # A spare message is not released before this time. In any other state it is None.
    spare_at: int | None = None
    # This is the hash of a player's photo that the message shows. Of several, it is the first.
    photo: str | None = None
    # A reply that is still pending at this time is dropped. It is None for a live message.
    expires_at: int | None = None
    # This is when the painter last claimed a call to draw the message.
    painted_at: int = 0
    # This is the `Media.key` of the picture that the message is known to show, or else None. It is
    # `outcomes.DENIED` after Telegram has answered that the bot may not send photos in the chat.
    shown_media: str | None = None
    # This counts the sends whose outcome is unknown. Each may have left a message in the chat.
    unsure_sends: int = 0
    # This counts the calls in a row that have failed and been retried.
    failures: int = 0

    @property
    def is_live(self) -> bool:
        """Tell whether the bot edits this message after sending it, to keep it up to date."""
        return self.expires_at is None

    @property
    def is_reply(self) -> bool:
        """Tell whether this is a one-off message, which the bot doesn't keep up to date."""
        return not self.is_live

    @property
    def is_kept(self) -> bool:
        """Tell whether this is a one-off message whose row is kept after it is sent.

        The row is kept if the message shows a player's photo, so that a takedown can remove the
        photo.
        """
        return self.is_reply and self.photo is not None

    @property
    def is_sent(self) -> bool:
        """Tell whether this outbox row has the id of a message that is already in the chat.

        If it has, the bot acts on that message instead of sending a new one.
        """
        return self.telegram_id is not None or self.inline_id is not None

    @property
    def is_pending(self) -> bool:
        """Tell whether the message is scheduled to be sent, edited or deleted, now or later."""
        return self.due_at is not None

    @property
    def is_spare(self) -> bool:
        """Tell whether this is a low-priority message, held until the bot has spare capacity."""
        return self.spare_at is not None

    @property
    def is_stalled(self) -> bool:
        """Tell whether this message needs sending or editing, but the bot has stopped trying.

        The bot tries again when it next hears from the message's chat.
        """
        return self.wanted > self.drawn and not (self.is_pending or self.is_spare)


@table("jobs", unique="kind subject", indexes=("kind due_at", "requester kind"))
@dataclass(frozen=True, kw_only=True)
class Job(Row):
    """A background job that is waiting or running, such as closing a race or solving a board.

    The row is deleted when the job ends.
    """

    kind: JobKind
    # The subject is what the job is about. `JobKind` says what it is for each kind.
    subject: int
    # The job may run from this time. While a worker runs it, this is the end of the worker's lease.
    due_at: int
    attempts: int = 0
    # This person waits for the job. It is 0 for an anonymous or forgotten person, and None for a
    # job that is run on nobody's behalf, such as a deadline.
    requester: int | None = stored_as("asker", default=None)


@table("updates", unique="key", indexes=("at",))
@dataclass(frozen=True, kw_only=True)
class SeenUpdate(Row):
    """A record that an update from Telegram was handled, so that a repeat of it is skipped.

    The table also records a tap on a button whose next tap depends on it, as with "tap again to
    confirm".
    """

    key: str
    at: int


@table("timestamps", unique="name")
@dataclass(frozen=True, kw_only=True)
class Timestamp(Row):
    """A named point in time, stored in the database so that all workers share it."""

    # The "calls" row says until when the bot's calls to Telegram are booked. The "clock" row holds
    # the latest time that a worker's clock has shown, so that a step back can be noticed. The
    # "profile" row says until when Telegram has asked for no changes to the bot's menus or profile.
    name: Literal["calls", "clock", "profile"]
    at: int


@table("profile_parts", unique="bot name")
@dataclass(frozen=True, kw_only=True)
class ProfilePart(Row):
    """A record that Telegram has one part of a bot's profile, such as a menu in one language."""

    # This is the bot's Telegram id, since the database may be used with another bot's token.
    bot: int
    name: str
    # This is a hash of what was sent.
    fingerprint: str
