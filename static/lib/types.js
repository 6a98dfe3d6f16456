// The shapes of the API's replies, for `tsc`. No page loads this file.

/**
 * @typedef {"up" | "right" | "down" | "left"} Direction
 * @typedef {number[][]} Board
 * @typedef {{id: string, name: string, bot: boolean}} PlayerRef
 * @typedef {PlayerRef & {best_score: number, games: number, created_at: string}} Player
 * @typedef {{id: string, scope: "sync" | "full", current: boolean, created_at: string}} Token
 * @typedef {"ranked" | "practice" | "device"} Mode
 */

/**
 * @typedef {object} Game
 * @property {string} id
 * @property {PlayerRef} player
 * @property {Mode} mode
 * @property {boolean} assisted
 * @property {"active" | "over" | "resigned"} status
 * @property {Board} board
 * @property {number} score
 * @property {number} turn
 * @property {number} max_tile
 * @property {boolean} won
 * @property {Direction[]} legal_moves
 * @property {string | null} seed
 * @property {string} seed_sha256
 * @property {string} created_at
 * @property {string | null} finished_at
 */

/**
 * @typedef {{row: number, col: number, value: number}} Spawn
 * @typedef {{from: [number, number], to: [number, number], value: number, merged: boolean}} Slide
 * @typedef {{gained: number, spawn: Spawn | null, slides: Slide[]}} Motion
 * @typedef {Motion & {turn: number, board: Board, score: number, direction: Direction | null}} Frame
 * @typedef {{engine: string, best: Direction | null, moves: {direction: Direction, value: number}[]}} Analysis
 * @typedef {{turn: number, played: Direction, best: Direction, loss: number}} Mistake
 * @typedef {{turn: number, score: number, value: number}} CurvePoint
 * @typedef {{engine: string, accuracy: number, mistakes: Mistake[], curve: CurvePoint[]}} Review
 */

/**
 * @typedef {object} Entry
 * @property {number} rank
 * @property {PlayerRef} player
 * @property {string} game_id
 * @property {Mode} mode
 * @property {number} score
 * @property {number} max_tile
 * @property {number} turn
 * @property {string} finished_at
 */

/** @typedef {{total: number, previous: string | null, next: string | null, entries: Entry[]}} Standings */

export {};
