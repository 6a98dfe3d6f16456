// Plays a game in the browser alone, and saves it after every move. Tabs that have it open follow each other.

/** @import {GameKey, SavedGame} from "../lib/offline-games.js" */
/** @import {Listeners} from "../lib/remote-game.js" */
/** @import {Direction, Game} from "../lib/types.js" */
import { currentAccount } from "../lib/account.js";
import { offlineGamesOf, PRACTICE_KEY, savedGame } from "../lib/offline-games.js";
import { GameRecord } from "../lib/record.js";
import { DIRECTIONS, drawTile, firstBoard, legalMoves, push, seededWords } from "../lib/rules.js";
import { randomSeed } from "../lib/seed.js";
import { erase, remember, watch } from "../lib/storage.js";

const LETTERS = "URDL";

/** Whether a game is played in the browser. Its id is then its key in storage. @param {Game} game */
export const isLocal = (game) => game.id.startsWith("offline.");

/**
 * The player's unfinished offline game, if there is one.
 * @type {(seed: string | null) => [GameKey, SavedGame] | undefined}
 */
export function unfinishedGame(seed) {
  const owner = currentAccount()?.id ?? null;
  if (!seed) return offlineGamesOf(owner).find(([, { state }]) => state !== "ended");
  const game = savedGame(PRACTICE_KEY);
  return game?.seed === seed && game.owner === owner && game.state !== "ended" ? [PRACTICE_KEY, game] : undefined;
}

export class LocalGame {
  /** @type {Game} */
  game;
  #key;
  #saved;
  #record;
  #listeners;
  #closed = new AbortController();

  /**
   * Carries on with the unfinished game, or starts one.
   * @param {string | null} seed null for a game that counts
   * @param {Game | null} from the server's practice game, to play on from where it stands
   * @param {Pick<Listeners, "draw" | "change" | "bump">} listeners
   */
  constructor(seed, from, listeners) {
    const start = from ? { board: from.board, score: from.score, turn: from.turn } : undefined;
    /** @type {SavedGame} */
    const fresh = { owner: currentAccount()?.id ?? null, seed: seed ?? randomSeed(), moves: "", state: "open", start };
    const unfinished = unfinishedGame(seed);
    // It is given up only if the server's practice game has been played on since.
    const isBehind = from && from.turn !== (unfinished?.[1].start?.turn ?? 0);
    /** @type {[GameKey, SavedGame]} */
    const [key, saved] = (!isBehind && unfinished) || [seed ? PRACTICE_KEY : `offline.${fresh.seed}`, fresh];
    this.#key = key;
    this.#listeners = listeners;
    this.#record = new GameRecord(saved.start?.board ?? firstBoard(seededWords(saved.seed)));
    this.#saved = { ...saved, moves: "" };
    this.#take({ ...saved, state: "open" });
    remember(key, this.#saved);
    this.game = this.#describe();
    watch(key, () => this.#follow(), this.#closed.signal);
  }

  get owner() {
    return (savedGame(this.#key) ?? this.#saved).owner;
  }

  /** @param {Direction} direction */
  push(direction) {
    if (this.#follow() || this.game.status !== "active") return;
    if (!push(this.game.board, direction)) return this.#listeners.bump(direction);
    this.#change({ moves: this.#saved.moves + LETTERS[DIRECTIONS.indexOf(direction)] });
  }

  undo() {
    if (!this.#follow()) this.#change({ moves: this.#saved.moves.slice(0, -1), state: "open" });
  }

  /** Ends the game as it stands, and returns it. */
  resign() {
    this.#follow();
    this.#closed.abort();
    if (this.game.status !== "active") return this.game;
    this.#saved.state = "ended";
    if (this.#saved.moves) remember(this.#key, this.#saved);
    else erase(this.#key);
    return this.#describe();
  }

  /** An unfinished game waits until it is asked for. */
  close() {
    this.#closed.abort();
    const saved = savedGame(this.#key);
    if (saved?.state === "open" && saved.seed === this.#saved.seed) remember(this.#key, { ...saved, state: "waiting" });
  }

  /** @param {Partial<SavedGame>} change */
  #change(change) {
    this.#take({ ...this.#saved, state: "open", ...change });
    remember(this.#key, this.#saved);
    this.#show(true);
  }

  /** Takes up what another tab has done, and tells whether the game has changed. */
  #follow() {
    const [before, stored] = [this.#saved, savedGame(this.#key)];
    const isOurs = stored?.seed === before.seed && stored.start?.turn === before.start?.turn;
    // A game that counts leaves the storage once it has been sent. Another tab's practice game is not this one.
    this.#take(isOurs ? stored : this.#key === PRACTICE_KEY ? before : { ...before, state: "ended" });
    const hasChanged = this.#saved.moves !== before.moves || this.#describe().status !== this.game.status;
    if (hasChanged) this.#show(false);
    return hasChanged;
  }

  /** Makes `saved` the game, as far as its moves are legal. @param {SavedGame} saved */
  #take(saved) {
    let turn = Math.min(saved.moves.length, this.#saved.moves.length);
    if (saved.moves.slice(0, turn) !== this.#saved.moves.slice(0, turn)) turn = 0;
    this.#record.cut(turn);
    for (; turn < saved.moves.length; turn++) {
      const direction = DIRECTIONS[LETTERS.indexOf(saved.moves[turn])];
      if (!direction || !push(this.#record.end.board, direction)) break;
      const words = seededWords(saved.seed, 2 + (saved.start?.turn ?? 0) + turn);
      this.#record.add(direction, (board) => drawTile(board, words));
    }
    const state = legalMoves(this.#record.end.board).length ? saved.state : "ended";
    this.#saved = { ...saved, moves: saved.moves.slice(0, turn), state };
  }

  /** @param {boolean} own */
  #show(own) {
    const before = this.game;
    this.game = this.#describe();
    const motion = this.game.turn === before.turn + 1 ? this.#record.end : null;
    this.#listeners.draw({ ...this.game, motion, own });
    this.#listeners.change({ game: this.game, before, motion, own });
  }

  /** The game in the API's terms, with the keys that the page reads. Its `turn` counts only the moves made here. */
  #describe() {
    const { seed, start, state, owner } = this.#saved;
    const { board, score, turn } = this.#record.end;
    const largest = Math.max(...board.flat());
    return /** @type {Game} */ ({
      id: this.#key,
      player: { id: owner ?? "", name: "", bot: false },
      mode: this.#key === PRACTICE_KEY ? "practice" : "device",
      status: state !== "ended" ? "active" : legalMoves(board).length ? "resigned" : "over",
      assisted: false,
      assisted_by: null,
      score: score + (start?.score ?? 0),
      max_tile: largest,
      won: largest >= 2048,
      board,
      turn,
      seed,
    });
  }
}
