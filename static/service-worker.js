// Lets the game page open with no network. It keeps the newest page that it has seen, with the files that it names.
//
// A page is always asked of the server, so the cache never hides a new version. On a slow line the kept game page is
// shown meanwhile, and is told if a newer one comes. A file's address has its version in it, so a kept file is right.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const ROOT = worker.registration.scope;
const CACHE = `twenty48 ${ROOT}`;
/** Stands in for any other page. */
const OFFLINE_PAGE = `${ROOT}offline`;
const FILES = `${ROOT}static/v-`;
const BASE = /<base href="[^"]*">/;
/** How long the server has to answer before the kept game page is shown. */
const PATIENCE_MS = 50;

/** @param {string} address */
async function download(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address} gave ${response.status}`);
  return response;
}

/** Keeps a game page, but only once all of its files are kept. Returns whether it is kept. @param {Response} page */
async function keep(page) {
  const cache = await caches.open(CACHE);
  const html = await page.clone().text();
  if (html === (await (await cache.match(ROOT))?.text())) return true;
  // A sign-in page of a public network also answers with 200.
  if (!html.includes("static/v-")) return false;
  const offlinePage = await download(OFFLINE_PAGE);
  const names = (html + (await offlinePage.clone().text())).match(/static\/v-[^"]+/g) ?? [];
  const files = new Set(names.map((name) => ROOT + name));
  await Promise.all(
    [...files].map(async (address) => {
      const file = await download(address);
      // During an upgrade, a server of another version may answer.
      if (!file.headers.get("Cache-Control")?.includes("immutable"))
        throw new Error(`${address} is of another version`);
      await cache.put(address, file);
    }),
  );
  await cache.put(OFFLINE_PAGE, offlinePage);
  await cache.put(ROOT, page);
  for (const { url } of await cache.keys()) if (url.startsWith(FILES) && !files.has(url)) await cache.delete(url);
  return true;
}

/** The kept page, made to work at any address. @param {string} address */
async function keptPage(address) {
  const page = await caches.match(address, { cacheName: CACHE });
  if (!page) return undefined;
  const html = (await page.text()).replace(BASE, () => `<base href="${ROOT}">`);
  return new Response(html, { headers: page.headers });
}

/** The server's page, or the kept one if the server is down. @type {(fromServer: Promise<Response>, kept: string) => Promise<Response>} */
const orKept = (fromServer, kept) =>
  fromServer.then(
    // A proxy answers with these for a server that is down.
    async (page) => ([502, 503, 504].includes(page.status) && (await keptPage(kept))) || page,
    async () => (await keptPage(kept)) ?? Response.error(),
  );

/** @param {FetchEvent} event */
async function openGame(event) {
  const fromServer = fetch(event.request);
  const copy = fromServer.then((page) => page.clone());
  const answer = orKept(fromServer, ROOT);
  const patience = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const shown = Promise.race([answer, patience.then(async () => (await keptPage(ROOT)) ?? answer)]);
  const shownText = shown.then((page) => page.clone().text());
  const renew = async () => {
    const [page, html] = await Promise.all([copy, shownText]);
    if (!page.ok) return;
    const isNewer = (await page.clone().text()).replace(BASE, "") !== html.replace(BASE, "");
    if ((await keep(page)) && isNewer) (await worker.clients.get(event.resultingClientId))?.postMessage("outdated");
  };
  event.waitUntil(renew().catch(() => {}));
  return shown;
}

worker.addEventListener("install", (event) => {
  event.waitUntil(Promise.all([download(ROOT).then(keep), worker.skipWaiting()]));
});

worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));

worker.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.url.startsWith(FILES)) {
    event.respondWith(
      caches.match(request, { cacheName: CACHE, ignoreVary: true }).then((file) => file ?? fetch(request)),
    );
  } else if (request.mode === "navigate" && !request.url.startsWith(`${ROOT}api/`)) {
    const isGame = request.url.split(/[?#]/)[0] === ROOT;
    event.respondWith(isGame ? openGame(event) : orKept(fetch(request), OFFLINE_PAGE));
  }
});
