// The API's JSON types, for `tsc`. No page loads this file.
// `npm run types` makes it from the server's OpenAPI document, so do not edit it.

/**
 * @typedef {object} Agreement
 * @property {string} engine_name
 * @property {number} agreed
 * @property {number} choices
 * @property {Stretch | null} stretch
 */

/**
 * @typedef {object} Analysis
 * @property {Engine} engine
 * @property {number} depth
 * @property {Direction | null} best
 * @property {number | null} target
 * @property {RatedMove[]} moves
 */

/**
 * @typedef {object} AnalysisRequest
 * @property {Board} board
 * @property {Engine | null} [engine]
 * @property {number | null} [depth]
 */

/** @typedef {"hint" | "replay" | "bot" | "engine_match" | "operator" | "unknown"} AssistedBy */

/** @typedef {number[][]} Board */

/** @typedef {"overall" | "online" | "device" | "bots" | "assisted"} BoardName */

/**
 * @typedef {object} Challenge
 * @property {string} token_prefix
 * @property {string} nonce
 */

/**
 * @typedef {object} CheckedGame
 * @property {Game} game
 * @property {string} name
 * @property {number | null} pace
 * @property {Agreement | null} agreement
 * @property {boolean} cleared
 * @property {Suspicion[]} suspicions
 */

/**
 * @typedef {object} CheckedGamePage
 * @property {CheckedGame[]} games
 * @property {string | null} next
 */

/**
 * @typedef {object} Claim
 * @property {boolean | null} [merge]
 * @property {Scope | null} [scope]
 * @property {string | null} [retry_key]
 */

/** @typedef {"malformed" | "unauthorized" | "forbidden" | "not_found" | "not_ranked" | "method_not_allowed" | "stale_turn" | "game_finished" | "game_active" | "cannot_undo" | "name_taken" | "seed_taken" | "too_many_games" | "too_large" | "invalid_request" | "illegal_move" | "rate_limited" | "internal" | "unavailable" | "contest_closed" | "no_games_left" | "unknown"} Code */

/**
 * @typedef {object} Contest
 * @property {string} id
 * @property {string} name
 * @property {string | null} code
 * @property {PlayerSummary | null} host
 * @property {Scoring} scoring
 * @property {number | null} games
 * @property {boolean} bots
 * @property {number} minutes
 * @property {number} entrants
 * @property {ContestStatus} status
 * @property {string | null} starts_at
 * @property {string | null} ends_at
 * @property {string} now
 */

/**
 * @typedef {object} ContestPage
 * @property {Contest[]} contests
 * @property {string | null} next
 */

/** @typedef {"waiting" | "running" | "ended"} ContestStatus */

/**
 * @typedef {object} CurvePoint
 * @property {number} turn
 * @property {number} score
 * @property {number} value
 * @property {number} target
 * @property {number | null} chance
 * @property {number | null} expected_score
 */

/** @typedef {"up" | "right" | "down" | "left"} Direction */

/** @typedef {"no_moves" | "player" | "deadline"} EndedBy */

/** @typedef {"network" | "heuristic"} Engine */

/**
 * @typedef {object} Entry
 * @property {number} rank
 * @property {PlayerSummary} player
 * @property {string} game_id
 * @property {Mode} mode
 * @property {number} score
 * @property {number} max_tile
 * @property {number} turn
 * @property {string} finished_at
 */

/** @typedef {Replay & {id: string, mode: Mode, score: number, finished_at: string}} ExportedGame */

/**
 * @typedef {object} Frame
 * @property {number} turn
 * @property {Board} board
 * @property {number} score
 * @property {Direction | null} direction
 * @property {number} gained
 * @property {Spawn | null} spawn
 * @property {Slide[]} slides
 */

/**
 * @typedef {object} FramePage
 * @property {Frame[]} frames
 * @property {string | null} next
 */

