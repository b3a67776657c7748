// The types of the messages that the page and the server exchange. No browser loads this file.
//
// A test compares these types with the server's, so keep to the two forms that it can read: an
// object with one `@property` a line, and a one-line alias or union. Types that only the page uses
// belong in the module that uses them. Every moment is in milliseconds since 1970, by the server's
// clock, and every duration is in milliseconds.

// Plain values

/** @typedef {3 | 4 | 5 | 6} Size */
/** @typedef {"playing" | "won" | "stopped" | "given_up"} Status */
/** @typedef {"time" | "moves"} Ranking */
/** @typedef {"restart" | "give_up" | "practise" | "join" | "leave" | "pass" | "end_race" | "rematch" | "show_in_chat" | "stop_coach"} Verb */
/** @typedef {"pocket" | "tile" | "row" | "last_two" | "trap" | "columns" | "whole_3" | "whole_4"} LessonName */
/** @typedef {"race" | "together" | "daily" | "game" | "upload"} ShareKind */
/** @typedef {"waiting" | "playing" | "dropped" | "left" | "over"} Part */

// Requests. The socket gives each a rising `id`, which its reply repeats.

/**
 * A request to sign in, which is the first request on each connection. It carries the token from an
 * earlier sign-in if there is one, and otherwise Telegram's launch data.
 * @typedef {object} HelloRequest
 * @property {"hello"} type
 * @property {number} id
 * @property {string} version
 * @property {string} [launch]
 * @property {string} [token]
 */

/**
 * A request to open one of the app's screens, which `target` names.
 * @typedef {object} OpenRequest
 * @property {"open"} type
 * @property {number} id
 * @property {string} target
 * @property {boolean} [is_ready] The countdown has ended, so the contest's clock may start.
 * @property {boolean} [is_resumed] Nobody tapped, so the request must not join a match.
 */

/**
 * A request to save a player's slides in a game. The server skips the slides that it already has.
 * @typedef {object} SlidesRequest
 * @property {"slides"} type
 * @property {number} id
 * @property {number} game
 * @property {number} seen How many slides the game had before the first of these.
 * @property {string[]} slides Each is a path, or `undo`.
 * @property {boolean} [is_late] The slides were made a while ago, and not as they arrive.
 */

/**
 * A report that the player whose turn it is can see the shared board.
 * The server then starts the clock for that turn.
 * @typedef {object} SeenRequest
 * @property {"seen"} type
 * @property {number} id
 * @property {number} revision
 */

/**
 * A request for the coach's step in the open game, or for the tile to move next.
 * @typedef {object} HintRequest
 * @property {"hint"} type
 * @property {number} id
 * @property {boolean} [is_sure] The player accepts that a hint costs the game's points or records.
 * @property {number} [coached_game] The coached game's id, if the page is asking automatically.
 */

/**
 * A request to judge the moves that have been made from one of a lesson's positions.
 * @typedef {object} LessonRequest
 * @property {"lesson"} type
 * @property {number} id
 * @property {LessonName} name
 * @property {number} position
 * @property {string} path
 * @property {number} [judged] This many of the moves need no judging.
 */

/**
 * A request for a simple action in the open game, such as giving up or passing the turn.
 * @typedef {object} DoRequest
 * @property {"do"} type
 * @property {number} id
 * @property {Verb} verb
 */

/**
 * A request to play again after the open game.
 * If another game is already in progress in the same chat, the server opens that game instead.
 * @typedef {object} AgainRequest
 * @property {"again"} type
 * @property {number} id
 */

/**
 * A request for the game that should follow the open one, which has been won.
 * If another game is already in progress in the same chat, the server opens that game instead.
 * @typedef {object} NextRequest
 * @property {"next"} type
 * @property {number} id
 */

/**
 * A request to start a private game, at the chat's size and level.
 * @typedef {object} StartRequest
 * @property {"start"} type
 * @property {number} id
 * @property {string | null} [picture]
 * @property {number} [upload] The id of an uploaded photo, to play in place of a gallery picture.
 * @property {number} [replacing] The id of the game that the player has agreed to give up.
 */

/**
 * A request to change one of the settings of the player's private chat.
 * @typedef {object} SetRequest
 * @property {"set"} type
 * @property {number} id
 * @property {string} name
 * @property {string} choice
 */

