// Runs the real server on a scratch database, behind a relay that keeps one address across restarts and can delay or
// cut connections.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { Api } from "./api.js";
import { HOME_HOST } from "./chromium.js";

export class Server {
  /** Added to each direction of a connection. */
  delayMs = 0;
  /** How much of the server's replies a deaf line has lost. */
  lostBytes = 0;
  /** "up"; "deaf", where requests arrive and replies are lost; or "cut". */
  #line = "up";
  #folder = mkdtempSync(join(tmpdir(), "twenty48-browser-"));
  #relay = createServer({ noDelay: true }, (browser) => this.#carry(browser));
  #connections = new Set();
  #process;
  #options = [];

  static async start() {
    const server = new Server();
    await once(server.#relay.listen(0, "127.0.0.1"), "listening");
    server.url = `http://${HOME_HOST}:${server.#relay.address().port}`;
    server.api = new Api(server);
    await server.launch().catch(async (error) => {
      await server.stop();
      throw error;
    });
    return server;
  }

  async launch(database = "twenty48.db") {
    const options = ["--listen", "127.0.0.1:0", "--database", join(this.#folder, database), "--no-rate-limits"];
    this.#process = spawn(process.env.TWENTY48_BIN, ["serve", ...options, ...this.#options]);
    let log = "";
    this.#process.stderr.on("data", (text) => {
      log += text;
    });
    this.directUrl = await new Promise((resolve, reject) => {
      this.#process.stdout.once("data", (line) => resolve(/http:\/\/[\d.:]+/.exec(line)[0]));
      this.#process.once("error", reject).once("exit", () => reject(new Error(`the server stopped: ${log}`)));
    });
  }

  /** Starts again with these options of `serve`, which later launches keep. */
  async relaunch(...options) {
    this.#options = options;
    await this.kill();
    await this.launch();
  }

  admin(...command) {
    const database = join(this.#folder, "twenty48.db");
    return promisify(execFile)(process.env.TWENTY48_BIN, ["admin", "--database", database, ...command]);
  }

  async kill() {
    this.directUrl = null;
    if (this.#process.kill("SIGKILL")) await once(this.#process, "exit");
  }

  setLine(state) {
    this.#line = state;
    if (state === "cut") for (const connection of this.#connections) connection.destroy();
  }

  async stop() {
    this.setLine("cut");
    this.#relay.close();
    await this.kill();
    rmSync(this.#folder, { recursive: true });
  }

  #carry(browser) {
    if (this.#line === "cut" || !this.directUrl) return browser.destroy();
    const server = connect({ host: "127.0.0.1", port: new URL(this.directUrl).port, noDelay: true });
    const later = (action) => (this.delayMs ? setTimeout(action, this.delayMs) : action());
    for (const [from, to] of [
      [browser, server],
      [server, browser],
    ]) {
      this.#connections.add(from);
      from.on("data", (bytes) => {
        if (this.#line === "deaf" && to === browser) this.lostBytes += bytes.length;
        else later(() => to.write(bytes));
      });
      // An error is followed by `close`, which passes it on.
      from.on("error", () => {});
      from.on("close", () => {
        this.#connections.delete(from);
        later(() => to.end());
      });
    }
  }
}
