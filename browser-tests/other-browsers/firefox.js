// Drives the system's Firefox, headless, by WebDriver BiDi. Playwright's own client for that needs commands that the
// ESR lacks.

import { join } from "node:path";
import puppeteer from "puppeteer-core";
import { environment, findProgram, PATIENCE_MS, WINDOW } from "./driver.js";

/** Puppeteer turns off updates, telemetry and Safe Browsing. With no DNS, whatever is left can find no host. */
const PREFERENCES = {
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.proxy.type": 0,
  "network.captive-portal-service.enabled": false,
  "dom.push.connection.enabled": false,
  "browser.region.network.url": "",
};

/** @type {(home: string) => Promise<import("./driver.js").Driver>} */
export async function launch(home) {
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: findProgram(["firefox-esr", "firefox"], "firefox-esr"),
    env: environment(home),
    userDataDir: join(home, "profile"),
    extraPrefsFirefox: PREFERENCES,
    defaultViewport: WINDOW,
  });
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  const faults = [];
  // Firefox reports a socket that fails in the same way as a script error, though the page handles it.
  page.on("pageerror", (error) => / ws:\/\//.test(error.message) || faults.push(error.stack));
  const { keyboard, mouse } = page;
  return {
    visit: (url) => page.goto(url),
    reload: () => page.reload(),
    back: () => page.goBack(),
    evaluate: (script, argument) => page.evaluate(script, argument),
    key: (name) => keyboard.press(name === "Space" ? " " : name),
    type: (text) => keyboard.type(text),
    click: ({ x, y }) => mouse.click(x, y),
    async drag(from, to) {
      await mouse.move(from.x, from.y);
      await mouse.down();
      await mouse.move(to.x, to.y);
      await mouse.up();
    },
    screenshot: () => page.screenshot({ captureBeyondViewport: false }),
    async close() {
      await browser.close();
      return faults;
    },
  };
}