/**
 * A request to turn the reminder of the daily puzzle on or off.
 * @typedef {object} RemindRequest
 * @property {"remind"} type
 * @property {number} id
 * @property {boolean} is_on
 * @property {number | null} [minute] Minutes after midnight. With none, the last time is kept.
 * @property {string} [zone] The device's time zone, for a chat that has none.
 */

/**
 * A request for the review of the open game, which shows where moves were wasted.
 * The game must have ended.
 * @typedef {object} ReviewRequest
 * @property {"review"} type
 * @property {number} id
 */

/**
 * A request to make a card. The reply lists the ways in which the player can send the card.
 * @typedef {object} ShareRequest
 * @property {"share"} type
 * @property {number} id
 * @property {ShareKind} kind
 * @property {string | null} [picture] The picture of a race or a Together card.
 * @property {number} [subject] The id of the game or of the upload to send.
 * @property {boolean} [is_sure] The player accepts that the card shares their photo.
 * @property {boolean} [may_prepare] The client can send a prepared message.
 */

/**
 * A request for the list of the cards that the player has sent.
 * @typedef {object} CardsRequest
 * @property {"cards"} type
 * @property {number} id
 * @property {number | null} [withdraw] The id of a card to withdraw first, or 0 for all of them.
 */

/**
 * A request to take the player out of a match.
 * @typedef {object} LeaveMatchRequest
 * @property {"leave_match"} type
 * @property {number} id
 * @property {number} match The match's id.
 */

/**
 * A request to resend the games to offer, made when the app is brought back to the front.
 * @typedef {object} OffersRequest
 * @property {"offers"} type
 * @property {number} id
 */

/**
 * A request to open a race in one of the player's groups, for which the page has no link.
 * @typedef {object} OpenRaceRequest
 * @property {"open_race"} type
 * @property {number} id
 * @property {number} race The id that an `Offer` gave.
 */

/**
 * A request that tests the connection and keeps it open.
 * @typedef {object} PingRequest
 * @property {"ping"} type
 * @property {number} id
 */

/** @typedef {HelloRequest | OpenRequest | SlidesRequest | SeenRequest | HintRequest | LessonRequest | DoRequest | AgainRequest | NextRequest | StartRequest | SetRequest | RemindRequest | ReviewRequest | ShareRequest | CardsRequest | LeaveMatchRequest | OffersRequest | OpenRaceRequest | PingRequest} Request */

// Replies

/**
 * A reply which says only that the request was carried out.
 * @typedef {object} EmptyReply
 * @property {"reply"} type
 * @property {number} id
 */

/**
 * A reply that says why the server refused a request.
 * Any request but `hello` may get this in place of its usual reply.
 * @typedef {object} RefusalReply
 * @property {"reply"} type
 * @property {number} id
 * @property {string} refusal The refusal's name, such as `HintCosts`.
 * @property {string} text The reason, in the player's language.
 * @property {number} [game] With `GameHasMoves`, the id of the game in progress.
 */

/**
 * The reply to a sign-in, with a token and the language of the player's chat.
 * The token signs in later connections, and authorises downloads of pictures.
 * @typedef {object} HelloReply
 * @property {"reply"} type
 * @property {number} id
 * @property {string} token
 * @property {string} language
 * @property {boolean} has_main_app The operator has made this the bot's main app, in BotFather.
 * @property {boolean} has_inline_mode A card can be sent as an inline message.
 */

/**
 * A reply that says which screen the server has opened.
 * The screen's data follows in a separate message.
 * @typedef {object} OpenReply
 * @property {"reply"} type
 * @property {number} id
 * @property {string} target
 * @property {number} player The player id of the person using the app.
 * @property {boolean} offers_course The player is new, and is to be offered the first lesson.
 */

/**
 * A reply that says how many of a player's slides the server has saved.
 * @typedef {object} SlidesReply
 * @property {"reply"} type
 * @property {number} id
 * @property {number} revision The game's revision after the last slide that counted.
 * @property {string | null} wait If it is someone else's turn, the text that says so.
 * @property {string} [reason] If the rest of the slides were refused, the text that says why.
 */

