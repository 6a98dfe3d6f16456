// Drives WebKitGTK's MiniBrowser by WebDriver, on an X server of its own. Selenium is only the client here, so
// Selenium Manager never runs.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { Capabilities, Key, WebDriver } from "selenium-webdriver";
import { Executor, HttpClient } from "selenium-webdriver/http/index.js";
import { waitForServer } from "selenium-webdriver/http/util.js";
import { findFreePort } from "selenium-webdriver/net/portprober.js";
import { environment, findProgram, PATIENCE_MS, WINDOW } from "./driver.js";
import { startWatcher } from "./watcher.js";

const KEYS = {
  ArrowUp: Key.ARROW_UP,
  ArrowRight: Key.ARROW_RIGHT,
  ArrowDown: Key.ARROW_DOWN,
  ArrowLeft: Key.ARROW_LEFT,
  Space: Key.SPACE,
  Enter: Key.RETURN,
  Escape: Key.ESCAPE,
};

/** Runs a program. `stop` returns once it, and every child that shares its output, has ended. */
function run(program, options, env) {
  const child = spawn(program, options, { env, stdio: ["ignore", "pipe", "pipe"] });
  const closed = once(child, "close");
  const running = {
    output: child.stdout,
    log: "",
    stop() {
      child.kill();
      return closed;
    },
    /** Waits for `ready`, unless the program stops first. */
    until: (ready) =>
      Promise.race([ready, closed.then(() => Promise.reject(new Error(`${program} stopped: ${running.log}`)))]),
  };
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (text) => {
      running.log += text;
    });
  }
  return running;
}

/** @type {(home: string) => Promise<import("./driver.js").Driver>} */
export async function launch(home) {
  const driverProgram = findProgram(["WebKitWebDriver"], "webkit2gtk-driver");
  const screenProgram = findProgram(["Xvfb"], "xvfb");
  const screenOptions = ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x1024x24"];
  const watcher = await startWatcher();
  const screen = run(screenProgram, screenOptions, environment(home));
  let service;
  let session;

  async function close() {
    try {
      await session?.quit();
    } finally {
      await Promise.all([service?.stop(), screen.stop()]);
      watcher.stop();
    }
    return watcher.faults;
  }

  try {
    const display = Number.parseInt(await screen.until(once(screen.output, "data")), 10);
    const port = await findFreePort("127.0.0.1");
    const url = `http://127.0.0.1:${port}`;
    service = run(driverProgram, ["--host=127.0.0.1", `--port=${port}`], {
      ...environment(home),
      DISPLAY: `:${display}`,
      // So that GTK starts no session bus, and no services on one.
      DBUS_SESSION_BUS_ADDRESS: "disabled:",
      NO_AT_BRIDGE: "1",
    });
    await service.until(waitForServer(url, PATIENCE_MS));
    const capabilities = new Capabilities({
      "webkitgtk:browserOptions": { args: ["--automation", `--proxy=${watcher.url}`] },
      timeouts: { script: PATIENCE_MS, pageLoad: PATIENCE_MS },
    });
    const starting = WebDriver.createSession(new Executor(new HttpClient(url)), capabilities);
    await starting.getSession();
    session = starting;
    await session.manage().window().setRect(WINDOW);
  } catch (error) {
    await close();
    throw error;
  }

  const pointAt = (point) => session.actions().move({ ...point, duration: 0 });
  const type = (text) => session.actions().sendKeys(text).perform();
  return {
    visit: (url) => session.get(url),
    reload: () => session.navigate().refresh(),
    back: () => session.navigate().back(),
    evaluate: (script, argument = null) => session.executeScript(script, argument),
    key: (name) => type(KEYS[name]),
    type,
    click: (at) => pointAt(at).press().release().perform(),
    drag: (from, to) =>
      pointAt(from)
        .press()
        .move({ ...to, duration: 0 })
        .release()
        .perform(),
    screenshot: async () => Buffer.from(await session.takeScreenshot(), "base64"),
    close,
  };
}
