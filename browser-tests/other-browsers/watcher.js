// A proxy that adds an error listener to every page. WebKitGTK needs it: its driver has no logs and no preload scripts,
// and an automated window prints no console. The proxy reaches only 127.0.0.1, and passes on a cut line as a cut line.

import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, request as send } from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { text } from "node:stream/consumers";

const HOST = "127.0.0.1";
const REPORTS = "/watcher/faults";

/** Runs first in each page. A report is synchronous, so leaving the page cannot lose it. */
function listen(path) {
  const report = (fault) => {
    const request = new XMLHttpRequest();
    request.open("POST", path, false);
    request.send(fault);
  };
  addEventListener("error", ({ message, filename, lineno }) => report(`${message} at ${filename}:${lineno}`));
  addEventListener("unhandledrejection", ({ reason }) => report(`${reason} at ${reason?.stack}`));
  addEventListener("securitypolicyviolation", ({ violatedDirective, blockedURI }) =>
    report(`Content-Security-Policy: ${violatedDirective} blocked ${blockedURI}`),
  );
}

const LISTENER = `(${listen})(${JSON.stringify(REPORTS)})`;
const PERMIT = `'sha256-${createHash("sha256").update(LISTENER).digest("base64")}'`;

async function addListener(reply, response) {
  const { "content-length": _, "content-security-policy": policy, ...headers } = reply.headers;
  if (policy) headers["content-security-policy"] = policy.replace("script-src ", `$&${PERMIT} `);
  const page = await text(reply);
  // Better a page that fails to load than one that nobody watches.
  if (!page.includes("<head>")) return response.destroy();
  response.writeHead(reply.statusCode, headers);
  response.end(page.replace("<head>", () => `<head><script>${LISTENER}</script>`));
}

function carrySocket(request, browser) {
  const { hostname, port, pathname, search } = new URL(request.url, `http://${request.headers.host}`);
  if (hostname !== HOST) return browser.destroy();
  const server = connect({ host: HOST, port, noDelay: true });
  const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
  server.write(`GET ${pathname}${search} HTTP/1.1\r\n${headers.join("")}\r\n`);
  pipeline(browser, server, browser, () => {});
}

/** Returns the proxy's address, the faults that pages have reported, and a way to stop it. */
export async function startWatcher() {
  const faults = [];

  async function forward(request, response) {
    const url = new URL(request.url);
    if (url.hostname !== HOST) throw new Error("not the test's server");
    if (url.pathname === REPORTS) {
      faults.push(await text(request));
      return response.end();
    }
    const headers = { ...request.headers, "accept-encoding": "identity" };
    const onward = send(url, { method: request.method, headers, agent: false });
    pipeline(request, onward, () => {});
    const [reply] = await once(onward, "response");
    const isPage = reply.headers["content-type"]?.startsWith("text/html") && reply.statusCode !== 304;
    if (isPage) return addListener(reply, response);
    response.writeHead(reply.statusCode, reply.headers).flushHeaders();
    pipeline(reply, response, () => {});
  }

  const proxy = createServer((request, response) => forward(request, response).catch(() => response.destroy()));
  await once(proxy.on("upgrade", carrySocket).listen(0, HOST), "listening");
  return { url: `http://${HOST}:${proxy.address().port}`, faults, stop: () => proxy.close().closeAllConnections() };
}
