// Lets the game page open with no network. It keeps the newest page that it has seen, with the files that it names.
//
// A page is always asked of the server first, so the cache never hides a new version. A file's address has its version
// in it, so a kept file is always right.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const ROOT = worker.registration.scope;
const CACHE = `twenty48 ${ROOT}`;
/** Stands in for any other page. */
const OFFLINE_PAGE = `${ROOT}offline`;
const FILES = `${ROOT}static/v-`;
/** On a line that has stalled, the kept game page is shown after this long. */
const PATIENCE_MS = 4000;

/** @type {(address: string, options?: RequestInit) => Promise<Response>} */
async function download(address, options) {
  const response = await fetch(address, options);
  if (!response.ok) throw new Error(`${address} gave ${response.status}`);
  return response;
}

/** Keeps a game page, but only once all of its files are kept. @param {Response} page */
async function keep(page) {
  const cache = await caches.open(CACHE);
  const html = await page.clone().text();
  if (html === (await (await cache.match(ROOT))?.text())) return;
  const offlinePage = await download(OFFLINE_PAGE);
  const names = (html + (await offlinePage.clone().text())).match(/static\/v-[^"]+/g) ?? [];
  const files = new Set(names.map((name) => ROOT + name));
  // A sign-in page of a public network also answers with 200.
  if (!html.includes("static/v-")) return;
  for (const address of files) {
    const file = await download(address);
    // During an upgrade, a server of another version may answer.
    if (!file.headers.get("Cache-Control")?.includes("immutable")) return;
    await cache.put(address, file);
  }
  await cache.put(OFFLINE_PAGE, offlinePage);
  await cache.put(ROOT, page);
  for (const { url } of await cache.keys()) if (url.startsWith(FILES) && !files.has(url)) await cache.delete(url);
}

/** The kept page, made to work at any address. @param {string} address */
async function keptPage(address) {
  const page = await caches.match(address, { cacheName: CACHE });
  if (!page) return undefined;
  const html = (await page.text()).replace(/<base href="[^"]*">/, () => `<base href="${ROOT}">`);
  return new Response(html, { headers: page.headers });
}

/** @param {FetchEvent} event */
async function openPage(event) {
  const isGame = event.request.url.split(/[?#]/)[0] === ROOT;
  const fromServer = fetch(event.request);
  const fromCache = () => keptPage(isGame ? ROOT : OFFLINE_PAGE);
  if (isGame) event.waitUntil(fromServer.then((page) => (page.ok ? keep(page.clone()) : undefined)).catch(() => {}));
  const answer = fromServer.then(
    // A proxy answers with these for a server that is down.
    async (page) => ([502, 503, 504].includes(page.status) && (await fromCache())) || page,
    async () => (await fromCache()) ?? Response.error(),
  );
  if (!isGame) return answer;
  const stalled = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  return Promise.race([answer, stalled.then(async () => (await fromCache()) ?? answer)]);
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
  } else if (request.mode === "navigate" && !request.url.startsWith(`${ROOT}api/`)) event.respondWith(openPage(event));
});
