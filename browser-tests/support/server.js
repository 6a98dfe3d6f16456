// Runs the real server on a scratch database, behind a relay that keeps one address across restarts.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { Api } from "./api.js";
import { HOME_HOST } from "./chromium.js";
import { Relay } from "./relay.js";

export class Server {
  relay = new Relay(() => this.directUrl && new URL(this.directUrl).port);
  #folder = mkdtempSync(join(tmpdir(), "twenty48-browser-"));
  #process;
  #options = [];

  static async start() {
    const server = new Server();
    server.url = `http://${HOME_HOST}:${await server.relay.listen()}`;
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
    this.relay.setLine(state);
  }

  async stop() {
    this.relay.close();
    await this.kill();
    rmSync(this.#folder, { recursive: true });
  }
}
