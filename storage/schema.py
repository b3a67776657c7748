"""Every table. Times are epoch milliseconds; topic 0 is a chat without topics, or its General.
The comments under a channel's post are a topic too: the id of the post, negated.

A change here needs a migration: see docs/architecture.md.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from storage.tables import Row, mentions, needs, part_of, stored_as, table

# These names are stored, so none of them may change.
Who = Literal["all", "admins", "nobody"]
Level = Literal["easy", "classic", "hard"]
Status = Literal["playing", "won", "stopped", "given_up"]
FrontEnd = Literal["chat", "app"]
Panel = Literal["menu", "restart", "give_up"]
JobKind = Literal[
    "turn_clock",
    "race_clock",
    "plan",
    "par",
    "photo",
    "prune",
    "wipe",
    "menu",
    "round_clock",
    "daily",
    "places",
    "week_end",
    "month_end",
    "rights",
    "review",
    "question",
    "clearing",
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
    "top",
    "call",
    "member",
    "members",
    "pin",
    "reminder",
    "unpin",
    "question",
    "blank",
]
QuestionKind = Literal["take_down", "remove_picture", "strike", "bar", "end_race"]
ClearingCause = Literal["takedown", "forget", "race"]
ClearingStep = Literal["blank", "delete", "unreachable"]


@table("chats", unique="telegram_id", indexes=("former_id", "removed_at"))
@dataclass(frozen=True, kw_only=True)
class Chat(Row):
    telegram_id: int
    former_id: int | None = None  # Telegram's id before an upgrade to a supergroup
    is_group: bool
    detected_language: str
    removed_at: int | None = None
    was_greeted: bool = False
    was_turned_away: bool = False
    has_comments: bool = False  # it is known to hold the comments of a channel
    may_write: bool = True  # not to someone who has only ever used the app

    # What /settings changes.
    chosen_language: str | None = None
    size: int = 3
    level: Level = "classic"
    shows_numbers: bool = True
    shows_shuffle: bool = True
    turn_seconds: int = 60  # 0: no limit
    who_starts: Who = "all"
    who_uploads: Who = "all"
    is_tidy: bool = False

    # The daily puzzle that posts itself; in private, a reminder of it.
    posts_daily: bool = False
    daily_minute: int | None = None  # after midnight
    daily_topic: int = 0
    daily_posted_at: int = 0
    zone: str | None = None  # None for the operator's
    used_at: int = 0  # to the hour, and only while the daily is posted
    pinned_id: int | None = None

    # The painter's allowance and lease.
    steady_at: int = 0
    boards_in_a_row: int = 0
    extras_at: list[int] = field(default_factory=list)
    paused_until: int = 0
    slowdown: int = 0
    slow_until: int = 0
    lease: str | None = None
    lease_until: int = 0
    no_animations_until: int = 0
    is_stalled: bool = False  # some message waits for a sign that the chat can be reached

    @property
    def language(self) -> str:
        return self.chosen_language or self.detected_language


@table("players", unique="telegram_id")
@dataclass(frozen=True, kw_only=True)
class Player(Row):
    telegram_id: int
    name: str


@table("members", unique="chat_id player_id", indexes=("player_id",))
@dataclass(frozen=True, kw_only=True)
class Member(Row):
    """Someone who has used the bot in a group, or followed a link from it."""

    chat_id: int = part_of("chats")
    player_id: int = part_of("players")
    # The first contest of one who has only followed links. A link can be forwarded, so such a
    # guest is shown in just those contests for which they have a credit.
    guest_of: int | None = None
    present_at: int | None = None  # The last time that we had proof of their being in the group.


@table("pictures", unique="hash")
@dataclass(frozen=True, kw_only=True)
class StoredPicture(Row):
    hash: str
    square: bytes = field(repr=False)


@table("own_pictures", unique="chat_id name", indexes=("picture_id", "poster"))
@dataclass(frozen=True, kw_only=True)
class OwnPicture(Row):
    """A photo that a group's admin has given a name."""

    chat_id: int = part_of("chats")
    name: str
    picture_id: int = needs("pictures")
    picture_hash: str
    poster: int | None
    is_protected: bool  # it may not leave its group, as it would in a race


@table("takedowns", unique="chat_id picture_hash")
@dataclass(frozen=True, kw_only=True)
class Takedown(Row):
    """A photo that may not be played in a group again."""

    chat_id: int = part_of("chats")
    picture_hash: str


