// What a browser must do for these tests. `firefox.js` and `webkit.js` each export a `launch` that gives a `Driver`.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** @typedef {{x: number, y: number}} Point whole pixels from the viewport's top left */

/**
 * One tab of a browser with a new profile. Its keys and mouse are the browser's own input, not events from a script.
 * @typedef {object} Driver
 * @property {(url: string) => Promise<unknown>} visit
 * @property {() => Promise<unknown>} reload
 * @property {() => Promise<unknown>} back
 * @property {(script: Function, argument?: unknown) => Promise<any>} evaluate awaits the script; JSON goes in and out
 * @property {(name: string) => Promise<unknown>} key an arrow such as "ArrowUp", "Space", "Enter" or "Escape"
 * @property {(text: string) => Promise<unknown>} type
 * @property {(at: Point) => Promise<unknown>} click
 * @property {(from: Point, to: Point) => Promise<unknown>} drag
 * @property {() => Promise<Uint8Array>} screenshot a PNG of the viewport
 * @property {() => Promise<string[]>} close gives the script errors and policy violations of all the tab's pages
 */

/** No test measures time, so the limit is wide enough for a machine that is busy with other work. */
export const PATIENCE_MS = 30_000;

export const WINDOW = { width: 1024, height: 768 };

/** The path of the first of these programs that is on `PATH`. */
export function findProgram(names, debianPackage) {
  const folders = process.env.PATH.split(delimiter);
  const path = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!path) throw new Error(`${names[0]} is not on PATH. On Debian: apt-get install ${debianPackage}`);
  return path;
}

/** An environment in which a browser keeps its files in `home`, and finds no desktop, session bus or proxy. */
export const environment = (home) => ({ PATH: process.env.PATH, HOME: home, LANG: "C.UTF-8" });
