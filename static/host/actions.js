// What a host can do to a contest, apart from starting it. Whatever cannot be undone asks first.

/** @import {Account} from "../lib/account.js" */
/** @import {Contest, Standing} from "../lib/types.js" */
import { call } from "../lib/api.js";
import { ask, field, leaveFor } from "../lib/dialogs.js";
import { el } from "../lib/dom.js";
import { nameOf } from "../lib/format.js";

/** @param {Contest} contest @param {Account} account @param {() => void} onDone */
export function hostActions(contest, { token }, onDone) {
  /** @type {(method: string, path: string, body?: object) => Promise<void>} */
  const send = (method, path, body) => call(method, `/contests/${contest.id}${path}`, { token, body }).then(onDone);
  return {
    end: () =>
      ask({
        title: "End the contest now?",
        body: ["Every game stops and counts as it stands. The contest cannot be started again."],
        yes: "End it",
        no: "Let it run",
        danger: true,
        action: () => send("POST", "/end"),
      }),

    erase: () =>
      ask({
        title: "Delete this contest?",
        body: ["Its standings will be gone for good. The games stay with their players."],
        yes: "Delete for good",
        danger: true,
        async action() {
          await call("DELETE", `/contests/${contest.id}`, { token });
          await leaveFor("contests", "replace");
        },
      }),

    /** @param {Standing} entry */
    rename(entry) {
      const [label, input] = field("New name", entry.name);
      return ask({
        title: "Rename an entrant",
        body: [el("p", {}, nameOf(entry), " gets this name in this contest only, and cannot change it back."), label],
        yes: "Rename",
        action: () => send("PATCH", `/entrants/${entry.player_id}`, { name: input.value }),
      });
    },

    /** @param {Standing} entry */
    remove: (entry) =>
      ask({
        title: "Remove this entrant?",
        body: [el("p", {}, nameOf(entry), " leaves the standings for good, and cannot join again as the same player.")],
        yes: "Remove",
        danger: true,
        action: () => send("DELETE", `/entrants/${entry.player_id}`),
      }),
  };
}