@table("photo_copies", indexes=("chat_id telegram_id", "picture_hash", "poster", "group_id"))
@dataclass(frozen=True, kw_only=True)
class PhotoCopy(Row):
    """A player's photo on one of the bot's messages. The row lasts as long as that may show it."""

    chat_id: int | None = mentions("chats")  # It is None once the chat's data has been deleted.
    telegram_id: int | None  # It is the message's, and None if we don't know a usable one.
    picture_hash: str
    poster: int | None
    deal_id: int | None  # The deal may have been deleted since, or have been given another picture.
    group_id: int | None = mentions("chats")  # It is the group where the photo was dealt.
    sent_at: int
    step: ClearingStep | None = None  # It is how far a clearing has got with this copy.


@table("clearings", indexes=("chat_id", "forgotten_chat_id"))
@dataclass(frozen=True, kw_only=True)
class Clearing(Row):
    """The work of taking photos off the bot's messages, and the place to report how it went."""

    chat_id: int = part_of("chats")
    topic: int
    cause: ClearingCause
    copy_ids: list[int]
    takedown_id: int | None = None  # The report offers to lift this ban.
    message_id: int | None = None  # The report takes the place of this message.
    forgotten_chat_id: int | None = mentions("chats")  # This private chat is deleted afterwards.


@table("questions", indexes=("chat_id requester", "requester", "user_id", "picture_hash"))
@dataclass(frozen=True, kw_only=True)
class Question(Row):
    """Something that can't be undone, which waits for a yes. People go by Telegram's ids here."""

    chat_id: int = part_of("chats")
    topic: int
    kind: QuestionKind
    requester: int  # It is 0 for someone who wrote anonymously.
    # It is the race to end or the picture to remove. A takedown's is an earlier deal to offer.
    subject: int = 0
    user_id: int | None = None  # It is the member in question, or the photo's poster.
    picture_hash: str | None = None
    reply_to: int | None = None  # It is the message that the requester pointed at.


@table("bars", indexes=("user_id", "chat_id"))
@dataclass(frozen=True, kw_only=True)
class Bar(Row):
    chat_id: int | None = part_of("chats")  # None for the whole bot
    user_id: int  # Telegram's, so that it outlasts the player


@table("deals", indexes=("picture_id", "poster", "photo_used_at"))
@dataclass(frozen=True, kw_only=True)
class Deal(Row):
    picture_id: int = needs("pictures")
    picture_hash: str
    picture_name: str | None  # None for someone's own photo
    poster: int | None = None  # Telegram's id of whose photo it is; they need not be a player
    photo_used_at: int | None = None  # None for a gallery picture, but not for a group's own
    size: int
    level: Level
    board: str
    path: str | None  # from the solved board to `board`
    par: int | None = None
    is_par_fewest: bool = False
    solution: str | None = None  # the path that par counts; deals of 1.0.0 get it when asked
    is_pasted: bool = False


@table("matches", indexes=("chat_id",))
@dataclass(frozen=True, kw_only=True)
class Match(Row):
    """Races at a set time. Each round is a contest with a scoreboard, made when the last one ends."""

    chat_id: int = part_of("chats")
    rounds: int
    keeps_picture: bool
    was_called: bool = False


@table("entrants", unique="match_id player_id", indexes=("player_id",))
@dataclass(frozen=True, kw_only=True)
class Entrant(Row):
    match_id: int = part_of("matches")
    player_id: int = part_of("players")
    front_end: FrontEnd | None  # where they wait for the next round; None if they don't
    points: int = 0
    finishes: int = 0
    time: int = 0  # of those finishes

    @property
    def is_taking_part(self) -> bool:
        """Tell whether the entrant is to play the next round, not having left or missed one."""
        return self.front_end is not None


@table("contests", unique="day", indexes=("deal_id", "starter_id", "match_id"))
@dataclass(frozen=True, kw_only=True)
class Contest(Row):
    deal_id: int = needs("deals")
    day: str | None = None  # the ISO date of a daily puzzle; None for a race
    starter_id: int | None = mentions("players")
    minutes: int | None = None
    ends_at: int
    is_closed: bool = False
    match_id: int | None = mentions("matches")
    round: int = 1
    opens_at: int | None = None  # until a round has opened


@table("cards", unique="token", indexes=("chat_id topic", "contest_id chat_id topic"))
@dataclass(frozen=True, kw_only=True)
class Scoreboard(Row):
    """A contest as one chat sees it, and the secret in its link."""

    contest_id: int = part_of("contests")
    chat_id: int = part_of("chats")
    topic: int
    token: str
    is_paid_out: bool = stored_as("is_settled", default=False)  # its places have been paid


@table("credits", unique="contest_id chat_id player_id", indexes=("chat_id", "player_id"))
@dataclass(frozen=True, kw_only=True)
class Credit(Row):
    """A player's part in a contest, as one chat counts it. A daily counts in many chats."""

    contest_id: int = part_of("contests")
    chat_id: int = part_of("chats")
    player_id: int = part_of("players")
    is_paid: bool = False  # for the solve; places are paid when the scoreboard is settled
    is_struck: bool = False


