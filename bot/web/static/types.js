// The shapes of all that the page and the server send each other. No browser loads this file.
//
// A test compares these types with the server's, so keep to the two forms that it can read: an
// object with one `@property` a line, and a one-line alias or union. Types that only the page uses
// belong in the module that uses them. Every moment is in milliseconds since 1970, by the server's
// clock, and every duration is in milliseconds.

// Plain values

/** @typedef {3 | 4 | 5 | 6} Size */
/** @typedef {"easy" | "classic" | "hard"} Level */
/** @typedef {"playing" | "won" | "stopped" | "given_up"} Status */
/** @typedef {"time" | "moves"} Ranking */
/** @typedef {"restart" | "give_up" | "practise" | "join" | "leave" | "pass"} Verb */

// Targets. A target names a screen. It travels as a string, which targets.js reads and writes.

/**
 * The player's current game, or the gallery if there is none. Its string is empty.
 * @typedef {object} CurrentTarget
 * @property {"current"} type
 */

/**
 * The gallery. Its string is `gallery`.
 * @typedef {object} GalleryTarget
 * @property {"gallery"} type
 */

/**
 * Today's daily puzzle. Its string is `daily`.
 * @typedef {object} DailyTarget
 * @property {"daily"} type
 */

/**
 * An earlier day's puzzle, played for practice. Its string is like `past_3`.
 * @typedef {object} PastDailyTarget
 * @property {"past_daily"} type
 * @property {number} days_ago
 */

/**
 * One game. Its string is like `g12`.
 * @typedef {object} GameTarget
 * @property {"game"} type
 * @property {number} game_id
 */

/**
 * The contest that a scoreboard shows. Its string is the scoreboard's token, like `c_5f3a`.
 * @typedef {object} ScoreboardTarget
 * @property {"scoreboard"} type
 * @property {string} token
 */

/** @typedef {CurrentTarget | GalleryTarget | DailyTarget | PastDailyTarget | GameTarget | ScoreboardTarget} Target */

// Requests. The socket gives each a rising `id`, which its reply repeats.

/**
 * Signs in, with a token or else with Telegram's launch data. It is a connection's first request.
 * @typedef {object} HelloRequest
 * @property {"hello"} type
 * @property {number} id
 * @property {string} version
 * @property {string} [launch]
 * @property {string} [token]
 */

/**
 * Opens the screen that a target names.
 * @typedef {object} OpenRequest
 * @property {"open"} type
 * @property {number} id
 * @property {string} target
 * @property {boolean} [is_ready] The countdown has ended, so the contest's clock may start.
 * @property {boolean} [is_resumed] The page is reconnecting or refreshing, and nobody tapped.
 */

/**
 * Saves slides. The server skips those that it already has.
 * @typedef {object} SlidesRequest
 * @property {"slides"} type
 * @property {number} id
 * @property {number} game
 * @property {number} seen The revision on which the first of the slides was made.
 * @property {string[]} slides Each is a path, or `undo`.
 * @property {boolean} [is_late] The slides were made a while ago, so the game's time is unknown.
 */

/**
 * Reports that the holder has the shared board on their screen, which starts their turn's clock.
 * @typedef {object} SeenRequest
 * @property {"seen"} type
 * @property {number} id
 * @property {number} revision
 */

/**
 * Asks which tile to move next in the open game.
 * @typedef {object} HintRequest
 * @property {"hint"} type
 * @property {number} id
 * @property {boolean} [is_sure] The player accepts that a hint costs them the game's points.
 */

/**
 * Acts on the open game or on its turn queue.
 * @typedef {object} DoRequest
 * @property {"do"} type
 * @property {number} id
 * @property {Verb} verb
 */

/**
 * Starts another game after the open one, or opens the game that is already going in its chat.
 * @typedef {object} AgainRequest
 * @property {"again"} type
 * @property {number} id
 * @property {Size | null} [size]
 * @property {Level | null} [level]
 */

/**
 * Starts a private game on a picture of the gallery.
 * @typedef {object} StartRequest
 * @property {"start"} type
 * @property {number} id
 * @property {string | null} [picture]
 * @property {Size | null} [size]
 * @property {Level | null} [level]
 * @property {number} [replacing] The id of the game that the player has agreed to give up.
 */

/**
 * Asks for the review of the open game, which has ended.
 * @typedef {object} ReviewRequest
 * @property {"review"} type
 * @property {number} id
 */

