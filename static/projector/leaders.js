// The boards of the first three: the game that each is playing, live, or else their best.

import { showPlace } from "../contest/table.js";
import { BoardView } from "../lib/board.js";
import { byId, el, setText } from "../lib/dom.js";
import { number } from "../lib/format.js";
/** @import {Motion} from "../lib/board.js" */
/** @import {Row} from "../lib/rows.js" */
/** @import {Game, Standing, Standings} from "../lib/types.js" */
import { liveRows } from "../lib/rows.js";
import { Socket } from "../lib/socket.js";

const LEADERS = 3;

/** @param {Standing} entry */
const gameOf = (entry) => entry.active_game_id ?? entry.game_id ?? "";

/** @type {(first: Standing) => Row<Standing>} */
function leader(first) {
  const [place, name, caption] = [el("span", { class: "place" }), el("bdi", { class: "name" }), el("small")];
  const frame = el("div", { class: "board" });
  const board = new BoardView(frame);
  let turn = -1;
  const socket = new Socket(`/games/${gameOf(first)}/socket`, {
    message(/** @type {{game?: Game, moved?: boolean} & Motion} */ message) {
      const { game } = message;
      if (!game) return;
      board.show(game.board, message.moved && game.turn === turn + 1 ? message : null);
      turn = game.turn;
      const state = game.status === "active" ? "This game" : "Finished game";
      setText(caption, `${game.assisted && !game.player.bot ? "Not counted" : state}: ${number(game.score)}`);
      if (game.status !== "active") socket.close();
    },
    // The page's `Offline` label follows the socket of the standings.
    down() {},
  });
  return {
    element: el("li", {}, el("p", {}, place, " ", name), el("div", { class: "stage" }, frame), caption),
    show(entry) {
      showPlace(place, entry);
      setText(name, entry.name);
      board.grid.ariaLabel = `${entry.name}’s board`;
    },
    drop: () => socket.close(),
  };
}

const showBoards = liveRows(byId("leaders"), gameOf, leader);

/** @param {Standings} standings */
export function showLeaders({ contest, entries }) {
  showBoards(contest.status === "running" ? entries.slice(0, LEADERS).filter(gameOf) : []);
}
