// The looser types that the page's modules are checked against, until each has moved to types.js.

/**
 * @typedef {object} Deal
 * @property {string} target
 * @property {string} picture
 * @property {string} title
 * @property {number} size
 * @property {string} level
 * @property {string} level_name
 */

/** @typedef {{ sizes: [number, string][], levels: [string, string][] }} Choices */
/** @typedef {{ is_daily: boolean, ends_at: number }} Contest */
/** @typedef {"playing" | "won" | "stopped" | "given_up"} Status */

/**
 * @typedef {object} Position
 * @property {number} revision
 * @property {number[]} cells Tiles in reading order, then the pocket; 0 is the gap.
 * @property {number} moves
 * @property {string[]} undo The paths that undo would take back, the next last.
 */

/**
 * @typedef {object} Group
 * @property {Record<number, string>} names
 * @property {number | null} mover
 * @property {number[]} here
 * @property {number} here_count
 * @property {number[]} queue
 * @property {boolean} is_paused
 * @property {number} slides_left
 * @property {number | null} turn_starts_at
 * @property {number | null} turn_ends_at
 */

/**
 * @typedef {object} GameFields
 * @property {"game"} type
 * @property {number} id
 * @property {Status} status
 * @property {number | null} started_at
 * @property {boolean} shows_numbers
 * @property {string | null} shuffle
 * @property {string | null} solution
 * @property {Contest & { player: number, name: string, earns_nothing: boolean } | null} contest
 * @property {Group | null} group
 * @property {{ time: number | null, par: number | null, stars: number | null, notes: string[], may_challenge: boolean } | null} result
 * @property {number | null} to_beat
 * @property {Choices | null} choices
 */
/** @typedef {Deal & Position & GameFields} GameState */

/**
 * @typedef {object} Rival
 * @property {number} index
 * @property {number} game
 * @property {number} player
 * @property {string} name
 * @property {Status} status
 * @property {number} placed
 * @property {number} moves
 * @property {number | null} place
 * @property {number | null} time
 */
/** @typedef {{ type: "rivals", count: number, rows: Rival[], match: Match | null }} Rivals */

/**
 * @typedef {object} Match
 * @property {string} title
 * @property {string[]} standings
 * @property {number} joined
 * @property {number | null} opens_at Of its latest round, until that has opened.
 * @property {string | null} next The target of a later round.
 * @property {boolean} is_over
 */

/**
 * @typedef {object} Gallery
 * @property {"gallery"} type
 * @property {string} target
 * @property {[name: string, title: string][]} pictures
 * @property {Choices} choices
 * @property {number} size
 * @property {string} level
 * @property {number | null} running
 * @property {{ target: string, name: string, result: string }[]} solves
 * @property {string[]} past_days Yesterday first.
 */

/** @typedef {Deal & { type: "lobby", contest: Contest, match: Match | null }} Lobby */
/** @typedef {{ type: "closed", target: string, text: string }} Closed */
/** @typedef {{ type: "goodbye", refusal: string, text: string }} Goodbye */
/** @typedef {{ type: "next", game: number | null }} Next */

/**
 * @typedef {object} Review
 * @property {number[]} start
 * @property {string} own
 * @property {string | null} solution
 * @property {boolean} is_fewest
 * @property {[at: number, moves: number, better: string][] | null} losses
 * @property {boolean} is_exact
 * @property {boolean} is_pending
 */

/**
 * @typedef {object} Reply
 * @property {"reply"} type
 * @property {number} id
 * @property {string} [refusal]
 * @property {string} [text]
 * @property {string} [token]
 * @property {string} [language]
 * @property {string} [target]
 * @property {number} [player]
 * @property {number} [game]
 * @property {number} [revision]
 * @property {string | null} [wait]
 * @property {number} [tile]
 * @property {string} [url]
 * @property {Review} [review]
 */

/** @typedef {GameState | Gallery | Lobby | Closed | Goodbye | Next | Rivals} Push */
/** @typedef {{ type: string } & Record<string, unknown>} Request */

export {};
