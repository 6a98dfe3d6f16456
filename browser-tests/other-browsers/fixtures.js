// Every test gets a server and browsers of its own, and fails if a page throws.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test as base, expect } from "@playwright/test";
import { Server } from "../support/server.js";
import * as firefox from "./firefox.js";
import { Visitor } from "./visitor.js";
import * as webkit from "./webkit.js";

const BROWSERS = { firefox, webkit };

/** Starts the project's browser with a new profile, which closing it removes. */
export async function launch() {
  const home = mkdtempSync(join(tmpdir(), "twenty48-other-browsers-"));
  const clean = () => rmSync(home, { recursive: true, maxRetries: 5 });
  try {
    const driver = await BROWSERS[test.info().project.name].launch(home);
    return { ...driver, close: () => driver.close().finally(clean) };
  } catch (error) {
    clean();
    throw error;
  }
}

export { expect };

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async server({}, use) {
    const server = await Server.start();
    await use(server);
    await server.stop();
  },

  api: ({ server }, use) => use(server.api),

  async newVisitor({ server }, use) {
    const visitors = [];
    await use(async () => {
      visitors.push(new Visitor(await launch(), server));
      return visitors.at(-1);
    });
    const faults = await Promise.all(visitors.map(({ driver }) => driver.close()));
    expect(faults.flat(), "the pages' script errors").toEqual([]);
  },

  ada: async ({ newVisitor }, use) => use(await newVisitor()),
});
