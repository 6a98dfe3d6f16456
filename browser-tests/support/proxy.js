// A reverse proxy on loopback, where a browser allows service workers. It can put the site under a path, and can pass
// off the server's pages as a newer version.

import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";

export class ReverseProxy {
  /** Answers 502, as a proxy does for a server that is down. */
  isDown = false;
  /** If set, it is the version of the pages, and each script ends by setting `window.version` to it. */
  version = null;
  #listener = createServer((asked, answer) => this.#forward(asked, answer));
  #sockets = new Set();
  #server;
  #removed;
  #realVersion;

  /** The site lives under `path`, which is removed from each request unless it is `passedOn`. */
  static async start(server, path = "", passedOn = false) {
    const proxy = new ReverseProxy();
    proxy.#server = server;
    proxy.#removed = passedOn ? "" : path;
    proxy.path = path;
    proxy.#listener.on("connection", (socket) => proxy.#sockets.add(socket));
    proxy.#listener.on("upgrade", (asked, socket) => proxy.#upgrade(asked, socket));
    await once(proxy.#listener.listen(0, "127.0.0.1"), "listening");
    proxy.url = `http://127.0.0.1:${proxy.#listener.address().port}${path}`;
    return proxy;
  }

  /** The requests that were not under the site's path. */
  strays = [];

  close() {
    for (const socket of this.#sockets) socket.destroy();
    this.#listener.close();
  }

  #target({ url }) {
    if (!url.startsWith(this.path) && url !== "/favicon.ico") this.strays.push(url);
    const path = url.slice(this.#removed.length);
    const port = new URL(this.#server.url).port;
    return { host: "127.0.0.1", port, path: this.version ? path.replace(this.version, this.#realVersion) : path };
  }

  #forward(asked, answer) {
    const fail = () => (answer.headersSent ? answer.destroy() : answer.writeHead(502).end("Bad gateway"));
    if (this.isDown) return fail();
    const headers = { ...asked.headers, "accept-encoding": "identity", "if-none-match": "" };
    const onward = request({ ...this.#target(asked), method: asked.method, headers, agent: false }, async (reply) => {
      let body = Buffer.concat(await reply.toArray().catch(() => []));
      const type = reply.headers["content-type"] ?? "";
      if (type.includes("html")) this.#realVersion = /v-[0-9a-f]+/.exec(body)?.[0] ?? this.#realVersion;
      if (this.version && type.includes("html")) body = String(body).replaceAll(this.#realVersion, this.version);
      if (this.version && asked.url.endsWith("main.js")) body += `\nwindow.version = "${this.version}";`;
      const { "content-length": _, ...rest } = reply.headers;
      answer.writeHead(reply.statusCode, rest).end(body);
    });
    asked.pipe(onward.on("error", fail));
  }

  #upgrade(asked, socket) {
    if (this.isDown) return socket.destroy();
    const { host, port, path } = this.#target(asked);
    const headers = Object.entries(asked.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    const onward = connect({ host, port });
    onward.write(`GET ${path} HTTP/1.1\r\n${headers.join("")}\r\n`);
    for (const [from, to] of [
      [socket, onward],
      [onward, socket],
    ]) {
      from.on("error", () => {}).on("close", () => to.destroy());
      from.pipe(to);
    }
  }
}
