// Finds the system's Chromium, and starts it so that it can reach no other machine.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** Not `localhost`, so the pages run as on a home network: without `crypto.subtle` or the clipboard. */
export const HOME_HOST = "twenty48.test";

export function launchOptions() {
  const folders = process.env.PATH.split(delimiter);
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  const executablePath = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
  if (!executablePath) throw new Error("Chromium is not on PATH. Install it, or set CHROMIUM to its program.");
  const hosts = `MAP ${HOME_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`;
  return {
    executablePath,
    args: [`--host-resolver-rules=${hosts}`, "--no-proxy-server", "--disable-gpu", "--disable-quic"],
  };
}
