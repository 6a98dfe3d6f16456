// Stands between the browser and the server, as a bad line does: it delays, stalls, cuts, and delivers late.

import { once } from "node:events";
import { connect, createServer } from "node:net";

export class Relay {
  /** Added to each direction of a connection. A new connection also waits a round trip for its handshake. */
  delayMs = 0;
  /** How much of the server's replies a deaf line has lost. */
  lostBytes = 0;
  /** "up"; "deaf", where requests arrive and replies are lost; "stalled", where all is held until it is up; or "cut". */
  #line = "up";
  #listener = createServer({ noDelay: true }, (browser) => this.#carry(browser));
  #serverPort;
  #links = new Set();
  #stranded = [];

  /** `serverPort` gives the server's port, or null while it is down. */
  constructor(serverPort) {
    this.#serverPort = serverPort;
  }

  async listen() {
    await once(this.#listener.listen(0, "127.0.0.1"), "listening");
    return this.#listener.address().port;
  }

  setLine(state) {
    this.#line = state;
    for (const link of this.#links) {
      if (state === "cut") for (const end of [link.browser, link.server]) end.destroy();
      else if (state !== "stalled") for (const { action } of link.held.splice(0)) action();
    }
  }

  /** Ends a stall by cutting the browser's end of each connection. What it had sent stays on its way. */
  strand() {
    for (const link of this.#links) {
      link.isStranded = true;
      link.browser.destroy();
      this.#stranded.push(link);
    }
    this.#links.clear();
    this.#line = "up";
  }

  /** Hands the server what was stranded, and returns the text of its replies on sockets. */
  async deliverLate() {
    const replies = this.#stranded.splice(0).map(async ({ server, held }) => {
      const late = held.filter(({ bytes, to }) => bytes && to === server);
      for (const { action } of late) action();
      const [reply] = late.length ? await once(server, "data") : [""];
      server.destroy();
      return String(reply);
    });
    return (await Promise.all(replies)).join("");
  }

  close() {
    this.setLine("cut");
    for (const { server } of this.#stranded) server.destroy();
    this.#listener.close();
  }

  #carry(browser) {
    const port = this.#serverPort();
    if (this.#line === "cut" || !port) return browser.destroy();
    const server = connect({ host: "127.0.0.1", port, noDelay: true });
    const link = { browser, server, held: [], isStranded: false };
    const openAt = performance.now() + 2 * this.delayMs;
    this.#links.add(link);
    for (const [from, to] of [
      [browser, server],
      [server, browser],
    ]) {
      let last = Promise.resolve();
      const pass = (bytes) => {
        const waitMs = Math.max(0, openAt - performance.now()) + this.delayMs;
        const action = () => (bytes ? to.write(bytes) : to.end());
        const isHeld = () => link.isStranded || this.#line === "stalled";
        const travel = waitMs && new Promise((resolve) => setTimeout(resolve, waitMs));
        last = Promise.all([last, travel]).then(() => (isHeld() ? link.held.push({ action, bytes, to }) : action()));
      };
      from.on("data", (bytes) => {
        if (this.#line === "deaf" && to === browser) this.lostBytes += bytes.length;
        else pass(bytes);
      });
      // An error is followed by `close`, which passes it on.
      from.on("error", () => {});
      from.on("close", () => {
        if (to.destroyed) this.#links.delete(link);
        pass(null);
      });
    }
  }
}
