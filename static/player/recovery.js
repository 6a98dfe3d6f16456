// Recovery keys. A key is a token of its own, so it outlives the browser that saved it and can be revoked alone.

/** @import {Account} from "../lib/account.js" */
import { confirmPlayer } from "../lib/account.js";
import { hasReason, isProblem } from "../lib/api.js";
import { ask, copyField, field } from "../lib/dialogs.js";
import { el, onClick } from "../lib/dom.js";
import { explain } from "../lib/format.js";
import { notify } from "../lib/notices.js";
import { persistently } from "../lib/patience.js";
import { fullLink } from "../lib/site.js";
import { labelOwn } from "./devices.js";
import { claim, newCode } from "./pairing.js";
import { become } from "./switching.js";

const PREFIX = "twenty48-key-1:";
const LARGEST_FILE_BYTES = 64 * 1024;

/** Another token for the same player. @param {string} token */
const duplicate = async (token) => claim((await newCode(token, "full")).code);

/** The token in a key, in a saved file's text, or on its own as the API gave it. @param {string} text */
function tokenIn(text) {
  const visible = text.replace(/\p{Cf}/gu, "").trim();
  const found = /twenty48-key-1:\s*([\w-]+)/i.exec(visible) ?? /^["']?([\w-]{16,})["']?$/.exec(visible);
  if (!found) throw new Error(`There is no recovery key in that. A key starts with “${PREFIX}”`);
  return found[1];
}

/** A `FileReader`, unlike `File.text`, also reads the UTF-16 that Notepad can save. @type {(file: File) => Promise<string>} */
function readText(file) {
  return new Promise((resolve, reject) => {
    if (file.size > LARGEST_FILE_BYTES) throw new Error("That file is too large to be a recovery key");
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file);
  });
}

/** @param {Account} account @param {() => void} onChange */
async function saveKey(account, onChange) {
  await confirmPlayer(account);
  const holder = await duplicate(account.token);
  // The key exists by now, so nothing may keep it from being shown.
  persistently(() => labelOwn(holder, { kind: "recovery_key" })).then(onChange, onChange);
  const key = PREFIX + holder.token;
  const text = `${key}\n\nThis key lets anyone play as you. To use it, open ${fullLink("players/me")} and choose Load a key.\n`;
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  const download = el(
    "a",
    { class: "button primary", href, download: "twenty48-recovery-key.txt" },
    "Download as a file",
  );
  const advice = `Keep it like a password: whoever has it can play as ${account.name}. It is shown only this once.`;
  await ask({
    title: "Your recovery key",
    body: [advice, copyField("Recovery key", key), download],
    no: "Done",
  });
  URL.revokeObjectURL(href);
}

export function loadKey() {
  const [label, input] = field("Recovery key");
  const picker = el("input", { type: "file" });
  return ask({
    title: "Load a recovery key",
    body: [label, el("label", { class: "field" }, "Or its file", picker)],
    yes: "Load",
    async action() {
      const file = picker.files?.[0];
      const text = file && !input.value.trim() ? await readText(file) : input.value;
      const token = tokenIn(text);
      const account = await duplicate(token).catch((error) => {
        const refused = isProblem(error, "unauthorized", "forbidden") && !hasReason(error, "banned");
        throw refused ? new Error("This server does not know that key. It may be revoked, or cut short") : error;
      });
      // A key from a release that had no labels gets its label now. It works as well without.
      if (text.includes(PREFIX)) await labelOwn({ token }, { kind: "recovery_key" }).catch(() => {});
      await become(account);
    },
  });
}

/** @param {Account} account @param {() => void} onChange called when there is a new key */
export function setUpRecovery(account, onChange) {
  onClick("save-key", () => saveKey(account, onChange).catch((error) => notify("recovery", explain(error))));
  onClick("load-key", loadKey);
}
