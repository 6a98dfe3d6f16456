// Takes a game file that is chosen, dropped or pasted, has the server review it, and keeps the result for this tab.

/** @import {ReviewedGame} from "../lib/types.js" */
import { call, isProblem } from "../lib/api.js";
import { button, byId, el, onClick } from "../lib/dom.js";
import { explain, number } from "../lib/format.js";
import { dismiss, notify } from "../lib/notices.js";
import { patiently } from "../lib/patience.js";

/** The server's limit. A larger file is refused here, before it is sent. */
const MAX_BYTES = 1 << 20;
const KEY = "twenty48.v1.file";

/** @typedef {ReviewedGame & {name: string}} GameFile */

/** The file being reviewed. A later one takes its place. @type {Blob | null} */
let awaited = null;

/** The file that this tab opened last. @returns {GameFile | null} */
export function keptFile() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY) ?? "null");
  } catch {
    return null;
  }
}

/** @param {GameFile} file */
function keep(file) {
  try {
    // Removed first, so that a file too large to keep does not bring an older one back after a reload.
    sessionStorage.removeItem(KEY);
    sessionStorage.setItem(KEY, JSON.stringify(file));
  } catch {
    // The file stays open until the page is left, and a reload asks for it again.
  }
}

/** @type {(blob: Blob, onWait: () => boolean) => Promise<ReviewedGame>} */
async function review(blob, onWait) {
  if (blob.size > MAX_BYTES) throw new Error("it is larger than 1 MB, which no game file is");
  const body = await blob.arrayBuffer().catch(() => {
    throw new Error("the browser cannot read it; it may be a folder");
  });
  return patiently(() => call("POST", "/reviews", { body }), onWait);
}

/** The API writes for programmers: it counts moves from 0, and names keys of JSON. @param {unknown} error */
function refusal(error) {
  const detail = explain(error).replace(/(\d+) \(from 0\)/g, (_, turn) => number(Number(turn) + 1));
  const isAboutJson = isProblem(error, "malformed", "invalid_request") && !/game file|2048verse/.test(detail);
  if (isAboutJson) return `It is not a whole twenty48 replay, so it may have been cut short or edited. (${detail})`;
  return isProblem(error, "illegal_move") ? `It breaks the rules. ${detail}` : detail;
}

/** @type {(blob: Blob, show: (file: GameFile) => void) => Promise<void>} */
async function open(blob, show) {
  const name = blob instanceof File ? blob.name : "Pasted text";
  const named = () => el("bdi", {}, name);
  awaited = blob;
  byId("file-dialog", HTMLDialogElement).close();
  notify("file", named(), " is being reviewed…");
  try {
    const reviewed = await review(blob, () => {
      if (awaited === blob) notify("file", named(), " is still being reviewed. It opens here when it is ready.");
      return awaited === blob;
    });
    if (awaited !== blob) return;
    const file = { ...reviewed, name };
    dismiss("file");
    keep(file);
    show(file);
  } catch (error) {
    if (awaited !== blob) return;
    const again = isProblem(error, "offline", "unavailable") && button("Try again", () => open(blob, show), "link");
    notify("file", named(), ` was not opened. ${refusal(error)} `, again);
  }
}

/** @param {(file: GameFile) => void} show */
export function listenForFiles(show) {
  const dialog = byId("file-dialog", HTMLDialogElement);
  const chooser = byId("chooser", HTMLInputElement);
  onClick("open-file", () => dialog.showModal());
  onClick("file-cancel", () => dialog.close());
  chooser.addEventListener("change", () => {
    if (chooser.files?.length) open(chooser.files[0], show);
    // Otherwise choosing the same file again would be no change.
    chooser.value = "";
  });
  byId("file-form").addEventListener("submit", (event) => {
    event.preventDefault();
    open(new Blob([byId("pasted", HTMLTextAreaElement).value]), show);
  });
  /** @param {Event} event @param {DataTransfer | null} data */
  const receive = (event, data) => {
    const isTyping = event.target instanceof Element && event.target.closest("input:not([type=file]), textarea");
    const text = isTyping || event.type === "drop" ? "" : data?.getData("text/plain");
    const blob = data?.files[0] ?? (text ? new Blob([text]) : null);
    if (!blob) return;
    event.preventDefault();
    open(blob, show);
  };
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => receive(event, event.dataTransfer));
  addEventListener("paste", (event) => receive(event, event.clipboardData));
}