/**
 * Asks for a link that challenges a friend to the open game's deal.
 * @typedef {object} ChallengeRequest
 * @property {"challenge"} type
 * @property {number} id
 * @property {boolean} [is_sure] The player accepts that the link shares their photo.
 */

/**
 * Tests the connection, and keeps it open.
 * @typedef {object} PingRequest
 * @property {"ping"} type
 * @property {number} id
 */

/** @typedef {HelloRequest | OpenRequest | SlidesRequest | SeenRequest | HintRequest | DoRequest | AgainRequest | StartRequest | ReviewRequest | ChallengeRequest | PingRequest} Request */

// Replies

/**
 * Says that a request was carried out, and has nothing more to tell.
 * @typedef {object} EmptyReply
 * @property {"reply"} type
 * @property {number} id
 */

/**
 * Says why a request did nothing. Any request but `hello` may get this in place of its own reply.
 * @typedef {object} RefusalReply
 * @property {"reply"} type
 * @property {number} id
 * @property {string} refusal The refusal's name, such as `HintCosts`.
 * @property {string} text The reason, in the player's language.
 * @property {number} [game] With `GameHasMoves`, the id of the game that is going.
 */

/**
 * Gives the token for later connections and for pictures, and the language of the player's chat.
 * @typedef {object} HelloReply
 * @property {"reply"} type
 * @property {number} id
 * @property {string} token
 * @property {string} language
 */

/**
 * Says which screen has been opened. The screen's view follows in a message of its own.
 * @typedef {object} OpenReply
 * @property {"reply"} type
 * @property {number} id
 * @property {string} target
 * @property {number} player The player id of whoever is at the page.
 */

/**
 * Says how many of the slides are saved.
 * @typedef {object} SlidesReply
 * @property {"reply"} type
 * @property {number} id
 * @property {number} revision The game's revision after the last slide that counted.
 * @property {string | null} wait If it is someone else's turn, the words that say so.
 */

/**
 * Names the tile to move. It has neither `tile` nor `text` while the solver is still working.
 * @typedef {object} HintReply
 * @property {"reply"} type
 * @property {number} id
 * @property {number} [tile]
 * @property {string} [text]
 */

/**
 * Carries the review of an ended game.
 * @typedef {object} ReviewReply
 * @property {"reply"} type
 * @property {number} id
 * @property {Review} review
 */

/**
 * Carries either the link that shares a challenge, or a warning that it would share a photo.
 * @typedef {object} ChallengeReply
 * @property {"reply"} type
 * @property {number} id
 * @property {string} [url]
 * @property {string} [text]
 */

/** @typedef {EmptyReply | RefusalReply | HelloReply | OpenReply | SlidesReply | HintReply | ReviewReply | ChallengeReply} Reply */

/**
 * The reply that each type of request gets, unless it is refused.
 * @typedef {object} Replies
 * @property {HelloReply} hello
 * @property {OpenReply} open
 * @property {SlidesReply} slides
 * @property {EmptyReply} seen
 * @property {HintReply} hint
 * @property {OpenReply | EmptyReply} do Only `restart` and `practise` open another screen.
 * @property {OpenReply} again
 * @property {OpenReply} start
 * @property {ReviewReply} review
 * @property {ChallengeReply} challenge
 * @property {EmptyReply} ping
 */

// Views. The server sends each unasked and whole, so only the latest of a type matters.

/**
 * The pictures to choose from, and the ways to earlier games.
 * @typedef {object} GalleryView
 * @property {"gallery"} type
 * @property {string} target
 * @property {[string, string][]} pictures Each picture's name and title.
 * @property {Choices} choices
 * @property {Size} size The chat's usual size.
 * @property {Level} level The chat's usual level.
 * @property {number | null} running The id of the game that is going, if there is one.
 * @property {Solve[]} solves
 * @property {string[]} past_days The names of the last few days, yesterday first.
 */

/**
 * A contest before its clock starts. It has the goal picture, but not the board.
 * @typedef {object} LobbyView
 * @property {"lobby"} type
 * @property {string} target
 * @property {string} picture The picture's hash.
 * @property {string} title
 * @property {Size} size
 * @property {Level} level
 * @property {string} level_name
 * @property {Contest} contest
 * @property {Match | null} match
 */