@table(
    "games",
    indexes=(
        "chat_id status topic",
        "status touched_at",
        "deal_id",
        "contest_id status score",
        "starter_id contest_id",
        "mover_id",
        "scoreboard_id",
        "token",
    ),
)
@dataclass(frozen=True, kw_only=True)
class Game(Row):
    chat_id: int = part_of("chats")
    topic: int
    deal_id: int = needs("deals")
    starter_id: int | None = mentions("players")
    status: Status = "playing"
    board: str
    moves: int = 0
    revision: int = 0
    undoable: int = 0  # the revision of the slide that undo takes back; 0 for none
    created_at: int
    started_at: int | None = None
    touched_at: int  # for a won game, when it was won
    earns_nothing: bool = stored_as("is_repeat", default=False)
    may_return: bool = False  # it was stopped, and neither an admin nor its poster objected
    has_undo: bool = False
    has_typing: bool = False
    has_app_slides: bool = False
    has_backlog: bool = False  # some slides arrived long after they were made
    is_time_unknown: bool = False  # The host's clock stepped back while the game's was running.

    # Everything since `mover_since` was this player's doing.
    mover_id: int | None = mentions("players")
    mover_since: int = 0
    tapped_tile: int | None = None  # if the last slide named a tile

    has_roster: bool = False  # turns mode: players keep their seats

    # The turn of whoever has the first seat.
    turn_slides: int = 0
    turn_shown_at: int | None = None
    was_nudged: bool = False
    was_crowded: bool = False

    contest_id: int | None = mentions("contests")
    scoreboard_id: int | None = mentions("cards", column="card_id")
    score: int | None = None  # lower is better; None if the game doesn't rank

    token: str | None = None  # once it is won in private: the secret in its challenge's link
    plan: str | None = None  # a path from `board` to solved

    # How the board is shown.
    shows_hint: bool = False
    shows_shuffle: bool = False
    shows_grid: bool = False
    panel: Panel | None = None
    panel_until: int = 0

    @property
    def is_first_attempt(self) -> bool:
        """Tell whether this is the one game of its player's in a contest that can earn a place."""
        return self.contest_id is not None and not self.earns_nothing

    @property
    def is_practice(self) -> bool:
        """Tell whether this is a game on a contest's deal that can't earn a place."""
        return self.contest_id is not None and self.earns_nothing


@table("slides", unique="game_id revision", indexes=("player_id",))
@dataclass(frozen=True, kw_only=True)
class Slide(Row):
    """Only ever added. The paths of a game's slides, in order, lead from its deal to its board."""

    game_id: int = part_of("games")
    revision: int
    player_id: int | None = mentions("players")
    path: str
    is_undo: bool
    previous: int  # the game's `undoable` before this slide
    front_end: FrontEnd = "chat"
    at: int


@table("seats", unique="game_id player_id", indexes=("player_id",))
@dataclass(frozen=True, kw_only=True)
class Seat(Row):
    """A place in a game's queue. The lowest id is up."""

    game_id: int = part_of("games")
    player_id: int = part_of("players")
    skips: int = 0


@table("viewers", indexes=("game_id", "player_id", "until"))
@dataclass(frozen=True, kw_only=True)
class Viewer(Row):
    """Someone who has a shared board open in the app. It lapses if their worker dies."""

    game_id: int = part_of("games")
    player_id: int = part_of("players")
    until: int


@table("shares", unique="game_id player_id", indexes=("player_id",))
@dataclass(frozen=True, kw_only=True)
class Share(Row):
    """What a player earned by a won game. Games won under 1.0.0 have none."""

    game_id: int = part_of("games")
    player_id: int = part_of("players")
    points: int
    is_capped: bool = False  # by the limit on playing alone


@table("challenges", unique="game_id", indexes=("rival_id moves", "player_id rival_id"))
@dataclass(frozen=True, kw_only=True)
class Challenge(Row):
    """Someone's attempt to beat a won game."""

    game_id: int = part_of("games")
    rival_id: int = part_of("games")
    player_id: int = part_of("players")
    moves: int | None = None  # once it is won


@table("reviews", unique="game_id")
@dataclass(frozen=True, kw_only=True)
class Review(Row):
    game_id: int = part_of("games")
    path: str
    losses: list[Any] | None = None  # the fields of each Loss


@table("assists", unique="deal_id player_id", indexes=("player_id",))
@dataclass(frozen=True, kw_only=True)
class Assist(Row):
    deal_id: int = part_of("deals")
    player_id: int = part_of("players")