/**
 * The reply to a request for a hint: the coach's `step`, or else the shortest path's next `tile`
 * with a `text`. It has none of them while the solver is still working.
 * @typedef {object} HintReply
 * @property {"reply"} type
 * @property {number} id
 * @property {number} [tile]
 * @property {string} [text]
 * @property {Step} [step]
 */

/**
 * The reply to a lesson's moves.
 * @typedef {object} LessonReply
 * @property {"reply"} type
 * @property {number} id
 * @property {Step | null} step The coach's next step, or null if the moves finish the lesson.
 * @property {Mistake | null} mistake
 */

/**
 * A reply that carries the review of an ended game.
 * @typedef {object} ReviewReply
 * @property {"reply"} type
 * @property {number} id
 * @property {Review} review
 */

/**
 * A reply with each way to send a card. If the card would share the player's photo, the reply has
 * only a warning, unless the request had `is_sure`.
 * @typedef {object} ShareReply
 * @property {"reply"} type
 * @property {number} id
 * @property {string} [prepared] The id of a prepared message.
 * @property {string} [query] The inline query that gives the card.
 * @property {string} [url] A link for Telegram to open, if neither of those works.
 * @property {string} [warning]
 */

/**
 * A reply that lists the cards which the player has sent.
 * @typedef {object} CardsReply
 * @property {"reply"} type
 * @property {number} id
 * @property {[number, string][]} cards Each card's id and name.
 * @property {string} warning The text that says what withdrawing a card does.
 */

/**
 * A reply that says, in a sentence, when the player will be reminded.
 * @typedef {object} RemindReply
 * @property {"reply"} type
 * @property {number} id
 * @property {string} text
 */

/** @typedef {EmptyReply | RefusalReply | HelloReply | OpenReply | SlidesReply | HintReply | LessonReply | ReviewReply | ShareReply | CardsReply | RemindReply} Reply */

/**
 * The reply that each type of request gets, unless it is refused.
 * @typedef {object} Replies
 * @property {HelloReply} hello
 * @property {OpenReply} open
 * @property {SlidesReply} slides
 * @property {EmptyReply} seen
 * @property {HintReply} hint
 * @property {LessonReply} lesson
 * @property {OpenReply | EmptyReply} do `restart`, `practise` and `rematch` open another screen.
 * @property {OpenReply} again
 * @property {OpenReply} next
 * @property {OpenReply} start
 * @property {EmptyReply} set
 * @property {RemindReply} remind
 * @property {ReviewReply} review
 * @property {ShareReply} share
 * @property {CardsReply} cards
 * @property {EmptyReply} leave_match
 * @property {EmptyReply} offers
 * @property {OpenReply} open_race
 * @property {EmptyReply} ping
 */

// Views. A view is the whole data of one screen or panel, which the server sends unasked. Only the
// latest view of each type matters.

/**
 * The data of home: today's puzzle, the games that are waiting, and the gallery.
 * @typedef {object} HomeView
 * @property {"home"} type
 * @property {string} target
 * @property {Daily} daily
 * @property {Waiting[]} waiting
 * @property {number} stars The sum of the stars on all the pictures.
 * @property {Setting[]} settings The size and the level of a new game.
 * @property {GalleryPicture[]} pictures
 * @property {number} lessons_done
 * @property {number} lessons
 */

/**
 * The data of the player's own page.
 * @typedef {object} ProgressView
 * @property {"progress"} type
 * @property {string} target
 * @property {number} solves
 * @property {number} stars
 * @property {number} streak
 * @property {number} longest_streak
 * @property {Calendar} calendar
 * @property {Bests[]} bests
 * @property {string} footnote The sentence that says which games set records.
 * @property {Link[]} groups The leaderboards of the player's groups.
 * @property {Solve[]} wins One page of past solves, the newest first.
 * @property {string | null} newer The target of the page of newer solves.
 * @property {string | null} older The target of the page of older solves.
 */

/**
 * One page of a group's leaderboard, or of the table of a contest or a match.
 * @typedef {object} TableView
 * @property {"table"} type
 * @property {string} target
 * @property {string} title
 * @property {string} subtitle
 * @property {Link[]} tabs The group's tables.
 * @property {string} tab The target of the tab that is open.
 * @property {TableRow[]} rows
 * @property {TableRow | null} own The player's own row, if it is on another page.
 * @property {string | null} previous The target of the page before.
 * @property {string | null} next The target of the page after.
 */