/**
 * One game, as the server has it.
 * @typedef {object} GameView
 * @property {"game"} type
 * @property {string} target
 * @property {number} id
 * @property {string} picture The picture's hash.
 * @property {string} title
 * @property {Size} size
 * @property {Level} level
 * @property {string} level_name
 * @property {Status} status
 * @property {number[]} cells The tiles in reading order, and then the pocket. The gap is 0.
 * @property {number} revision
 * @property {number} moves
 * @property {string[]} undo The paths that undo can take back. It takes the last one first.
 * @property {number | null} started_at
 * @property {boolean} shows_numbers
 * @property {string | null} shuffle The path to play out first: null for none, empty if unknown.
 * @property {string | null} solution The path that solves a game which was given up.
 * @property {ContestEntry | null} contest
 * @property {number | null} to_beat In a challenge, the challenger's number of moves.
 * @property {Group | null} group
 * @property {Result | null} result
 * @property {Choices | null} choices What the next game can be, once this one has ended.
 */

/**
 * Stands in for a screen that can't be shown, and says why.
 * @typedef {object} ClosedView
 * @property {"closed"} type
 * @property {string} target
 * @property {string} text
 */

/**
 * Names the game that is going in the open game's chat.
 * @typedef {object} NextView
 * @property {"next"} type
 * @property {number | null} game
 */

/**
 * The table of the open game's contest. It has the leaders and the rows around the player's own.
 * @typedef {object} RivalsView
 * @property {"rivals"} type
 * @property {number} count How many rows the whole table has.
 * @property {Rival[]} rows
 * @property {Match | null} match
 */

/**
 * Says why the server is closing the connection for good.
 * @typedef {object} Goodbye
 * @property {"goodbye"} type
 * @property {string} refusal
 * @property {string} text
 */

/** @typedef {GalleryView | LobbyView | GameView | ClosedView | NextView | RivalsView} View */
/** @typedef {View | Goodbye} Push */

// Parts of views and replies

/**
 * The sizes and levels that a new game can have, each with its name.
 * @typedef {object} Choices
 * @property {[Size, string][]} sizes
 * @property {[Level, string][]} levels
 */

/**
 * One of the player's recent wins.
 * @typedef {object} Solve
 * @property {string} target
 * @property {string} name
 * @property {string} result
 */

/**
 * A race or the daily, as its lobby shows it.
 * @typedef {object} Contest
 * @property {boolean} is_daily
 * @property {Ranking} ranks_by
 * @property {number} ends_at
 */

/**
 * The contest that a game is part of, and whose game it is.
 * @typedef {object} ContestEntry
 * @property {boolean} is_daily
 * @property {Ranking} ranks_by
 * @property {number} ends_at
 * @property {number | null} player
 * @property {string} name
 * @property {boolean} earns_nothing The game is practice, and has no place in the table.
 */

/**
 * A match, as seen from one of its rounds.
 * @typedef {object} Match
 * @property {string} title
 * @property {string[]} standings A line of text for each of the leaders.
 * @property {number} joined
 * @property {number | null} opens_at When the latest round opens, or null once it has opened.
 * @property {string | null} next The target of a later round, if there is one to go on to.
 * @property {boolean} is_over
 */

/**
 * The people at a shared board, by their player ids, and its turn queue.
 * @typedef {object} Group
 * @property {Record<number, string>} names The mover, and the first few of `here` and of `queue`.
 * @property {number | null} mover Who made the last slide.
 * @property {number[]} here The first few of those who have the board open.
 * @property {number} here_count
 * @property {number[]} queue The turn queue, with the holder first.
 * @property {boolean} is_paused Nobody holds the turn, so anyone may move.
 * @property {number} slides_left
 * @property {number | null} turn_starts_at
 * @property {number | null} turn_ends_at
 */

/**
 * What a won game came to.
 * @typedef {object} Result
 * @property {number | null} time
 * @property {number | null} par
 * @property {number | null} stars
 * @property {boolean} may_challenge
 * @property {string[]} notes
 */

/**
 * One row of a contest's table.
 * @typedef {object} Rival
 * @property {number} index The row's position in the whole table, from 0.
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
 * An ended game's moves, and where moves were lost.
 * @typedef {object} Review
 * @property {number[]} start The cells of the starting board.
 * @property {string} own The path that was played.
 * @property {string | null} solution The path that par counts, unless it is secret or unknown.
 * @property {boolean} is_fewest No path is shorter than the solution.
 * @property {[number, number, string][] | null} losses Each slip's index in `own`, the moves that it lost, and a better move.
 * @property {boolean} is_exact The losses are proven, and not estimated.
 * @property {boolean} is_pending The solver is still working, so the page should ask again.
 */

export {};
