// Counts what a player has at this moment, for a question about moving or deleting it.

/** @import {Account} from "../lib/account.js" */
/** @import {GamePage, Player} from "../lib/types.js" */
import { get } from "../lib/api.js";
import { count } from "../lib/format.js";
import { offlineGamesOf } from "../lib/offline-games.js";

const list = new Intl.ListFormat("en");

/** Such as "3 finished games and 1 game in progress", or "" if the player has no game. @param {Account} account */
export async function gamesInWords({ id }) {
  /** @type {[Player, GamePage]} */
  const [player, active] = await Promise.all([
    get(`/players/${id}`),
    get(`/players/${id}/games`, { status: "active", contests: "true", limit: 100 }),
  ]);
  const going = active.games.filter(({ turn }) => turn > 0).length;
  const unsent = offlineGamesOf(id).filter(([, { moves }]) => moves).length;
  const parts = [
    player.games && count(player.games, "finished game"),
    going && `${count(going, "game")} in progress`,
    unsent && count(unsent, "unsent offline game"),
  ];
  return list.format(parts.filter((part) => part !== 0));
}