@table(
    "totals",
    unique="chat_id period player_id",
    indexes=("chat_id period points", "player_id", "expires_at", "chat_id crowned_at"),
)
@dataclass(frozen=True, kw_only=True)
class Total(Row):
    chat_id: int = part_of("chats")
    period: str  # "2026-12-25", "2026-W52", "2026-12" or "all"; or "alone 2026-12-25"
    player_id: int = part_of("players")
    points: int
    expires_at: int | None
    crowned_at: int | None = None  # a champion's, which is kept


@table("records", unique="player_id size level")
@dataclass(frozen=True, kw_only=True)
class Record(Row):
    player_id: int = part_of("players")
    size: int  # for the classic puzzle, its number of tiles
    level: Level
    solves: int = 0
    best_moves: int | None = None
    best_moves_par: int | None = None
    best_time: int | None = None
    recent_times: list[int] = field(default_factory=list)
    app_best_time: int | None = None
    app_recent_times: list[int] = field(default_factory=list)


@table("uploads", indexes=("player_id at", "chat_id", "poster", "at"))
@dataclass(frozen=True, kw_only=True)
class Upload(Row):
    """A photo that is still on Telegram's servers, and what to start with it."""

    chat_id: int = part_of("chats")
    topic: int
    player_id: int | None = mentions("players")
    poster: int | None
    file_id: str
    file_size: int = 0  # It is what Telegram says, and 0 if Telegram doesn't.
    message_id: int | None = None  # It is the message in this chat that holds the photo.
    album: str | None
    wish: dict[str, Any]  # the fields of a GameOptions
    replaces: int | None = None  # the game that its sender has chosen to give up for it
    # A takedown is "take_down" by an admin, and "withdraw" by the poster.
    purpose: Literal["play", "keep", "take_down", "withdraw"] = "play"
    is_protected: bool = False
    is_spent: bool = False
    at: int


@table(
    "messages",
    indexes=("kind subject chat_id", "chat_id due_at", "due_at painted_at", "spare_at", "photo"),
)
@dataclass(frozen=True, kw_only=True)
class OutboxMessage(Row):
    """A message that the painter is to send, edit or delete, or to keep up to date.

    A message is either live or a reply, and stays so.

    - A *live* message is drawn again whenever its subject changes. There is only one for each kind
      and subject, and its row lasts until it is withdrawn or pruned.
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
    # This is Telegram's id of an older copy, which is deleted once the new one has been sent.
    replaces: int | None = None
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
    # This counts the sends whose outcome is unknown. Each may have left a copy in the chat.
    unsure_sends: int = 0
    # This counts the calls in a row that have failed and been retried.
    failures: int = 0

    @property
    def is_live(self) -> bool:
        """Tell whether the message is kept up to date after it has been sent."""
        return self.expires_at is None

    @property
    def is_reply(self) -> bool:
        """Tell whether the message is drawn only once, and not kept up to date."""
        return not self.is_live

    @property
    def is_kept(self) -> bool:
        """Tell whether the message is a reply whose row outlasts its sending, for a takedown."""
        return self.is_reply and self.photo is not None

    @property
    def is_sent(self) -> bool:
        """Tell whether the row names a Telegram message, so that drawing it is an edit."""
        return self.telegram_id is not None

    @property
    def is_pending(self) -> bool:
        """Tell whether the painter has a call to make for the message, now or at a set time."""
        return self.due_at is not None

    @property
    def is_spare(self) -> bool:
        """Tell whether the message is held back until the bot has a call to spare."""
        return self.spare_at is not None

    @property
    def is_stalled(self) -> bool:
        """Tell whether the painter has given up on the message until we hear from its chat."""
        return self.wanted > self.drawn and not (self.is_pending or self.is_spare)

    @property
    def is_idle(self) -> bool:
        """Tell whether the message shows what it should, so that there is nothing to do."""
        return not (self.is_pending or self.is_spare or self.is_stalled)


@table("jobs", unique="kind subject", indexes=("kind due_at", "requester kind"))
@dataclass(frozen=True, kw_only=True)
class Job(Row):
    """A deadline, or slow work still to do."""

    kind: JobKind
    subject: int
    due_at: int
    attempts: int = 0
    requester: int | None = stored_as(
        "asker", default=None
    )  # Telegram's id of who waits for it; 0 if anonymous


@table("updates", unique="key", indexes=("at",))
@dataclass(frozen=True, kw_only=True)
class SeenUpdate(Row):
    """An update that has been handled, or a tap that the next on its button depends on."""

    key: str
    at: int


@table("timestamps", unique="name")
@dataclass(frozen=True, kw_only=True)
class Timestamp(Row):
    """A time that all workers share: until when calls are booked, or the latest on a clock."""

    name: Literal["calls", "clock"]
    at: int
