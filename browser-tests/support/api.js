// Calls the API for the tests, to set up players and games and to read what the server holds.

import { readFileSync } from "node:fs";

/** Replays with known ends: `win` makes 2048 with its last move, `lastMoveWin` also ends with it, `upload` is lost. */
export const GAMES = JSON.parse(readFileSync(new URL("games.json", import.meta.url)));

export class Api {
  constructor(server) {
    this.server = server;
  }

  async call(method, path, player, body) {
    const response = await fetch(`${this.server.directUrl}/api/v1${path}`, {
      method,
      headers: player ? { Authorization: `Bearer ${player.token}` } : {},
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${text}`);
    return text && JSON.parse(text);
  }

  get(path, player) {
    return this.call("GET", path, player);
  }

  post(path, player, body) {
    return this.call("POST", path, player, body);
  }

  player(name, bot) {
    return this.post("/players", null, { name, bot });
  }

  async move(player, game, direction) {
    return (await this.post(`/games/${game.id}/moves`, player, { direction })).game;
  }

  /** Plays on for a number of moves or to the end: toward the bottom left, unless `choose` knows better. */
  async play(player, game, moves, choose = toCorner) {
    let now = game;
    for (let i = 0; i < moves && now.status === "active"; i++) now = await this.move(player, now, await choose(now));
    return now;
  }

  async started(player, moves, choose) {
    return this.play(player, await this.post("/games", player), moves, choose);
  }

  async finished(player, moves, choose) {
    const { id } = await this.started(player, moves, choose);
    return this.post(`/games/${id}/resign`, player);
  }

  async upload(player, { seed, moves, assisted }) {
    return (await this.post("/replays", player, { version: 1, seed, moves, assisted })).game;
  }
}

export const toCorner = (game) => ["down", "left", "right", "up"].find((way) => game.legal_moves.includes(way));