/**
 * The settings of the player's private chat.
 * @typedef {object} SettingsView
 * @property {"settings"} type
 * @property {string} target
 * @property {Setting[]} settings
 * @property {Setting} reminder Its choices are `off`, and times in minutes after midnight.
 * @property {string | null} reminder_note When the reminder comes, or why it can't.
 */

/**
 * The list of lessons.
 * @typedef {object} CourseView
 * @property {"course"} type
 * @property {string} target
 * @property {LessonEntry[]} lessons
 */

/**
 * One lesson.
 * @typedef {object} LessonView
 * @property {"lesson"} type
 * @property {string} target
 * @property {LessonName} name
 * @property {string} title
 * @property {string} aim
 * @property {number[]} lit The tiles that the lesson is about.
 * @property {Step[]} steps The coach's way from the first position to the lesson's end.
 * @property {number} fresh The number of a position to play alone.
 * @property {number[]} fresh_cells
 * @property {Link | null} next
 */

/**
 * The data of the waiting screen that a player sees before starting a race or a daily puzzle.
 * It has the goal picture, but not the board.
 * @typedef {object} LobbyView
 * @property {"lobby"} type
 * @property {string} target
 * @property {string} picture The picture's hash.
 * @property {string} title
 * @property {Size} size
 * @property {string} level_name
 * @property {boolean} hides_goal The picture is a surprise, and is not to be shown.
 * @property {Contest} contest
 * @property {Match | null} match
 */

/**
 * The whole state of one game, as the server sends it to the page.
 * @typedef {object} GameView
 * @property {"game"} type
 * @property {string} target
 * @property {number} id
 * @property {string} picture The picture's hash.
 * @property {string} title
 * @property {Size} size
 * @property {string} level_name
 * @property {Status} status
 * @property {number[]} cells The tiles in reading order, and then the pocket. The gap is 0.
 * @property {number} revision
 * @property {number} moves
 * @property {string[]} undo The paths that undo can take back. It takes the last one first.
 * @property {number | null} started_at
 * @property {boolean} is_time_unknown The game's clock can't be trusted, so no time is shown.
 * @property {boolean} shows_numbers
 * @property {boolean} hides_goal The picture is a surprise, and is shown whole only at the win.
 * @property {string | null} shuffle The shuffle to animate: null for none, empty if unknown.
 * @property {string | null} solution The path that solves a game which was given up.
 * @property {ContestEntry | null} contest
 * @property {number | null} to_beat In a challenge, the challenger's number of moves.
 * @property {Group | null} group
 * @property {Result | null} result
 * @property {boolean} is_coached The coach was left on in this private game.
 * @property {number | null} offers_coach_until The coach is offered until this revision.
 */

/**
 * A notice that replaces a screen which can't be shown, and says why.
 * @typedef {object} ClosedView
 * @property {"closed"} type
 * @property {string} target
 * @property {string} text
 */

/**
 * A message that says which game, if any, is in progress in the same chat as the open game.
 * @typedef {object} NextView
 * @property {"next"} type
 * @property {number | null} game
 */

/**
 * The standings of the race or daily puzzle that the open game is part of.
 * The server sends only the leaders and the rows around the player's own.
 * @typedef {object} RivalsView
 * @property {"rivals"} type
 * @property {number} count How many rows the full standings have.
 * @property {Rival[]} rows
 * @property {Match | null} match
 * @property {boolean} may_end The player started this race, and all its racers are done.
 * @property {boolean} may_rematch The player started this race or match, and nobody is playing it.
 */

/**
 * A message that gives the news from the player's match, whatever screen is open.
 * @typedef {object} CallView
 * @property {"call"} type
 * @property {Call | null} call
 * @property {number[]} matches The ids of the latest matches that the player has joined.
 * @property {number[]} going The ids of the matches that the player is in, and that have not ended.
 * @property {Offer[]} offers Games whose links the player may have tapped, the likeliest first.
 */

/**
 * A message that says why the server is closing the connection for good.
 * @typedef {object} Goodbye
 * @property {"goodbye"} type
 * @property {string} refusal
 * @property {string} text
 */

/** @typedef {HomeView | ProgressView | TableView | SettingsView | CourseView | LessonView | LobbyView} FixedView */
/** @typedef {FixedView | GameView | ClosedView | NextView | RivalsView | CallView} View */
/** @typedef {View | Goodbye} Push */

