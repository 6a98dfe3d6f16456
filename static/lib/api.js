// Calls to the HTTP API, and its refusals as one kind of error.

/** @import {Entry, Game, Leaderboard} from "./types.js" */

/** Relative to the site's root. */
export const API = "api/v1";
const TIMEOUT_MS = 20_000;
const UPLOAD_TIMEOUT_MS = 90_000;

/** The server's time less the device's, to within a second or so. */
let clockOffsetMs = 0;

/** The time by the server's clock, since the device's own may be wrong. */
export const serverNow = () => Date.now() + clockOffsetMs;

/** A refusal by the server, or `offline` when there was no answer. */
export class Problem extends Error {
  /** @param {{code: string, detail: string, reason?: string, game?: Game}} problem @param {number} [retryMs] the wait that the server asked for */
  constructor({ code, detail, reason, game }, retryMs = 0) {
    super(detail);
    this.code = code;
    this.reason = reason;
    this.game = game;
    this.retryMs = retryMs;
  }

  static offline() {
    return new Problem({ code: "offline", detail: "The server cannot be reached." });
  }
}

/** @type {(error: unknown, ...codes: string[]) => boolean} */
export const isProblem = (error, ...codes) => error instanceof Problem && codes.includes(error.code);

/** @type {(error: unknown, ...reasons: string[]) => boolean} */
export const hasReason = (error, ...reasons) => error instanceof Problem && reasons.includes(error.reason ?? "");

/** Whether the same request may work a little later. @param {unknown} error */
export const isPassing = (error) => isProblem(error, "offline", "rate_limited", "unavailable");

/** A `catch` handler that turns the given refusals into null. @param {string[]} codes */
export const nullOn =
  (...codes) =>
  (/** @type {unknown} */ error) => {
    if (isProblem(error, ...codes)) return null;
    throw error;
  };

/**
 * @param {string} method
 * @param {string} path
 * @param {{token?: string, body?: object}} [options] a body is sent as JSON, unless it is an `ArrayBuffer`
 * @returns {Promise<any>}
 */
export async function call(method, path, { token, body } = {}) {
  /** @type {Record<string, string>} */
  const headers = {};
  if (token) headers.Authorization = `Bearer ${token}`;
  const isRaw = body instanceof ArrayBuffer;
  if (body) headers["Content-Type"] = isRaw ? "application/octet-stream" : "application/json";
  let reply;
  let retryMs = 0;
  try {
    const signal = AbortSignal.timeout(isRaw ? UPLOAD_TIMEOUT_MS : TIMEOUT_MS);
    const response = await fetch(API + path, { method, headers, signal, body: isRaw ? body : JSON.stringify(body) });
    clockOffsetMs = Date.parse(response.headers.get("Date") ?? "") - Date.now() || 0;
    retryMs = 1000 * Number(response.headers.get("Retry-After"));
    reply = response.status === 204 ? null : await response.json();
    if (response.ok) return reply;
  } catch {
    // A proxy's error page means the same to a player as no answer.
  }
  throw reply?.code ? new Problem(reply, retryMs) : Problem.offline();
}

/** @typedef {Record<string, string | number | null | undefined>} Query */

/** `path` with the keys of `query` that have a value. @type {(path: string, query: Query) => string} */
export function withQuery(path, query) {
  const pairs = Object.entries(query).flatMap(([key, value]) => (value == null ? [] : [[key, String(value)]]));
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

/** @type {(path: string, query?: Query) => Promise<any>} */
export const get = (path, query = {}) => call("GET", withQuery(path, query));

/**
 * A player's entry on a leaderboard, or null if they are not on it.
 * @type {(playerId: string, board: string, period?: string) => Promise<(Entry & {total: number}) | null>}
 */
export async function placeOf(playerId, board, period = "all") {
  /** @type {Leaderboard | null} */
  const page = await get("/leaderboard", { board, period, around: playerId, limit: 1 }).catch(
    nullOn("not_ranked", "not_found"),
  );
  return page && { ...page.entries[0], total: page.total };
}

/** @type {(ms: number) => Promise<void>} */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
