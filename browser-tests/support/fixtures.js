// Every test gets a server of its own, and fails if a page throws or breaks the Content-Security-Policy.

import { test as base, expect } from "@playwright/test";
import { ReverseProxy } from "./proxy.js";
import { Server } from "./server.js";
import { Visitor } from "./visitor.js";

export { expect };

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async server({}, use) {
    const server = await Server.start();
    await use(server);
    await server.stop();
  },

  api: ({ server }, use) => use(server.api),

  /** Starts a `ReverseProxy` in front of the server's relay. */
  async newProxy({ server }, use) {
    const proxies = [];
    await use(async (...options) => {
      proxies.push(await ReverseProxy.start(server, ...options));
      return proxies.at(-1);
    });
    for (const proxy of proxies) proxy.close();
  },

  /** Opens a tab: in the browser of `beside`, or else in a new one. */
  async newVisitor({ browser, server }, use) {
    const faults = [];
    const contexts = new Set();
    await use(async (beside) => {
      const context = beside?.page.context() ?? (await browser.newContext());
      contexts.add(context);
      const page = await context.newPage();
      page.on("pageerror", (error) => faults.push(error.stack));
      page.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()));
      return new Visitor(page, server);
    });
    for (const context of contexts) await context.close();
    expect(faults).toEqual([]);
  },

  ada: async ({ newVisitor }, use) => use(await newVisitor()),
});