// Parts of views and replies

/**
 * One of the chat's settings.
 * @typedef {object} Setting
 * @property {string} name
 * @property {string} title
 * @property {[string, string][]} choices Each value that the setting may have, with its name.
 * @property {string} chosen
 */

/**
 * One day of the streak's calendar.
 * @typedef {object} Day
 * @property {string} label
 * @property {string} name The whole date, for a screen reader.
 * @property {boolean} is_solved
 * @property {boolean} is_today
 * @property {string | null} target The day's puzzle, if it can still be played.
 */

/**
 * Today's daily puzzle as home shows it.
 * @typedef {object} Daily
 * @property {string} day
 * @property {number} ends_at
 * @property {Status | null} status The state of the player's first attempt, if they have begun.
 * @property {string | null} picture The name of a picture in the gallery.
 * @property {string} detail
 * @property {number | null} stars
 * @property {string | null} streak
 * @property {Day[]} week The last seven days, ending with today.
 * @property {boolean} offers_reminder
 */

/**
 * A game or a match that the player has begun.
 * @typedef {object} Waiting
 * @property {string} target
 * @property {string} title
 * @property {string} detail
 * @property {string | null} picture The name of a picture in the gallery.
 * @property {number | null} opens_at
 * @property {number | null} ends_at
 */

/**
 * One of the gallery's pictures.
 * @typedef {object} GalleryPicture
 * @property {string} name
 * @property {string} title
 * @property {number} stars The most that the player has won on it, or 0.
 * @property {number | null} size The size at which those stars were won.
 */

/**
 * A few weeks of the streak's calendar.
 * @typedef {object} Calendar
 * @property {string} title
 * @property {string[]} weekdays
 * @property {Day[]} days
 * @property {string | null} earlier The target that shows the weeks before.
 * @property {string | null} later The target that shows the weeks after.
 */

/**
 * The player's personal bests on one kind of board.
 * @typedef {object} Bests
 * @property {string} title
 * @property {string} solves
 * @property {string[]} lines
 */

/**
 * A screen that another screen leads to.
 * @typedef {object} Link
 * @property {string} target
 * @property {string} title
 */

/**
 * One of the coach's steps, whose moves take `tile` to `cell`.
 * @typedef {object} Step
 * @property {number[]} start The board from which `path` is played.
 * @property {string} path
 * @property {number} tile
 * @property {number[]} named The tiles that the step is about.
 * @property {number} cell An index in the board's cells.
 * @property {number[]} settled The tiles that the method has no need to move again.
 * @property {string} stage
 * @property {string} text
 */

/**
 * A wrong move in a lesson.
 * @typedef {object} Mistake
 * @property {number} at How many moves came before it.
 * @property {string} text
 */

/**
 * One lesson, as the course lists it.
 * @typedef {object} LessonEntry
 * @property {string} target
 * @property {string} title
 * @property {string} detail
 * @property {boolean} is_done
 */

/**
 * One player's row in a table.
 * @typedef {object} TableRow
 * @property {number} place
 * @property {string} name
 * @property {string} result
 * @property {boolean} is_own
 */

/**
 * The game that the Next button would open.
 * @typedef {object} Upcoming
 * @property {number | null} game The id of the game, if it is one that is already going.
 * @property {string} title The picture's title, or empty if it is left to chance.
 * @property {string} detail
 */

/**
 * One of the player's past wins.
 * @typedef {object} Solve
 * @property {string} target
 * @property {string | null} picture The name of a picture in the gallery.
 * @property {string} title
 * @property {string} detail
 * @property {number | null} stars
 * @property {number} at
 */

/**
 * A race or a daily puzzle, as its waiting screen describes it.
 * @typedef {object} Contest
 * @property {boolean} is_daily
 * @property {Ranking} ranks_by
 * @property {number} ends_at
 * @property {Card | null} card
 */

/**
 * The card by which the player came to a contest.
 * @typedef {object} Card
 * @property {string} heading Who sent it.
 * @property {string} aim What there is to do, such as a result to beat.
 */

