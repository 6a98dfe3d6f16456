// A bot that keeps its big tiles in a corner. Run: node examples/bot.mjs [SERVER]
import { existsSync, readFileSync, writeFileSync } from "node:fs";

const address = (process.argv[2] ?? "http://127.0.0.1:2048").replace(/\/+$/, "");
const server = address.includes("://") ? address : `http://${address}`;
const tokenFile = `javascript-${server.replace(/\W+/g, "-")}.token`;

/**
 * @param {string} path
 * @param {object} body
 * @param {string} [token]
 * @returns {Promise<any>}
 */
async function post(path, body, token) {
  const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
  const reply = await fetch(`${server}/api/v1/${path}`, { method: "POST", headers, body: JSON.stringify(body) });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

if (!existsSync(tokenFile)) writeFileSync(tokenFile, (await post("players", { bot: true })).token, { mode: 0o600 });
const token = readFileSync(tokenFile, "utf8").trim();

let game = await post("games", {}, token);
while (game.legal_moves.length > 0) {
  const direction = ["down", "left", "right", "up"].find((direction) => game.legal_moves.includes(direction));
  ({ game } = await post(`games/${game.id}/moves`, { direction, turn: game.turn }, token));
}
console.log(`${game.player.name} scored ${game.score}: ${server}/games/${game.id}`);