/**
 * @typedef {object} Game
 * @property {string} id
 * @property {PlayerSummary} player
 * @property {Mode} mode
 * @property {boolean} assisted
 * @property {AssistedBy | null} assisted_by
 * @property {Status} status
 * @property {Board} board
 * @property {number} score
 * @property {number} turn
 * @property {number} max_tile
 * @property {boolean} won
 * @property {Direction[]} legal_moves
 * @property {Seed | null} seed
 * @property {string} seed_sha256
 * @property {string} created_at
 * @property {string | null} finished_at
 * @property {string} moved_at
 * @property {EndedBy | null} ended_by
 * @property {string | null} contest_id
 */

/**
 * @typedef {object} GameCheck
 * @property {boolean} pending
 * @property {AssistedBy | null} assisted_by
 * @property {Stretch | null} stretch
 */

/**
 * @typedef {object} GamePage
 * @property {Game[]} games
 * @property {string | null} next
 */

/**
 * @typedef {object} GameScore
 * @property {string} game_id
 * @property {number} score
 * @property {boolean} counts
 * @property {string} finished_at
 */

/** @typedef {Analysis & {game: Game}} Hint */

/**
 * @typedef {object} HintRequest
 * @property {Engine | null} [engine]
 * @property {number | null} [depth]
 */

/**
 * @typedef {object} JoinContest
 * @property {string} code
 * @property {string | null} [name]
 */

/**
 * @typedef {object} Leaderboard
 * @property {BoardName} board
 * @property {Period} period
 * @property {number} total
 * @property {string | null} previous
 * @property {string | null} next
 * @property {Entry[]} entries
 */

/**
 * @typedef {object} LiveGames
 * @property {Game[]} games
 */

/**
 * @typedef {object} Mistake
 * @property {number} turn
 * @property {Direction} played
 * @property {Direction} best
 * @property {number} loss
 */

/** @typedef {"ranked" | "practice" | "device"} Mode */

/**
 * @typedef {object} Moment
 * @property {number} turn
 * @property {MomentKind} kind
 * @property {Direction} played
 * @property {Direction} best
 * @property {string} reason
 * @property {number} target
 * @property {number | null} chance_before
 * @property {number | null} chance_after
 */

/** @typedef {"blunder" | "mistake" | "inaccuracy" | "bad_luck"} MomentKind */

/**
 * @typedef {object} MoveRequest
 * @property {Direction} direction
 * @property {number | null} [turn]
 */

/**
 * @typedef {object} Moved
 * @property {Game} game
 * @property {boolean} moved
 * @property {number} gained
 * @property {Spawn | null} spawn
 * @property {Slide[]} slides
 */

/**
 * @typedef {object} NewContest
 * @property {string} name
 * @property {number} minutes
 * @property {Scoring | null} [scoring]
 * @property {number | null} [games]
 * @property {boolean | null} [bots]
 * @property {string | null} [starts_at]
 */

/**
 * @typedef {object} NewGame
 * @property {Seed | null} [seed]
 * @property {string | null} [contest_id]
 */

/**
 * @typedef {object} NewPairing
 * @property {Scope} scope
 */

/**
 * @typedef {object} NewPairingRequest
 * @property {boolean | null} [merge]
 */

/**
 * @typedef {object} NewPlayer
 * @property {string | null} [name]
 * @property {boolean | null} [bot]
 * @property {string | null} [invite]
 */

/**
 * @typedef {object} Pairing
 * @property {string} id
 * @property {string} code
 * @property {Scope} scope
 * @property {string} expires_at
 */

/**
 * @typedef {object} PairingRequest
 * @property {string} code
 * @property {Player | null} merging
 * @property {string} expires_at
 */

/**
 * @typedef {object} PairingRequestWithToken
 * @property {string} code
 * @property {string} token
 * @property {string} url
 * @property {string} expires_at
 */

/** @typedef {"all" | "week" | "day"} Period */

/**
 * @typedef {object} Player
 * @property {string} id
 * @property {string} name
 * @property {boolean} bot
 * @property {number} best_score
 * @property {number} games
 * @property {string} created_at
 */

/**
 * @typedef {object} PlayerStats
 * @property {number} games
 * @property {number} mean_score
 * @property {number} best_score
 * @property {Record<string, number>} tiles
 */

/**
 * @typedef {object} PlayerSummary
 * @property {string} id
 * @property {string} name
 * @property {boolean} bot
 */