/**
 * The race or daily puzzle that a game is part of, and the player whose game it is.
 * @typedef {object} ContestEntry
 * @property {boolean} is_daily
 * @property {Ranking} ranks_by
 * @property {number} ends_at
 * @property {Card | null} card
 * @property {number | null} player
 * @property {string} name
 * @property {boolean} earns_nothing The game is practice, and has no place in the standings.
 * @property {boolean} has_hints Nobody can earn a place any more, so hints are allowed.
 * @property {string | null} past_day The name of a daily puzzle's day, if that day is over.
 * @property {number | null} last_call_at When the round ends, unless this game has a move by then.
 */

/**
 * The standings and the latest round of a match, which is a series of races.
 * @typedef {object} Match
 * @property {number} id
 * @property {string} title
 * @property {string[]} standings A line of text for each of the leaders.
 * @property {number} joined
 * @property {boolean} is_joined The player is in the match, and has not left or been dropped.
 * @property {number | null} opens_at When the latest round opens, or null once it has opened.
 * @property {string | null} next The target of a later round, if there is one to go on to.
 * @property {boolean} is_over
 */

/**
 * The news that a match has for one of its players, such as that a round is about to open.
 * @typedef {object} Call
 * @property {number} match The match's id.
 * @property {Part} part
 * @property {string} text The round's name, or else how the match has ended for the player.
 * @property {number | null} opens_at When the latest round opens, or null once it has opened.
 * @property {number | null} last_call_at When the round ends, unless the player has moved by then.
 * @property {string | null} target The target of the latest round, unless the match is over.
 */

/**
 * A game or a contest that the page may offer to open, in place of the screen that it shows.
 * @typedef {object} Offer
 * @property {string} key The offer's id. It changes when the game should be offered again.
 * @property {string} text
 * @property {boolean} is_own The player has started or joined it, or followed its link.
 * @property {string | null} target The screen to open, or null for someone else's race.
 * @property {number | null} race The id with which `open_race` opens someone else's race.
 */

/**
 * The players who have a shared board open, and the queue of those who take turns on it.
 * Players are given by their player ids.
 * @typedef {object} Group
 * @property {Record<number, string>} names The names of `mover`, and of the first few players in
 *   `here` and in `queue`.
 * @property {number | null} mover Who made the last slide.
 * @property {number[]} here The first few of those who have the board open.
 * @property {number} here_count
 * @property {number[]} queue The turn queue, with the player whose turn it is first.
 * @property {number[]} missed Those in `queue` whose last turn was skipped.
 * @property {boolean} is_paused Nobody holds the turn, so anyone may move.
 * @property {number} slides_left
 * @property {number | null} turn_starts_at
 * @property {number | null} turn_ends_at
 * @property {number | null} may_skip_at From when anyone may skip the turn, if turns have no limit.
 */

/**
 * The time, par and stars of a won game, with notes on its points and records.
 * @typedef {object} Result
 * @property {number | null} time
 * @property {number | null} par
 * @property {number | null} stars
 * @property {boolean} is_best The game holds one of its player's personal bests.
 * @property {string | null} sharing The share button's label, or null if the win can't be shared.
 * @property {string[]} notes
 * @property {Upcoming | null} next
 * @property {boolean} has_upload The picture is a photo, which can be played again.
 */

/**
 * One player's row in the standings of a race or a daily puzzle.
 * @typedef {object} Rival
 * @property {number} index The row's position in the full standings, from 0.
 * @property {number} game
 * @property {number | null} player
 * @property {string} name
 * @property {Status} status
 * @property {number} placed How many tiles are where they belong.
 * @property {number} moves
 * @property {number | null} place
 * @property {number | null} time
 */

/**
 * The moves of an ended game, with the places where the player wasted moves.
 * @typedef {object} Review
 * @property {number[]} start The cells of the starting board.
 * @property {string} own The path that was played.
 * @property {string | null} solution The best known solution, unless it is secret or unknown.
 * @property {boolean} is_fewest No path is shorter than the solution.
 * @property {[number, number, string][] | null} losses Each mistake's index in `own`, the moves that it lost, and a better move.
 * @property {boolean} is_exact The losses are proven, and not estimated.
 * @property {boolean} is_pending The solver is still working, so the page should ask again.
 * @property {[number, number | null][]} splits Each row's moves and time. The last two rows are one.
 * @property {Link | null} lesson The lesson that would help most.
 */

export {};
