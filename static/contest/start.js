// The host's button that starts a contest, on the host's page and on the projector.

/** @import {Account} from "../lib/account.js" */
/** @import {Contest} from "../lib/types.js" */
import { call } from "../lib/api.js";
import { ask } from "../lib/dialogs.js";
import { byId, onClick } from "../lib/dom.js";
import { explain } from "../lib/format.js";
import { dismiss, notify } from "../lib/notices.js";
import { dayAndTime } from "./words.js";

/** A start cannot be undone, so one before the planned time asks first. @type {(contest: Contest, host: Account, onDone: () => void) => void} */
export function setUpStart({ id, starts_at }, { token }, onDone) {
  const start = () => call("POST", `/contests/${id}/start`, { token }).then(onDone);
  if (starts_at) byId("start").textContent = "Start now";
  onClick("start", () =>
    starts_at
      ? ask({
          title: "Start before the planned time?",
          body: [`The contest would start by itself on ${dayAndTime(starts_at)}. Starting it now cannot be undone.`],
          yes: "Start it",
          no: "Wait",
          action: start,
        })
      : start().then(
          () => dismiss("start"),
          (error) => notify("start", explain(error)),
        ),
  );
}