/** @typedef {Player & {token: string}} PlayerWithToken */

/**
 * @typedef {object} Problem
 * @property {number} status
 * @property {string} title
 * @property {Code} code
 * @property {string} detail
 * @property {Game | null} [game]
 * @property {number | null} [turn]
 * @property {boolean | null} [pending]
 * @property {Reason | null} [reason]
 */

/**
 * @typedef {object} Proof
 * @property {string} address
 * @property {string} mac
 */

/**
 * @typedef {object} RatedMove
 * @property {Direction} direction
 * @property {Board} board
 * @property {number} gained
 * @property {number} value
 * @property {number | null} chance
 * @property {number | null} points
 */

/** @typedef {"not_host" | "not_entrant" | "removed" | "bots_only" | "people_only" | "name_locked" | "banned" | "invite_needed" | "wrong_invite" | "blocked_word" | "not_started" | "ended" | "full" | "wrong_scope" | "misplaced_code" | "unknown"} Reason */

/**
 * @typedef {object} RecentScores
 * @property {GameScore[]} scores
 */

/**
 * @typedef {object} Rename
 * @property {string} name
 */

/**
 * @typedef {object} Replay
 * @property {number} version
 * @property {Seed} seed
 * @property {string} moves
 * @property {boolean | null} [assisted]
 */

/**
 * @typedef {object} Review
 * @property {Engine} engine
 * @property {number} accuracy
 * @property {Mistake[]} mistakes
 * @property {CurvePoint[]} curve
 * @property {Moment[]} moments
 * @property {number | null} turning_point
 * @property {string} summary
 */

/**
 * @typedef {object} ReviewedGame
 * @property {Board} start
 * @property {Step[]} steps
 * @property {number} score
 * @property {number} max_tile
 * @property {Review} review
 */

/** @typedef {"sync" | "full"} Scope */

/** @typedef {Replay & {score: number}} ScoredReplay */

/** @typedef {"best" | "mean"} Scoring */

/** @typedef {string} Seed */

/**
 * @typedef {object} Site
 * @property {string} name
 * @property {string | null} contact
 * @property {string | null} address
 * @property {BoardName} default_board
 * @property {boolean} invite_only
 */

/**
 * @typedef {object} Slide
 * @property {[number, number]} from
 * @property {[number, number]} to
 * @property {number} value
 * @property {boolean} merged
 */

/**
 * @typedef {object} Spawn
 * @property {number} row
 * @property {number} col
 * @property {number} value
 */

/**
 * @typedef {object} Standing
 * @property {number} rank
 * @property {string} player_id
 * @property {string} name
 * @property {number} score
 * @property {number} games
 * @property {number} assisted_games
 * @property {number} max_tile
 * @property {string | null} game_id
 * @property {boolean} playing
 * @property {string | null} active_game_id
 */

/**
 * @typedef {object} Standings
 * @property {Contest} contest
 * @property {number} total
 * @property {Standing[]} entries
 * @property {string | null} next
 */

/** @typedef {"active" | "over" | "resigned"} Status */

/**
 * @typedef {object} Step
 * @property {Direction} direction
 * @property {Spawn} spawn
 */

/**
 * @typedef {object} Stretch
 * @property {number} first_move
 * @property {number} last_move
 */

/** @typedef {"agreement" | "pace" | "score"} Suspicion */

/**
 * @typedef {object} TokenInfo
 * @property {string} id
 * @property {Scope} scope
 * @property {boolean} current
 * @property {string} created_at
 * @property {TokenKind | null} kind
 * @property {string | null} name
 * @property {string | null} pairing_id
 */

/** @typedef {"browser" | "recovery_key" | "handheld" | "program"} TokenKind */

/**
 * @typedef {object} TokenLabel
 * @property {TokenKind | null} [kind]
 * @property {string | null} [name]
 */

/**
 * @typedef {object} Tokens
 * @property {TokenInfo[]} tokens
 */

/**
 * @typedef {object} UndoRequest
 * @property {number | null} [turn]
 */

/**
 * @typedef {object} Uploaded
 * @property {Game} game
 * @property {number | null} rank
 */

export {};
