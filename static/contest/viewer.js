// Finds out who is looking at a contest. Looking makes no player.

/** @import {Account} from "../lib/account.js" */
/** @import {Contest, Standing} from "../lib/types.js" */
import { currentAccount, knownAccount } from "../lib/account.js";
import { call, get, nullOn } from "../lib/api.js";
import { watch, whenRevived } from "../lib/storage.js";
import { loadSubject, subjectId } from "../lib/subject.js";

/** Its `code` is null unless `account` is its host or an entrant. @type {(id: string, account: Account | null) => Promise<Contest>} */
export const contestFor = (id, account) => call("GET", `/contests/${id}`, { token: account?.token });

/** @type {(contest: Contest, account: Account) => Promise<Standing | null>} */
export const standingOf = (contest, account) =>
  get(`/contests/${contest.id}/entrants/${account.id}`).catch(nullOn("not_found"));

/** Loads the contest that the page's address names, and reloads the page if the browser changes its player. */
export function openContest() {
  const token = currentAccount()?.token;
  const checkPlayer = () => currentAccount()?.token === token || location.reload();
  watch("account", checkPlayer);
  whenRevived(checkPlayer);
  return loadSubject(async () => {
    const account = await knownAccount();
    const contest = await contestFor(subjectId(), account);
    return { account, contest, isHost: account !== null && contest.host?.id === account.id };
  });
}
