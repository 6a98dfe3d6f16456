// The rules of 2048, as docs/rules.md gives them. Nothing here touches the page, and no board is changed in place.

/** @import {Board, Direction, Slide, Spawn} from "./types.js" */

/** A board after a move and before its new tile. @typedef {{board: Board, gained: number, slides: Slide[]}} Pushed */
/** Gives a random 32-bit word at each call. @typedef {() => number} Words */

/** In the API's order. @type {Direction[]} */
export const DIRECTIONS = ["up", "right", "down", "left"];
/** From 2 to 131072. */
export const TILES = Array.from({ length: 17 }, (_, i) => 2 << i);
/** The sum of the fullest board that play can reach. */
export const MAX_SUM = 262_140;

const FOUR = [0, 1, 2, 3];

/** The cell that lies `step` places from the wall of a push. @type {Record<Direction, (line: number, step: number) => [number, number]>} */
const ALONG = {
  up: (line, step) => [step, line],
  right: (line, step) => [line, 3 - step],
  down: (line, step) => [3 - step, line],
  left: (line, step) => [line, step],
};

/** @returns {Board} */
export const emptyBoard = () => FOUR.map(() => [0, 0, 0, 0]);

/** @param {any} rows @returns {rows is Board} */
export const isBoard = (rows) =>
  Array.isArray(rows) &&
  rows.length === 4 &&
  rows.every(
    (row) => Array.isArray(row) && row.length === 4 && row.every((value) => value === 0 || TILES.includes(value)),
  );

/** The board with a tile in one cell, or with that cell emptied by a 0. @type {(board: Board, tile: Spawn) => Board} */
export const place = (board, { row, col, value }) => board.with(row, board[row].with(col, value));

/** Returns null if the push shifts nothing. @type {(board: Board, direction: Direction) => Pushed | null} */
export function push(board, direction) {
  /** @type {Pushed} */
  const pushed = { board: emptyBoard(), gained: 0, slides: [] };
  for (const line of FOUR) {
    const cells = FOUR.map((step) => ALONG[direction](line, step));
    const waiting = cells.filter(([row, col]) => board[row][col]);
    for (const to of cells) {
      if (!waiting.length) break;
      const [first, second] = waiting;
      const value = board[first[0]][first[1]];
      const merged = second !== undefined && board[second[0]][second[1]] === value;
      for (const from of waiting.splice(0, merged ? 2 : 1)) {
        if (merged || from !== to) pushed.slides.push({ from, to, value, merged });
      }
      pushed.board[to[0]][to[1]] = merged ? 2 * value : value;
      if (merged) pushed.gained += 2 * value;
    }
  }
  return pushed.slides.length ? pushed : null;
}

/** The game is over when there are none. @param {Board} board */
export const legalMoves = (board) => DIRECTIONS.filter((direction) => push(board, direction));

/** Draws the next tile for a board that has room. @type {(board: Board, words: Words) => Spawn} */
export function drawTile(board, words) {
  const below = (/** @type {number} */ bound) => Math.floor((words() * bound) / 2 ** 32);
  const empty = [];
  for (const row of FOUR) for (const col of FOUR) if (!board[row][col]) empty.push({ row, col });
  return { ...empty[below(empty.length)], value: below(10) === 0 ? 4 : 2 };
}

/** A game's first board, with its two tiles. @param {Words} words */
export function firstBoard(words) {
  const one = place(emptyBoard(), drawTile(emptyBoard(), words));
  return place(one, drawTile(one, words));
}

/** @type {Words} */
export const randomWords = () => crypto.getRandomValues(new Uint32Array(1))[0];

/** The ChaCha20 stream that deals a seed's tiles, after `dealt` of them. @type {(seed: string, dealt?: number) => Words} */
export function seededWords(seed, dealt = 0) {
  const bytes = new DataView(Uint8Array.from(seed.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16)).buffer);
  const key = Array.from({ length: 8 }, (_, i) => bytes.getUint32(4 * i, true));
  /** @type {Uint32Array | undefined} */
  let block;
  let position = 2 * dealt;
  return () => {
    if (!block || position % 16 === 0) block = chachaBlock(key, position >> 4);
    return block[position++ % 16];
  };
}

/** One block of RFC 8439 with a zero nonce. @param {number[]} key @param {number} counter */
function chachaBlock(key, counter) {
  const start = [0x61707865, 0x3320646e, 0x79622d32, 0x6b206574, ...key, counter, 0, 0, 0];
  const state = Uint32Array.from(start);
  /** @type {(sum: number, added: number, turned: number, bits: number) => void} */
  const mix = (sum, added, turned, bits) => {
    state[sum] += state[added];
    const word = state[turned] ^ state[sum];
    state[turned] = (word << bits) | (word >>> (32 - bits));
  };
  for (let round = 0; round < 20; round++) {
    for (const a of FOUR) {
      // Even rounds mix the state's columns, and odd rounds its diagonals.
      const at = (/** @type {number} */ row) => 4 * row + ((a + row * (round % 2)) % 4);
      const [b, c, d] = [at(1), at(2), at(3)];
      mix(a, b, d, 16);
      mix(c, d, b, 12);
      mix(a, b, d, 8);
      mix(c, d, b, 7);
    }
  }
  return state.map((word, i) => word + start[i]);
}
